"""Merges the candidates of a mention's several names, and describes how they came by them."""

import numpy as np

from ...compiled import Record, loop, step
from ...index import records
from ...index.records import ALIAS, LABEL, STATED, TITLE
from ..knowledge import Knowledge
from ..reading import Reading
from ..text import ALL_CAPITALS, OPENS_SENTENCE
from .features import FEATURES, borrow_features
from .records import (
    ANTECEDENT,
    BACKOFF,
    BY_DEFINITION,
    BY_FIRST_WORDS,
    BY_GIVEN_NAME,
    BY_INITIALS,
    BY_LAST_WORDS,
    BY_SURNAME,
    CORE,
    EXACT,
    FALLBACK,
    KEYS,
    QUALIFIED,
)

# The most candidates to take under each name: for a mention that is asked for, and for context.
LIMITS = np.array([[30, 15, 4, 4, 1, 4], [2, 2, 1, 2, 1, 0]])

MIN_SHARE = 0.001  # Of a name's links. A guess with less is noise, and is dropped.
_BLANK = np.zeros(1, FEATURES)


def merge_candidates(
    knowledge: Knowledge, reading: Reading, mentions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each mention's offset, and the entity and FEATURES record of each candidate."""
    limits = LIMITS[(mentions["given"] < 0).view(np.int8)]
    matches = knowledge.match(mentions["keys"].ravel(), limits.ravel())
    offsets = np.zeros(len(mentions) + 1, np.int64)
    entities = np.empty(len(matches.candidates), np.int64)
    features = borrow_features(len(entities))
    _merge(reading.tokens, reading.words, mentions, *matches, _BLANK, offsets, entities, features)
    return offsets, entities[: offsets[-1]], features[: offsets[-1]]


@step
def log1p(value: float) -> np.float32:
    """Within 0.002 of log(1 + value), and several times faster."""
    bits = np.float32(np.float32(1) + np.float32(value)).view(np.int32)
    rest = np.float32(bits & 0x7FFFFF) * np.float32(2**-23)
    curve = rest * (np.float32(0.9855) + rest * (np.float32(-0.4029) + rest * np.float32(0.1105)))
    return np.float32((bits >> 23) - 127) * np.float32(0.6931) + curve


@step
def _weight(candidate: Record) -> float:
    """Its links, and a part of one for the way that it came by the name."""
    kinds = candidate.kinds
    return candidate.links + np.float32(
        0.5 if kinds & (TITLE | LABEL) else 0.2 if kinds & STATED else 0.02
    )


@loop
def _merge(
    tokens: np.ndarray,
    words: np.ndarray,
    mentions: np.ndarray,
    names: np.ndarray,
    bounds: np.ndarray,
    candidates: np.ndarray,
    blank: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    features: np.ndarray,
) -> None:
    count = 0
    for i in range(len(mentions)):
        mention, low = mentions[i], count
        has_words = mention.last > mention.first
        capitalised = has_words and tokens[mention.first].capitals > 0
        qualified = False
        spelt_links = links = case_links = repeats = antecedent_links = antecedent_best = (
            np.float32(0)
        )
        for slot in range(KEYS if has_words else 0):
            first, last = bounds[KEYS * i + slot], bounds[KEYS * i + slot + 1]
            total = np.float32(0)
            for place in range(first, last):
                total += _weight(candidates[place])
            for place in range(first, last):
                candidate, row = candidates[place], low
                weight = _weight(candidate)
                is_rare = weight + candidate.repeats < MIN_SHARE * total
                if is_rare and not candidate.kinds & (TITLE | LABEL | ALIAS):
                    continue
                while row < count and entities[row] != candidate.entity:
                    row += 1
                if row == count:
                    features[row] = blank[0]
                    count += 1
                entities[row], feature = candidate.entity, features[row]
                if slot == FALLBACK:
                    feature.fallback_prior += weight / (total + 1)
                elif slot == BACKOFF:
                    feature.backoff_prior += weight / (total + 1)
                    feature.dropped_head = mention.dropped_head
                    feature.dropped_tail = mention.dropped_tail
                elif slot == QUALIFIED:
                    feature.qualified = 1
                    qualified = True
                elif slot == ANTECEDENT:
                    feature.antecedent_prior += weight / (total + np.float32(0.1))
                    antecedent_best = max(antecedent_best, feature.antecedent_prior)
                    antecedent_links = total
                else:
                    fitting = (
                        candidate.capitalised
                        if capitalised
                        else candidate.links - candidate.capitalised
                    )
                    fitting = max(fitting, 0) + np.float32(0.05) * weight
                    feature.links += weight
                    feature.case_prior += fitting
                    feature.repeats += candidate.repeats
                    links, case_links, repeats = (
                        links + weight,
                        case_links + fitting,
                        repeats + candidate.repeats,
                    )
                    if slot == EXACT:
                        feature.exact_prior += weight / (total + 1)
                        spelt_links += _note_spelling(feature, candidate, mention.spelling)
                    _note_kinds(feature, candidate.kinds)
        name = names[
            KEYS * i + (CORE if names[KEYS * i + CORE].seen > names[KEYS * i].seen else EXACT)
        ]
        for row in range(low, count):
            feature = features[row]
            _describe_mention(feature, tokens, words, mention, name)
            feature.name_links, feature.rivals = log1p(links), log1p(np.float32(count - low))
            feature.name_link_rate = min(links / (name.seen * name.proper + 1), 1) * (name.seen > 0)
            feature.antecedent_links = log1p(antecedent_links)
            feature.antecedent_person = mention.antecedent_person
            feature.prior = feature.links / (links + np.float32(1e-6))
            feature.log_prior = log1p(1000 * feature.prior)
            feature.case_fit = (feature.case_prior + np.float32(0.5)) / (feature.links + 1)
            feature.case_prior /= case_links + np.float32(0.1)
            feature.spelling_prior /= spelt_links + np.float32(0.1)
            feature.qualified_rival = qualified - feature.qualified
            feature.repeat_share = feature.repeats / (repeats + 1)
            feature.links, feature.repeats = log1p(feature.links), log1p(feature.repeats)
            feature.antecedent_rival = antecedent_best - feature.antecedent_prior
        offsets[i + 1] = count


@step
def _note_spelling(feature: Record, candidate: Record, spelling: int) -> float:
    """Return a guess at the candidate's links in this very spelling."""
    unknown = candidate.spelling == 0
    usual = unknown or candidate.spelling == spelling
    stated = (unknown or candidate.stated_spelling == spelling) and candidate.kinds & STATED > 0
    feature.same_spelling, feature.stated_spelling = usual, stated
    feature.exact_title = stated and candidate.kinds & TITLE > 0
    links = candidate.spelt if usual else (candidate.links - candidate.spelt) / 2
    feature.spelling_prior = links + np.float32(0.3) * stated + np.float32(0.01) * candidate.links
    return feature.spelling_prior


@step
def _note_kinds(feature: Record, kinds: int) -> None:
    feature.direct = 1
    feature.title = max(feature.title, kinds & records.TITLE > 0)
    feature.label = max(feature.label, kinds & records.LABEL > 0)
    feature.redirect = max(feature.redirect, kinds & records.REDIRECT > 0)
    feature.alias = max(feature.alias, kinds & records.ALIAS > 0)
    feature.bare_title = max(feature.bare_title, kinds & records.BARE_TITLE > 0)
    feature.bold = max(feature.bold, kinds & records.BOLD > 0)
    feature.listed = max(feature.listed, kinds & records.LISTED > 0)
    feature.cut_title = max(feature.cut_title, kinds & records.SHORTENED > 0)
    feature.last_word = max(feature.last_word, kinds & records.LAST_WORD > 0)
    feature.first_word = max(feature.first_word, kinds & records.FIRST_WORD > 0)
    feature.initials = max(feature.initials, kinds & records.INITIALS > 0)
    feature.opening = max(feature.opening, kinds & records.OPENING > 0)
    feature.ending = max(feature.ending, kinds & records.ENDING > 0)


@step
def _describe_mention(
    feature: Record, tokens: np.ndarray, words: np.ndarray, mention: Record, name: Record
) -> None:
    token, relation = tokens[mention.first], mention.relation
    feature.tokens = min(mention.last - mention.first, 4)
    feature.capitalised = token.capitals > 0
    feature.all_capitals = token.shape & ALL_CAPITALS > 0
    feature.opens_sentence = token.shape & OPENS_SENTENCE > 0
    feature.name_seen, feature.name_proper = log1p(name.seen), name.proper * (name.seen > 0)
    feature.word_weight = words[mention.last - 1].weight
    feature.looks_personal = mention.person
    feature.given_name = words[mention.first].given_name
    feature.shortened = mention.keys[CORE] != 0
    feature.after_surname = relation == BY_SURNAME
    feature.after_given_name = relation == BY_GIVEN_NAME
    feature.after_initials = relation in (BY_INITIALS, BY_DEFINITION)
    feature.after_first_words = relation == BY_FIRST_WORDS
    feature.after_last_words = relation == BY_LAST_WORDS

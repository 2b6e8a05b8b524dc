"""What the ranker is told of each candidate: one float32 record, in named groups."""

import threading

import numpy as np

GROUPS = {
    "mention": (
        "name_links", "rivals", "tokens", "capitalised", "all_capitals", "opens_sentence",
        "word_weight", "looks_personal", "given_name", "shortened", "passage_size", "cased",
    ),
    "usage": ("name_seen", "name_link_rate", "name_proper", "repeats", "repeat_share"),
    "prior": (
        "links", "prior", "log_prior", "exact_prior", "case_prior", "case_fit", "spelling_prior",
        "entity_links", "entity_share", "name_share", "fallback_prior", "direct",
        "backoff_prior", "dropped_head", "dropped_tail",
    ),
    "name": (
        "title", "label", "redirect", "alias", "bare_title", "bold", "listed", "cut_title",
        "last_word", "first_word", "initials", "opening", "ending", "same_spelling",
        "stated_spelling", "exact_title", "qualified", "qualified_rival",
        "person", "in_wikidata", "has_article", "described", "bracketed", "dated", "contexts",
        "unconfirmed",
    ),
    "senses": (
        "near", "close_topic", "wide_topic", "passage_topic", "topic_focus", "near_focus",
        "near_gap", "close_gap", "wide_gap", "passage_gap",
    ),
    "keywords": (
        "keywords", "keyword_share", "best_keyword", "close_keywords", "keyword_repeats",
        "keyword_gap", "close_keyword_gap", "qualifiers_found", "qualifiers_close",
        "qualifier_repeats", "qualifiers_missing", "qualifier_gap",
    ),
    "antecedent": (
        "after_surname", "after_given_name", "after_initials", "after_first_words",
        "after_last_words", "antecedent_person", "antecedent_links", "antecedent_prior",
        "antecedent_rival",
    ),
    # The rest is known once the first network has scored the whole passage.
    "first_pass": ("first_logit", "first_probability", "first_gap", "best_probability"),
    "coherence": (
        "same_name", "same_name_count", "named_elsewhere", "antecedent_probability",
        "antecedent_best", "neighbours", "neighbour_of", "close_neighbours", "other_names",
        "neighbour_gap", "neighbour_of_gap",
    ),
    "kinship": ("kinship", "close_kinship", "close_likeness", "kinship_gap", "close_kinship_gap"),
}  # fmt: skip

NAMES = [name for names in GROUPS.values() for name in names]
FEATURES = np.dtype([(name, np.float32) for name in NAMES])
FIRST_PASS_WIDTH = NAMES.index("first_logit")
_SPARE_ROWS = 8_000


_spare = threading.local()


def borrow_features(count: int) -> np.ndarray:
    """Room for FEATURES records, until this thread's next call. Fresh memory is slow to touch."""
    if count > _SPARE_ROWS:
        return np.empty(count, FEATURES)
    if not hasattr(_spare, "rows"):
        _spare.rows = np.empty(_SPARE_ROWS, FEATURES)
    return _spare.rows[:count]


def as_matrix(features: np.ndarray) -> np.ndarray:
    """The same memory as (n_candidates, n_features)."""
    return features.view(np.float32).reshape(len(features), len(NAMES))


def columns(*groups: str) -> list[int]:
    return [NAMES.index(name) for group in groups for name in GROUPS[group]]

"""Why a mention got its ID, found by running the same linker again on less of the text.

Nothing here looks inside a method, so every method is explained in the same terms.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from .batch import Batch, Ranking
from .excerpts import Excerpt, Span, Surroundings
from .knowledge import Entity
from .rules import UNPINNED

if TYPE_CHECKING:
    from .linker import Linker

CANDIDATES = 5
WORDS = 6
MIN_WEIGHT = 0.1  # In log-odds: a word that changes the odds by less than a tenth is left out.
_MENTIONS_AT_ONCE = 32

Rule = Literal["pin", "block", "types"]
Cause = Literal["prior", "senses", "document", "threshold", "unknown name"] | Rule
Scores = dict[int, float]


@dataclass(frozen=True)
class Share:
    """A candidate, and how it came by its score: `prior + senses + document + rules`."""

    entity: Entity
    score: float
    prior: float  # Its score for the mention alone.
    senses: float  # What the words around the mention add, without the other names.
    document: float  # What the other names and the rest of the text add to that.
    rules: float  # What the user's `rule` adds or takes away.
    rule: Rule | None


@dataclass(frozen=True)
class Clue:
    """A word or name near the mention, and the log-odds that the best candidate owes to it."""

    start: int
    end: int
    text: str
    weight: float


@dataclass(frozen=True)
class Sense:
    """A word of the mention, and the words nearest to the sense that its context chooses."""

    word: str
    nearest: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """A mention with the ID and the score that `Linker.link` gives it, and the reasons."""

    start: int
    end: int
    text: str
    kb_id: str
    score: float
    decided_by: Cause
    candidates: tuple[Share, ...]  # The best first.
    clues: tuple[Clue, ...]  # The strongest first.
    word_senses: tuple[Sense, ...]  # Empty if the index has no word senses.


class Explainer:
    """Links a text once. Explaining a mention then takes the same work in a text of any length."""

    def __init__(self, linker: "Linker", text: str, spans: Sequence[Span] | None = None) -> None:
        self.linker, self.text = linker, text
        batch = linker.batch([text], None if spans is None else [spans])
        self.spans = spans_of(batch)
        self._unruled = linker.method.rank(batch)
        self._ruled = linker.rules.apply(batch, self._unruled)
        self._ids, self._scores = linker.decide(self._ruled)
        names = [] if spans is None else spans_of(linker.batch([text]))
        self._surroundings = Surroundings(text, [*self.spans, *names], linker.index.characters)
        self._pins = linker.rules.pinned(batch).tolist()

    def explain(self, mentions: Sequence[int] | None = None) -> Iterator[Explanation]:
        """Explain these places of `spans`, or all."""
        mentions = range(len(self.spans)) if mentions is None else mentions
        for first in range(0, len(mentions), _MENTIONS_AT_ONCE):
            some = mentions[first : first + _MENTIONS_AT_ONCE]
            excerpts = [self._surroundings.excerpt(self.spans[mention]) for mention in some]
            for mention, excerpt, trials in zip(some, excerpts, self._try(excerpts), strict=True):
                yield self._explain(mention, excerpt, trials)

    def _try(self, excerpts: Sequence[Excerpt]) -> Iterator[list[Scores]]:
        """The scores for each of each excerpt's `variants`."""
        variants = [excerpt.variants() for excerpt in excerpts]
        texts, spans = zip(*(variant for own in variants for variant in own), strict=True)
        ranking = self.linker.method.rank(Batch.of(texts, [[span] for span in spans]))
        places = iter(range(len(texts)))
        for own in variants:
            yield [_scores_of(ranking, next(places)) for _ in own]

    def _explain(self, mention: int, excerpt: Excerpt, trials: list[Scores]) -> Explanation:
        alone, among_words, among_all, *without = trials
        whole, final = _scores_of(self._unruled, mention), _scores_of(self._ruled, mention)
        start, end = self.spans[mention]
        name = self.text[start:end]
        pinned = self._pins[mention] != UNPINNED

        def rule_on(entity: int) -> Rule | None:
            if entity in self.linker.rules.blocked.values():
                return "block"
            return "pin" if pinned else None if entity in final else "types"

        def share_of(entity: int) -> Share:
            steps = [scores.get(entity, 0.0) for scores in (alone, among_words, whole, final)]
            prior, senses, document, rules = np.diff(steps, prepend=0).tolist()
            known = self.linker.knowledge.entity(entity)
            return Share(known, steps[-1], prior, senses, document, rules, rule_on(entity))

        # Those that led at an earlier step are shown however low they ended.
        winner, favourite = _best(final), _best(whole)
        shown = [*_ranked(final)[:CANDIDATES], favourite, _best(among_words), _best(alone)]
        shown = [entity for entity in dict.fromkeys(shown) if entity >= 0]
        shown.sort(key=lambda entity: -final.get(entity, -1.0))

        threshold = self.linker.threshold
        cause: Cause
        if pinned:
            cause = "block" if rule_on(self._pins[mention]) == "block" else "pin"
        elif favourite < 0:
            cause = "unknown name"
        elif rule := rule_on(favourite):
            cause = rule
        elif whole[winner] < threshold:
            cause = "threshold"
        elif _best(among_words) != winner or among_words[winner] < threshold:
            cause = "document"
        elif _best(alone) != winner or alone[winner] < threshold:
            cause = "senses"
        else:
            cause = "prior"

        clues = () if pinned else self._clues(winner, excerpt, among_all, without)
        kb_id, score = self._ids[mention], self._scores[mention]
        shares = tuple(map(share_of, shown))
        return Explanation(
            start, end, name, kb_id, score, cause, shares, clues, self._senses(excerpt)
        )

    def _senses(self, excerpt: Excerpt) -> tuple[Sense, ...]:
        if "thesis.spellings.bytes" not in self.linker.index.store:
            return ()
        from .thesis.explain import chosen_senses  # Like a method, it is imported on demand.

        text, span = excerpt.without([])
        chosen = chosen_senses(self.linker.knowledge, text, *span)
        return tuple(Sense(word, tuple(nearest)) for word, nearest in chosen)

    def _clues(
        self, entity: int, excerpt: Excerpt, among_all: Scores, without: list[Scores]
    ) -> tuple[Clue, ...]:
        scores = np.clip(
            [trial.get(entity, 0.0) for trial in (among_all, *without)], 1e-6, 1 - 1e-6
        )
        odds = np.log(scores / (1 - scores))
        clues = [
            Clue(start, end, self.text[start:end], weight)
            for (start, end), weight in zip(
                excerpt.terms(), (odds[0] - odds[1:]).tolist(), strict=True
            )
            if abs(weight) >= MIN_WEIGHT
        ]
        return tuple(sorted(clues, key=lambda clue: -abs(clue.weight))[:WORDS])


def spans_of(batch: Batch) -> list[Span]:
    """The mentions of a batch of one text."""
    return list(zip(batch.starts.tolist(), batch.ends.tolist(), strict=True))


def _scores_of(ranking: Ranking, mention: int) -> Scores:
    rows = slice(ranking.offsets[mention], ranking.offsets[mention + 1])
    return dict(zip(ranking.entities[rows].tolist(), ranking.scores[rows].tolist(), strict=True))


def _ranked(scores: Scores) -> list[int]:
    return sorted(scores, key=lambda entity: -scores[entity])


def _best(scores: Scores) -> int:
    return max(scores, key=scores.__getitem__, default=-1)

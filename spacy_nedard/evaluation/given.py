"""Scores a method on the gold mentions: disambiguation alone."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..ids import NIL
from ..index.tables import owners_of
from ..linking.batch import Batch, Ranking
from ..linking.knowledge import Knowledge
from ..linking.linker import Linker
from .documents import Document, Mention
from .statistics import Confidences, Rate, precision_recall, share

NOT_IN_INDEX, NOT_A_CANDIDATE, PARTIAL_NAME, WRONG_CHOICE = ERROR_CLASSES = (
    "not in the index",
    "not a candidate",
    "partial name",
    "wrong choice",
)
EXAMPLES_PER_CLASS = 12
CONTEXT_LENGTH = 90
_CUT_START, _CUT_END = re.compile(r"^(\S*\s)?"), re.compile(r"(\s\S*)?\Z")


@dataclass(frozen=True)
class Gold:
    """Some documents as a batch. `entities` (n_mentions,) is -1 for NIL and for unknown IDs."""

    documents: Sequence[Document]
    mentions: list[Mention]
    batch: Batch
    owners: np.ndarray
    entities: np.ndarray
    has_id: np.ndarray

    @classmethod
    def of(cls, documents: Sequence[Document], knowledge: Knowledge) -> "Gold":
        mentions = [mention for document in documents for mention in document.mentions]
        batch = Batch.of(
            [document.text for document in documents],
            [[mention.span for mention in document.mentions] for document in documents],
        )
        entities = np.array([knowledge.find(mention.id) for mention in mentions], np.int64)
        has_id = np.array([mention.id != NIL for mention in mentions], bool)
        return cls(documents, mentions, batch, owners_of(batch.offsets), entities, has_id)

    def name(self, row: int) -> str:
        mention = self.mentions[row]
        return self.documents[self.owners[row]].text[mention.start : mention.end]

    def sets(self) -> dict[str, np.ndarray]:
        """The rows of each subset's mentions. Those of no subset are under ""."""
        rows = defaultdict(list)
        for row, mention in enumerate(self.mentions):
            for subset in mention.subsets or ("",):
                rows[subset].append(row)
        return {subset: np.array(own) for subset, own in rows.items()}

    def among(self, ranking: Ranking) -> np.ndarray:
        """Whether each mention's entity is one of its candidates."""
        owners = owners_of(ranking.offsets)
        found = np.zeros(len(self.mentions), bool)
        found[owners[ranking.entities == self.entities[owners]]] = True
        return found

    def add_to(self, rate: Rate, rows: np.ndarray, hits: np.ndarray) -> None:
        """Add `hits[rows]` to `rate`, document by document."""
        owners = self.owners[rows]
        for right, cases in zip(np.bincount(owners, hits[rows]), np.bincount(owners), strict=True):
            rate.add(int(right), int(cases))


@dataclass(frozen=True)
class Answers:
    """A method's best entity for each gold mention (-1 for none), and how that went."""

    entities: np.ndarray
    scores: np.ndarray
    right: np.ndarray
    among_candidates: np.ndarray
    linked: np.ndarray  # At the linker's threshold.
    errors: list[str | None]

    @classmethod
    def of(cls, gold: Gold, ranking: Ranking, linker: Linker) -> "Answers":
        entities, scores = ranking.best()
        right, among = (entities == gold.entities) & (entities >= 0), gold.among(ranking)
        errors: list[str | None] = [None] * len(entities)
        for row in np.flatnonzero(gold.has_id & ~right).tolist():
            errors[row] = _error_class(gold, row, among[row], linker.knowledge)
        linked = (entities >= 0) & (scores >= linker.threshold)
        return cls(entities, scores, right, among, linked, errors)


def _error_class(gold: Gold, row: int, is_candidate: bool, knowledge: Knowledge) -> str:
    if gold.entities[row] < 0:
        return NOT_IN_INDEX
    if not is_candidate:
        return NOT_A_CANDIDATE
    label = knowledge.index.fields["label"][gold.entities[row]]
    full_name = label.partition(" (")[0].partition(",")[0]
    is_part = set(gold.name(row).casefold().split()) < set(full_name.casefold().split())
    return PARTIAL_NAME if is_part else WRONG_CHOICE


@dataclass(frozen=True)
class Mistake:
    document: str
    before: str
    name: str
    after: str
    gold: str
    chosen: int
    score: float

    @classmethod
    def of(cls, gold: Gold, answers: Answers, row: int) -> "Mistake":
        document, mention = gold.documents[gold.owners[row]], gold.mentions[row]
        low, high = mention.start - CONTEXT_LENGTH, mention.end + CONTEXT_LENGTH
        before, after = (
            document.text[max(low, 0) : mention.start],
            document.text[mention.end : high],
        )
        return cls(
            document.name,
            _CUT_START.sub("… ", before, count=1) if low > 0 else before,
            gold.name(row),
            _CUT_END.sub(" …", after, count=1) if high < len(document.text) else after,
            mention.id,
            int(answers.entities[row]),
            float(answers.scores[row]),
        )


class GivenTally:
    """One method on one set."""

    def __init__(self) -> None:
        self.accuracy, self.confidences = Rate(), Confidences()
        self.counts: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.examples: dict[str, list[Mistake]] = {kind: [] for kind in ERROR_CLASSES}
        self._random = random.Random(0)

    def add(self, gold: Gold, answers: Answers, rows: np.ndarray) -> None:
        gold.add_to(self.accuracy, rows[gold.has_id[rows]], answers.right)
        answered = rows[answers.entities[rows] >= 0]
        self.confidences.add(answers.scores[answered], answers.right[answered])
        linked, unlinkable = answers.linked[rows], gold.entities[rows] < 0
        self.counts.update(
            mentions=len(rows),
            among_candidates=int(answers.among_candidates[rows].sum()),
            linked=int(linked.sum()),
            linked_right=int((linked & answers.right[rows]).sum()),
            unlinkable=int(unlinkable.sum()),
            nil_right=int((unlinkable & ~linked).sum()),
        )
        for row in rows.tolist():
            if kind := answers.errors[row]:
                self.errors[kind] += 1
                self._sample(kind, gold, answers, row)

    def figures(self) -> dict[str, Any]:
        counts = self.counts
        nil_answers = counts["mentions"] - counts["linked"] if counts["unlinkable"] else 0
        return {
            "accuracy": self.accuracy.value,
            "accuracy_interval": self.accuracy.interval(),
            "candidate_recall": share(counts["among_candidates"], self.accuracy.cases),
            "coverage": share(counts["linked"], counts["mentions"]),
            "precision": share(counts["linked_right"], counts["linked"]),
            "nil": precision_recall(counts["nil_right"], nil_answers, counts["unlinkable"]),
            "calibration_error": self.confidences.calibration_error(),
            "errors": {kind: self.errors[kind] for kind in ERROR_CLASSES},
        }

    def _sample(self, kind: str, gold: Gold, answers: Answers, row: int) -> None:
        """Reservoir sampling: every error of a class is as likely to be shown."""
        examples = self.examples[kind]
        if len(examples) < EXAMPLES_PER_CLASS:
            examples.append(Mistake.of(gold, answers, row))
        elif (place := self._random.randrange(self.errors[kind])) < EXAMPLES_PER_CLASS:
            examples[place] = Mistake.of(gold, answers, row)

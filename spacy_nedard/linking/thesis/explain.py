"""Says which sense the thesis's models see in each word of a mention."""

import numpy as np

from ...index.tables import Strings
from ..batch import Batch
from ..knowledge import Knowledge
from .senses import SenseModel

NEAREST_WORDS = 5


def chosen_senses(
    knowledge: Knowledge, text: str, start: int, end: int
) -> list[tuple[str, list[str]]]:
    """Each word of `text[start:end]` that has a sense, and the words nearest to the chosen one."""
    model = SenseModel(knowledge.index.store, knowledge.index.characters)
    spellings = Strings.read(model.store, "thesis.spellings")
    chosen = model.mention_senses(Batch.of([text], [[(start, end)]]))
    explained = []
    for token, sense in zip(chosen.tokens, chosen.senses, strict=True):
        word = text[start + token["start"] : start + token["end"]]
        cosines = model.vectors[: len(spellings)] @ model.vectors[sense]
        nearest = spellings.take(np.argsort(-cosines, kind="stable")[: NEAREST_WORDS + 1])
        explained.append((word, [other for other in nearest if other != word][:NEAREST_WORDS]))
    return explained

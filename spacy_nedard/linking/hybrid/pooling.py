"""One name keeps one meaning: pools the first pass over a name's mentions and its antecedent."""

import numpy as np

from ...compiled import loop, step
from .antecedents import clear_table, find_slot
from .candidates import log1p


def pool_names(
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    features: np.ndarray,
) -> np.ndarray:
    """Fill in the features, and return for each mention the one that stands for its name."""
    table = np.empty((4 << len(mentions).bit_length(), 2), np.int64)
    leaders, pooled = np.empty(len(mentions), np.int64), np.zeros((len(entities), 2), np.float32)
    _pool_names(passages, mentions, offsets, entities, features, table, leaders, pooled)
    return leaders


@loop
def _pool_names(
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    features: np.ndarray,
    table: np.ndarray,
    leaders: np.ndarray,
    pooled: np.ndarray,
) -> None:
    """Average over the mentions of one name. Its leader is the first with the most candidates."""
    for passage in passages:
        mask = clear_table(table, passage.last - passage.first)
        for i in range(passage.first, passage.last):
            slot = find_slot(table, mask, mentions[i].group | 1)
            leader = table[slot, 1]
            if (
                not table[slot, 0]
                or offsets[i + 1] - offsets[i] > offsets[leader + 1] - offsets[leader]
            ):
                table[slot, 0], table[slot, 1] = mentions[i].group | 1, i
        for i in range(passage.first, passage.last):
            leaders[i] = table[find_slot(table, mask, mentions[i].group | 1), 1]
        for sweep in range(2):
            for i in range(passage.first, passage.last):
                for row in range(offsets[i], offsets[i + 1]):
                    twin = _row_of(entities[row], leaders[i], row - offsets[i], offsets, entities)
                    if twin >= 0 and sweep:
                        features[row].same_name = pooled[twin, 0] / pooled[twin, 1]
                        features[row].same_name_count = log1p(pooled[twin, 1] - 1)
                    elif twin >= 0:
                        pooled[twin, 0] += features[row].first_probability
                        pooled[twin, 1] += 1
        for i in range(passage.first, passage.last):
            longer = mentions[i].antecedent
            for row in range(offsets[i], offsets[i + 1] if mentions[i].relation else 0):
                if passage.first <= longer < passage.last:
                    twin = _row_of(entities[row], np.int64(longer), np.int64(0), offsets, entities)
                    if twin >= 0:
                        features[row].antecedent_probability = features[twin].first_probability
                    if offsets[longer] < offsets[longer + 1]:
                        features[row].antecedent_best = features[offsets[longer]].best_probability
                else:  # It stands in another passage, so its prior has to do.
                    features[row].antecedent_probability = features[row].antecedent_prior
                    features[row].antecedent_best = (
                        features[row].antecedent_prior + features[row].antecedent_rival
                    )


@step
def _row_of(
    entity: int, mention: int, guess: int, offsets: np.ndarray, entities: np.ndarray
) -> int:
    low, high = offsets[mention], offsets[mention + 1]
    if low + guess < high and entities[low + guess] == entity:
        return low + guess
    for row in range(low, high):
        if entities[row] == entity:
            return row
    return -1

"""Tells each candidate what the first network made of the other names in its passage."""

import numpy as np

from ...compiled import loop, step
from ...index.records import NEIGHBOURS, TOPIC_WIDTH
from ..knowledge import Knowledge
from ..text import add_letter
from .candidates import log1p
from .context import cosine, profile_of, to_unit_bytes
from .mentions import clear_table, find_slot

LIKELY = 0.15  # A candidate below this probability is no evidence for others.

# What is known of an entity in a passage.
_SUPPORT = np.dtype(
    [
        ("probability", np.float32),  # The highest that a name gives it...
        ("leader", np.int32),  # ...which is this one...
        ("runner_up", np.float32),  # ...and the highest that another name gives it.
        ("inbound", np.float32),  # From the likely entities that have it as a neighbour.
    ]
)


def add_coherence(
    knowledge: Knowledge,
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fill in the coherence features. `first_probability` must be set."""
    most = int((passages["last"] - passages["first"]).max())
    table = np.empty((4 << most.bit_length(), 2), np.int64)
    leaders, pooled = np.empty(len(mentions), np.int64), np.zeros((len(entities), 2), np.float32)
    _pool_names(passages, mentions, offsets, entities, features, table, leaders, pooled)
    _relate(
        *knowledge.profiles(),
        passages,
        offsets,
        entities,
        leaders,
        np.empty((2 << (most * (NEIGHBOURS + 1) * int(1 / LIKELY)).bit_length(), 2), np.int64),
        np.empty(2 << (most * (NEIGHBOURS + 1) * int(1 / LIKELY)).bit_length(), _SUPPORT),
        np.empty((2, TOPIC_WIDTH), np.float32),
        np.empty((2, TOPIC_WIDTH), np.int8),
        features,
    )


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


@step
def _slot(table: np.ndarray, mask: int, entity: int) -> int:
    return find_slot(table, mask, add_letter(np.int64(entity), np.int64(1 << 40)))


@step
def _claim(table: np.ndarray, mask: int, supports: np.ndarray, entity: int) -> np.void:
    slot = _slot(table, mask, entity)
    support = supports[slot]
    if not table[slot, 0]:
        table[slot, 0] = add_letter(np.int64(entity), np.int64(1 << 40))
        support.probability = support.runner_up = support.inbound = 0
        support.leader = -1
    return support


@step
def _from_others(support: np.void, leader: int) -> float:
    return support.runner_up if support.leader == leader else support.probability


@loop
def _relate(
    indexed: np.ndarray,
    own: np.ndarray,
    passages: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    leaders: np.ndarray,
    table: np.ndarray,
    supports: np.ndarray,
    sums: np.ndarray,
    units: np.ndarray,
    features: np.ndarray,
) -> None:
    for passage in passages:
        likely, mass = 0, np.float32(0)
        for row in range(offsets[passage.first], offsets[passage.last]):
            likely += features[row].same_name >= LIKELY
        mask = clear_table(table, min(likely * (NEIGHBOURS + 1), len(table) // 2))
        for column in range(TOPIC_WIDTH):
            sums[0, column] = 0
        for i in range(passage.first, passage.last):
            for row in range(offsets[i], offsets[i + 1] if leaders[i] == i else 0):
                probability = features[row].same_name
                if probability >= LIKELY:
                    profile = profile_of(entities[row], indexed, own)
                    support = _claim(table, mask, supports, entities[row])
                    support.runner_up = max(
                        support.runner_up, min(support.probability, probability)
                    )
                    if probability > support.probability:
                        support.probability, support.leader = probability, i
                    for neighbour in profile.neighbours:
                        if neighbour >= 0:
                            _claim(
                                table, mask, supports, np.int64(neighbour)
                            ).inbound += probability
                    mass += probability
                    for column in range(TOPIC_WIDTH):
                        sums[0, column] += probability * np.float32(profile.topic[column])

        for i in range(passage.first, passage.last):
            leader, others = leaders[i], mass
            if offsets[i] == offsets[i + 1]:
                continue
            for column in range(TOPIC_WIDTH):
                sums[1, column] = sums[0, column]
            for row in range(offsets[leader], offsets[leader + 1]):
                probability = features[row].same_name
                if probability >= LIKELY:
                    others -= probability
                    topic = profile_of(entities[row], indexed, own).topic
                    for column in range(TOPIC_WIDTH):
                        sums[1, column] -= probability * np.float32(topic[column])
            to_unit_bytes(sums, units, np.int64(1))
            most_neighbours = most_inbound = most_kinship = np.float32(0)
            for row in range(offsets[i], offsets[i + 1]):
                profile, feature = profile_of(entities[row], indexed, own), features[row]
                slot = _slot(table, mask, entities[row])
                if table[slot, 0]:
                    feature.named_elsewhere = _from_others(supports[slot], leader)
                    feature.neighbour_of = log1p(supports[slot].inbound)
                outbound = np.float32(0)
                for neighbour in profile.neighbours:
                    if neighbour < 0:
                        break
                    slot = _slot(table, mask, np.int64(neighbour))
                    if table[slot, 0]:
                        outbound += _from_others(supports[slot], leader)
                feature.neighbours, feature.other_names = (
                    log1p(outbound),
                    log1p(max(others, np.float32(0))),
                )
                feature.kinship = cosine(profile.topic, units, 1) if others > LIKELY / 2 else 0
                most_neighbours = max(most_neighbours, feature.neighbours)
                most_inbound, most_kinship = (
                    max(most_inbound, feature.neighbour_of),
                    max(most_kinship, feature.kinship),
                )
            for row in range(offsets[i], offsets[i + 1]):
                feature = features[row]
                feature.neighbour_gap = most_neighbours - feature.neighbours
                feature.neighbour_of_gap = most_inbound - feature.neighbour_of
                feature.kinship_gap = most_kinship - feature.kinship

"""Tells each candidate what the first network made of the other names in its passage."""

import numpy as np

from ...compiled import Record, loop, step
from ...index.records import NEAR_WIDTH, NEIGHBOURS, TOPIC_WIDTH
from ...lanes import dot, load, prefetch, store, zeros
from ..knowledge import Knowledge
from .candidates import log1p
from .context import for_cosines, profile_of
from .pooling import pool_names

LIKELY = 0.15  # A candidate below this probability is no evidence for others.
SHORTLIST_GAP = 4.0  # A candidate this far behind in log-odds gets no second look.
CLOSE_MENTIONS = 3  # On each side.
_SPARSENESS = 8  # Slots for each entity, so that looking for an absent one ends at once.

# What is known of an entity in a passage.
_SUPPORT = np.dtype(
    [
        ("entity", np.int32),  # -1 in a free slot.
        ("probability", np.float32),  # The highest that a name gives it...
        ("leader", np.int32),  # ...which is the name of this mention...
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
) -> np.ndarray:
    """Return the shortlist: the rows of the batch's mentions that are worth a second look.

    Their coherence features are filled in. Those of the first pass must be set.
    """
    leaders = pool_names(passages, mentions, offsets, entities, features)
    shortlist = np.empty(len(entities), np.int64)
    count = _relate(
        *knowledge.profiles(),
        passages,
        mentions,
        offsets,
        entities,
        leaders,
        np.empty(_SPARSENESS << len(entities).bit_length(), _SUPPORT),
        np.empty((len(mentions), TOPIC_WIDTH + NEAR_WIDTH + 1), np.float32),
        features,
        shortlist,
    )
    return shortlist[:count]


@step
def _support(supports: np.ndarray, entity: int) -> Record:
    """The entity's record, or the free one for it."""
    mask = len(supports) - 1
    slot = (np.int64(entity) * 0x9E3779B1 >> 16) & mask
    while supports[slot].entity >= 0 and supports[slot].entity != entity:
        slot = (slot + 1) & mask
    return supports[slot]


@step
def _from_others(support: Record, leader: int) -> float:
    return support.runner_up if support.leader == leader else support.probability


@step
def _is_open(feature: Record) -> bool:
    return feature.first_gap < SHORTLIST_GAP or feature.same_name >= LIKELY


@step
def _gather_support(
    indexed: np.ndarray,
    own: np.ndarray,
    passage: Record,
    offsets: np.ndarray,
    entities: np.ndarray,
    leaders: np.ndarray,
    supports: np.ndarray,
    senses: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fill `supports`, and `senses` with each name's expected topic, near sense and mass."""
    for support in supports:
        support.entity = support.leader = -1
        support.probability = support.runner_up = support.inbound = 0
    for row in range(offsets[passage.first], offsets[passage.last]):
        if _is_open(features[row]):
            _support(supports, entities[row]).entity = entities[row]
            prefetch(indexed, entities[row])
    for i in range(passage.first, passage.last):
        topic, near, mass = zeros(TOPIC_WIDTH), zeros(NEAR_WIDTH), np.float32(0)
        for row in range(offsets[i], offsets[i + 1] if leaders[i] == i else 0):
            chance = features[row].same_name
            if chance >= LIKELY:
                profile, support = (
                    profile_of(entities[row], indexed, own),
                    _support(supports, entities[row]),
                )
                support.runner_up = max(support.runner_up, min(support.probability, chance))
                if chance > support.probability:
                    support.probability, support.leader = chance, i
                for neighbour in profile.neighbours:
                    support = _support(supports, np.int64(neighbour))
                    if support.entity >= 0:
                        support.inbound += chance
                topic += load(profile.topic, TOPIC_WIDTH) * chance
                near += load(profile.near, NEAR_WIDTH) * chance
                mass += chance
        sense = senses[i - passage.first]
        store(sense, topic)
        store(sense[TOPIC_WIDTH:], near)
        sense[-1] = mass


@loop
def _relate(
    indexed: np.ndarray,
    own: np.ndarray,
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    leaders: np.ndarray,
    room: np.ndarray,
    senses: np.ndarray,
    features: np.ndarray,
    shortlist: np.ndarray,
) -> int:
    count = 0
    for passage in passages:
        low, high, wanted, size = passage.first, passage.last, 0, 1
        for row in range(offsets[low], offsets[high]):
            wanted += _is_open(features[row])
        while size < _SPARSENESS * wanted:
            size *= 2
        supports = room[:size]
        _gather_support(
            indexed, own, passage, offsets, entities, leaders, supports, senses, features
        )
        total, mass = zeros(TOPIC_WIDTH), np.float32(0)
        for i in range(high - low):
            total, mass = total + load(senses[i], TOPIC_WIDTH), mass + senses[i, -1]

        for i in range(low, high):
            if offsets[i] == offsets[i + 1] or mentions[i].given < 0:
                continue
            leader, listed = leaders[i], count
            others = max(mass - senses[leader - low, -1], np.float32(0))
            topic = for_cosines(total - load(senses[leader - low], TOPIC_WIDTH)) * (
                others > LIKELY / 2
            )
            close, near = zeros(TOPIC_WIDTH), zeros(NEAR_WIDTH)
            for other in range(max(i - CLOSE_MENTIONS, low), min(i + CLOSE_MENTIONS + 1, high)):
                if leaders[other] != leader:
                    sense, weight = (
                        senses[leaders[other] - low],
                        _closeness(mentions[i], mentions[other]),
                    )
                    close += load(sense, TOPIC_WIDTH) * weight
                    near += load(sense[TOPIC_WIDTH:], NEAR_WIDTH) * weight
            close, near = for_cosines(close), near * np.float32(127**-2)
            for row in range(offsets[i], offsets[i + 1]):
                feature, support = features[row], _support(supports, entities[row])
                feature.named_elsewhere = _from_others(support, leader)
                if _is_open(feature) or feature.named_elsewhere > 0:
                    profile = profile_of(entities[row], indexed, own)
                    feature.neighbour_of, feature.other_names = (
                        log1p(support.inbound),
                        log1p(others),
                    )
                    feature.kinship = dot(load(profile.topic, TOPIC_WIDTH), topic)
                    feature.close_kinship = dot(load(profile.topic, TOPIC_WIDTH), close)
                    feature.close_likeness = dot(load(profile.near, NEAR_WIDTH), near)
                    _count_neighbours(feature, profile, supports, mentions, i, leader)
                    shortlist[count] = row
                    count += 1
            _note_gaps(features, shortlist[listed:count])
    return count


@step
def _closeness(mention: Record, other: Record) -> np.float32:
    between = max(other.first - mention.last, mention.first - other.last, 0)
    return np.float32(4) / np.float32(4 + between)


@step
def _count_neighbours(
    feature: Record,
    profile: Record,
    supports: np.ndarray,
    mentions: np.ndarray,
    mention: int,
    leader: int,
) -> None:
    total = close = np.float32(0)
    for place in range(NEIGHBOURS):
        support = _support(supports, np.int64(profile.neighbours[place]))
        if support.probability > 0:
            chance = _from_others(support, leader) * np.float32(24) / np.float32(16 + place)
            total += chance
            close += chance * _closeness(mentions[mention], mentions[support.leader])
    feature.neighbours, feature.close_neighbours = log1p(total), log1p(close)


@step
def _note_gaps(features: np.ndarray, rows: np.ndarray) -> None:
    outbound = inbound = kinship = close = np.float32(0)
    for row in rows:
        feature = features[row]
        outbound, inbound = max(outbound, feature.neighbours), max(inbound, feature.neighbour_of)
        kinship, close = max(kinship, feature.kinship), max(close, feature.close_kinship)
    for row in rows:
        feature = features[row]
        feature.neighbour_gap = outbound - feature.neighbours
        feature.neighbour_of_gap = inbound - feature.neighbour_of
        feature.kinship_gap = kinship - feature.kinship
        feature.close_kinship_gap = close - feature.close_kinship

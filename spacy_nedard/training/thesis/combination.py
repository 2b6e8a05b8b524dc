"""Fits `combined` on the fold's links, against an index that has not seen them (thesis 5.6)."""

import logging
from pathlib import Path

import numpy as np

from ...index.tables import owners_of
from ...linking.knowledge import Knowledge
from ...linking.thesis.logistic import fit_logistic
from ...linking.thesis.methods import Combined, learnt
from ..corpus import labels_file, page_files, read_shards, view
from ..stages import Stage

MIN_LINKS = 5_000
MAX_CANDIDATES = 2_000_000
DEFAULT_WEIGHTS = (7.3, 0.9, -5.0)  # Relevance, v2's score, bias: fitted on English Wikipedia.

logger = logging.getLogger("spacy_nedard")


def fit_combination(folder: Path, stages: list[Stage], pages: Stage, labels: Stage) -> None:
    index = view(*stages)
    links = sum(
        np.count_nonzero(_in_fold(np.load(labels_file(labels.path, file))))
        for file in page_files(pages)
    )
    if links < MIN_LINKS or not learnt(index).any():
        logger.info("thesis-combination: too little to train on, so the default weights are used")
        np.save(folder / "thesis.combination.npy", DEFAULT_WEIGHTS)
        return
    method, features, right = Combined(Knowledge(index)), [], []
    for shard in read_shards(pages, labels):
        shard = shard.where(_in_fold(shard.labels))
        candidates, found = method.features(shard.batch())
        features.append(found)
        right.append(candidates.entities == shard.labels["entity"][owners_of(candidates.offsets)])
        if sum(map(len, right)) >= MAX_CANDIDATES:
            break
    weights = fit_logistic(np.concatenate(features), np.concatenate(right))
    np.save(folder / "thesis.combination.npy", weights)


def _in_fold(labels: np.ndarray) -> np.ndarray:
    return labels["held_out"] & labels["linked"]

"""Entity vectors as the two TSV files that TensorFlow's Embedding Projector loads."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ..errors import NedardError
from ..files import landing
from ..linking.knowledge import Knowledge

VECTORS, METADATA = "vectors.tsv", "metadata.tsv"


def export_projector(knowledge: Knowledge, output: Path, limit: int, near: str | None) -> int:
    """Write the most linked entities, or those closest to the ID `near`. Returns how many."""
    if near is None:
        entities = list(islice(_with_topic(knowledge), limit))
    else:
        centre = knowledge.require(near)
        entities = [centre, *knowledge.nearest(centre, limit - 1)[0].tolist()]
    topics = knowledge.topics(entities)
    if not topics.any():
        raise NedardError(
            f"{near or 'The index'} has no context vector. Vectors are learnt from the links of a "
            "wiki larger than the starter's: build one with `nedard build simplewiki`."
        )
    rows = [("label", "id", "description")]
    rows += [(e.label, e.id, e.description) for e in map(knowledge.entity, entities)]
    with landing(output / VECTORS) as vectors, landing(output / METADATA) as metadata:
        np.savetxt(vectors, topics, "%.4f", "\t")
        lines = ("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows)
        metadata.write_bytes("".join(lines).encode())
    return len(entities)


def _with_topic(knowledge: Knowledge) -> Iterator[int]:
    return (row for row in range(len(knowledge.index)) if knowledge.topics([row]).any())

"""The geometry of the report's charts, in SVG units. The template draws them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..linking.knowledge import Entity, Knowledge

WIDTH, HEIGHT = 480, 300
LEFT, RIGHT, TOP, BOTTOM = 52, 462, 12, 254
MAP_WIDTH, MAP_HEIGHT = 980, 520
NEIGHBOURS = 45
_LETTER_WIDTH, _LINE_HEIGHT, _LABEL_LETTERS = 6.8, 15, 32

Point = tuple[float, float]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Chart:
    """Each series is a line through its points or, if `bar_width` is set, bars up to them."""

    title: str
    x_label: str
    y_label: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    series: dict[str, list[Point]]
    bar_width: float = 0
    diagonal: bool = False


def line_chart(
    title: str,
    x_label: str,
    y_label: str,
    lines: Mapping[str, tuple[np.ndarray, np.ndarray]],
    *,
    floor: float = 0,
    diagonal: bool = False,
) -> Chart:
    """Both axes are shares. The vertical one starts at `floor`."""
    series = {name: _points(xs, (ys - floor) / (1 - floor)) for name, (xs, ys) in lines.items()}
    x_ticks = [(_x(step), f"{step:.0%}") for step in np.linspace(0, 1, 6)]
    return Chart(title, x_label, y_label, x_ticks, _y_ticks(floor), series, diagonal=diagonal)


def bar_chart(
    title: str, x_label: str, y_label: str, groups: Sequence[str], bars: Mapping[str, np.ndarray]
) -> Chart:
    """`bars` holds, for each series, its share in each of `groups`."""
    centres, width = (np.arange(len(groups)) + 0.5) / len(groups), 0.8 / len(groups) / len(bars)
    series = {
        name: _points(centres + (place - len(bars) / 2) * width, shares)
        for place, (name, shares) in enumerate(bars.items())
    }
    x_ticks = [(_x(centre), group) for centre, group in zip(centres, groups, strict=True)]
    return Chart(title, x_label, y_label, x_ticks, _y_ticks(0), series, width * (RIGHT - LEFT))


def _x(share: float) -> float:
    return round(float(LEFT + share * (RIGHT - LEFT)), 1)


def _y(share: float) -> float:
    return round(float(BOTTOM - share * (BOTTOM - TOP)), 1)


def _points(xs: Iterable[float], ys: Iterable[float]) -> list[Point]:
    return [(_x(x), _y(y)) for x, y in zip(xs, ys, strict=True)]


def _y_ticks(floor: float) -> list[tuple[float, str]]:
    return [(_y(step), f"{floor + step * (1 - floor):.0%}") for step in np.linspace(0, 1, 6)]


@dataclass(frozen=True)
class Place:
    """An entity on the map. `label` is empty where there is no room for it."""

    entity: Entity
    cosine: float
    point: Point
    label: str
    label_point: Point


def neighbour_map(knowledge: Knowledge, centre: int) -> list[Place]:
    """`centre` and then its neighbours, along the two main axes of their topic vectors."""
    others, cosines = knowledge.nearest(centre, NEIGHBOURS)
    if len(others) < 2:
        return []
    rows = [centre, *others.tolist()]
    topics = knowledge.topics(rows)
    axes, _, _ = np.linalg.svd(topics - topics.mean(0), full_matrices=False)
    # Half of each coordinate is its rank, so that one outlier does not squeeze the rest.
    plane = axes[:, :2] - axes[:, :2].min(0)
    ranks = plane.argsort(0).argsort(0) / (len(rows) - 1)
    plane = (plane / np.maximum(plane.max(0), 1e-9) + ranks) / 2
    points = (plane * [MAP_WIDTH - 120, MAP_HEIGHT - 60] + [60, 30]).round(1).tolist()
    taken: list[Box] = [(x - 5, y - 5, x + 5, y + 5) for x, y in points]
    places: list[Place] = []
    for row, cosine, (x, y) in zip(rows, [1.0, *cosines.tolist()], points, strict=True):
        entity = knowledge.entity(row)
        label = entity.label or entity.id
        label = label if len(label) <= _LABEL_LETTERS else label[: _LABEL_LETTERS - 1] + "…"
        box = _free_box(x, y, _LETTER_WIDTH * len(label), taken if places else [])
        if box:
            taken.append(box)
        corner = (round(box[0], 1), round(box[3] - 3, 1)) if box else (x, y)
        places.append(Place(entity, cosine, (x, y), label if box else "", corner))
    return places


def _free_box(x: float, y: float, width: float, taken: list[Box]) -> Box | None:
    """Room for a label right of, left of, above or below a point."""
    half = _LINE_HEIGHT / 2
    for left, top in (
        (x + 9, y - half),
        (x - 9 - width, y - half),
        (x - width / 2, y - 6 - _LINE_HEIGHT),
        (x - width / 2, y + 6),
    ):
        right, bottom = left + width, top + _LINE_HEIGHT
        clear = all(right <= a or c <= left or bottom <= b or d <= top for a, b, c, d in taken)
        if clear and left >= 0 and right <= MAP_WIDTH:
            return left, top, right, bottom
    return None

"""Check a curve that is given as pairs of numbers."""

from flocboard.errors import Refused, bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def check_points(place: str, points: "Any", bounds: tuple) -> None:
    fewest, most, across, up = bounds
    if not (
        isinstance(points, list)
        and fewest <= len(points) <= most
        and all(isinstance(point, list) and len(point) == 2 for point in points)
    ):
        raise Refused(f"{place} must be {fewest} to {most} pairs, as in [[0.2, 30], [1, 150]].")
    for i, (x, y) in enumerate(points):
        bounded(x, across[0], across[1], f"{place}, first of a pair,")
        bounded(y, up[0], up[1], f"{place}, second of a pair,")
        if i and (x <= points[i - 1][0] or y <= points[i - 1][1]):
            raise Refused(f"{place} must rise from each pair to the next, and [{x}, {y}] does not.")

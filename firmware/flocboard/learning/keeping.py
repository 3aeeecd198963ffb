"""Which tests a board keeps. Storms are rare, so their tests outlast those of everyday water."""

from flocboard.learning.scale import doublings

MOST_TESTS = 32
_NEWEST = 8  # are always kept, so that a recent slip can be found and corrected


def first_to_go(turbidities: "list[float | None]") -> int:
    """Of tests listed oldest first, the oldest in the most crowded doubling of turbidity.

    A test with no turbidity teaches the curve nothing, so it goes before any other.
    """
    older = turbidities[:-_NEWEST]
    if None in older:
        return older.index(None)
    bands = [None if ntu is None else int(doublings(ntu)) for ntu in turbidities]
    crowds = [bands.count(band) for band in bands[:-_NEWEST]]
    return crowds.index(max(crowds))

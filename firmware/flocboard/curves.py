"""Straight lines between measured points."""


def interpolate(points: list, x: float) -> float:
    """y at x, for [x, y] points with x rising. Level beyond either end."""
    x0, y0 = points[0]
    if x <= x0:
        return y0
    for x1, y1 in points:
        if x <= x1:
            return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        x0, y0 = x1, y1
    return y0

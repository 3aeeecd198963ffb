"""What new settings or a new model would do, from the board's preview of the change."""

from collections.abc import Iterator
from typing import Any

from flocdose.message import Message, joined
from flocdose.names import named
from flocdose.units import Units
from flocdose.wording import counted


def doses(report: dict, units: Units) -> Iterator[Message]:
    """Each pump's old and new dose."""
    before, after = report["before"], report["after"]
    if after:
        yield Message("For the water now at the probes:")
    for name in sorted(after):
        old = Message("old {0}", _feed(before[name], units)) if name in before else ""
        new = Message("new {0}", _feed(after[name], units))
        yield Message("  {0}: {1}", named(name), joined([old, new], ", "))


def _feed(pump: Any, units: Units) -> Message:
    feed = [units.text(pump["feed_l_h"], "L/h", 3)]
    if pump["source"] == "fallback":
        feed.append(Message("fallback dose, for want of a model or a probe"))
    return Message("{0:.4g} mg/L ({1})", pump["dose_mg_l"], joined(feed, "; "))


def lapsed(report: dict) -> Iterator[Message]:
    """What would lose its meaning, and be dropped."""
    for name in report["lapsed"]:
        yield Message("the calibration of {0}", named(name))
    for name in report["lapsed_values"]:
        yield Message("the value entered for {0}", named(name))
    if report["lapsed_jars"]:
        yield counted(report["lapsed_jars"], "jar test")

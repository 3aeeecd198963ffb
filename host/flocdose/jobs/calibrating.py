"""Calibration as steps, for a guide to take a person through.

A probe: `hold`, then `read_standard` in each standard, `keep`, and `release` once it is back in the
water. A pump: `run_pump` at each of its `drawdown_duties`, then `keep` their `pump_curve`.
A 4-20 mA drive: `start_pump` raw at each of its `loop_duties` while a meter is read, `stop_pump`,
then `loop_change` for `changes.carry_out`.
"""

import re
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import correlation, fmean

from flocboard.contract.settings import InputSpec, Settings
from flocboard.control.signals import span
from flocboard.drivers import devices
from flocboard.quantities import quantity_of
from flocboard.requests.calibration import LONGEST_DRAWDOWN_S
from flocdose.errors import InputError
from flocdose.jobs import changes
from flocdose.jobs.confirming import Confirm, ask, unconfirmed
from flocdose.link.client import Client
from flocdose.link.updating import is_dosing, require_settings
from flocdose.message import Message
from flocdose.names import named
from flocdose.progress import Progress, silent
from flocdose.typed import Typed, within
from flocdose.units import Units
from flocdose.wording import duration
from flocdose.words import calibration
from flocdose.words.describing import unit_of

STEADY_S = 10
PATIENCE_S = 180
MOST_STANDARDS = 3
_MOST_DRAWN_ML = 100_000
_POLL_S = 0.2
_LOOP_ENDS = {"duty_4ma": 4, "duty_20ma": 20}
_LEAST_SPAN_MA, MOST_MA = 4, 25
_CLOSE_MA = 0.08  # half a percent of the span


def probes(settings: Settings) -> dict[str, InputSpec]:
    """The settings of each probe that can be calibrated."""
    return {name: spec for name, spec in settings["inputs"].items() if "channel" in spec}


def pumps(settings: Settings) -> dict[str, dict]:
    """The settings of each machine. A standby is NAME.standby."""
    return {name: spec for name, _, spec in devices.pumps(settings)}


def loops(settings: Settings) -> dict[str, dict]:
    return {name: spec for name, spec in pumps(settings).items() if spec["drive"] == "current"}


def calibrations(client: Client) -> dict[str, str]:
    """Each probe's and each pump's calibration, in words."""
    settings, kept = require_settings(client), client.request("list")["state"]["calibrations"]
    names, units = probes(settings) | pumps(settings), Units.of(settings)
    return {name: calibration.describe(name, kept.get(name), units) for name in names}


def keep(client: Client, name: str, points: list | None, confirm: Confirm = unconfirmed) -> str:
    """With no points, go back to the site's values. Returns the calibration in words."""
    settings, points = require_settings(client), sorted(points) if points else None
    with client.as_seen(client.revision_seen()):
        if points and name in pumps(settings):
            _challenge_small_pump(settings, name, points, confirm)
        ask(client, confirm, "calibrate", "points", name=name, points=points)
    return calibrations(client)[name]


def _challenge_small_pump(settings: Settings, name: str, curve: list, confirm: Confirm) -> None:
    from flocdose.site.review import feeds

    most_l_h, shown = curve[-1][1] * 60 / 1000, Units.of(settings).text
    for feed in feeds(settings):
        if feed.pump == name and feed.key in ("fallback_mg_l", "dose_mg_l") and feed.l_h > most_l_h:
            warning = (
                "By this test the pump gives {0} at most, and its usual dose of {1:g} mg/L needs "
                "{2} at the nominal flow. Check the volumes, and look for air or a blocked line."
            )
            confirm(Message(warning, shown(most_l_h, "L/h"), feed.mg_l, shown(feed.l_h, "L/h")))


def typed_point(client: Client, name: str, given: Typed, found: Typed) -> list:
    """A point for `keep`, in the site's units: a reading and its standard, or a duty and feed."""
    settings = require_settings(client)
    units = Units.of(settings)
    if name in pumps(settings):
        duty = within(given, 0.001, 1, Message("The duty"), field="points")
        most = pumps(settings)[name]["curve"][-1][1]
        return [duty, round(units.read(found, "mL/min", Message("The feed"), "points", most), 4)]
    pair = [
        _value(settings, name, each, Message("Each value"), "points") for each in (given, found)
    ]
    return [*pair, client.request("sample", name=name)["celsius"]]


def _value(settings: Settings, name: str, typed: Typed, what: Message, field: str) -> float:
    _, most = span(settings["inputs"][name])
    return round(Units.of(settings).read(typed, unit_of(name), what, field, most), 4)


def hold(client: Client, name: str, held: bool = True) -> int:
    """Take a probe out of service. Returns the seconds until it is trusted again."""
    client.change("hold", name=name, held=held)
    return client.request("sample", name=name)["held_s"]


def release(client: Client, name: str) -> int:
    """The probe is back in the water. Returns the seconds for which it is left to settle."""
    return hold(client, name, False)


def read_standard(
    client: Client, name: str, standard: Typed, show: Callable[[float], None] = silent
) -> list:
    """A point for `keep`: the steady reading, the standard's value, and its degrees C."""
    value = _value(require_settings(client), name, standard, Message("The standard"), "standard")
    sample = steady_sample(client, name, show)
    return [sample["nominal"], value, sample["celsius"]]


def steady_sample(client: Client, name: str, show: Callable[[float], None] = silent) -> dict:
    """Hold the probe out of service, and wait for its uncalibrated reading to stand still."""
    hold(client, name)
    low, high = span(require_settings(client)["inputs"][name])
    readings: dict[int, float] = {}
    while True:
        now_s, sample = client.status()["uptime_s"], client.request("sample", name=name)
        if sample["nominal"] is None:
            raise InputError(
                Message("The {0} probe gives no signal. Check its wiring.", named(name))
            )
        show(sample["nominal"])
        readings[now_s] = sample["nominal"]
        if earlier := [at_s for at_s in readings if at_s <= now_s - STEADY_S]:
            window = [value for at_s, value in readings.items() if at_s >= earlier[-1]]
            mean = fmean(window)
            allowed = max(0.01 * abs(mean), (high - low) / 5000)
            if max(window) - min(window) <= (0.02 if quantity_of(name) == "ph" else allowed):
                return sample | {"nominal": round(mean, 4)}
        if now_s >= min(readings) + PATIENCE_S:
            raise InputError(
                Message(
                    "The {0} reading has not settled in {1}. Clean the probe, look for "
                    "bubbles, and try again.",
                    named(name),
                    duration(PATIENCE_S),
                )
            )
        time.sleep(_POLL_S)


def require_idle(client: Client) -> None:
    if is_dosing(client.status()):
        raise InputError("The board is dosing. Stop the plant and set the mode to Off first.")


def drawdown_duties(spec: dict) -> list[float]:
    """Four duties, from the lowest of the pump's curve to full."""
    lowest = spec["curve"][0][0]
    return [round(lowest + (1 - lowest) * step / 3, 3) for step in range(4)]


def start_pump(client: Client, pump: str, duty: Typed, seconds: int, raw: bool = False) -> None:
    """A `raw` duty is the PWM's own, whatever the drive's 4 and 20 mA points are."""
    duty = within(duty, 0.001, 1, Message("The duty"), field="duty")
    within(seconds, 1, LONGEST_DRAWDOWN_S, Message("The length of a run"), "s", "seconds")
    require_idle(client)
    given = {"pump": pump, "duty": duty, "seconds": seconds}
    if raw:
        given["raw"] = True
    client.change("drawdown", **given)


def stop_pump(client: Client) -> bool:
    """End a test. False if it had ended already."""
    testing = client.status()["drawdown"] is not None
    client.change("stop_test")
    return testing


def run_pump(
    client: Client,
    pump: str,
    duty: Typed,
    seconds: int,
    progress: Progress = silent,
    raw: bool = False,
) -> None:
    """One drawdown test. It is an error if the pump did not run for the whole time."""
    start_s = client.status()["uptime_s"]
    start_pump(client, pump, duty, seconds, raw)
    try:
        while (status := client.status())["drawdown"]:
            progress((status["uptime_s"] - start_s) / seconds)
            time.sleep(_POLL_S)
    except KeyboardInterrupt:
        stop_pump(client)
        raise
    if status["uptime_s"] - start_s < seconds - 1:
        raise InputError("The test was cut short, so do not use its volume. Look at the alarms.")


def _point(duty: float, drawn_ml: Typed, seconds: int, field: str) -> list:
    """A point for `keep`: the duty and its mL/min."""
    drawn_ml = within(drawn_ml, 0.001, _MOST_DRAWN_ML, Message("The volume drawn"), "mL", field)
    return [duty, round(drawn_ml * 60 / seconds, 4)]


def pump_curve(duties: Sequence[float], drawn_ml: Sequence[Typed], seconds: int) -> list[list]:
    """The points for `keep`, from each run's volume. One that is blank or 0 stalled.

    An error's field is "drawn_ml.N", for the run to type or to measure again, counted from 0.
    """
    runs = {
        run: _point(duty, typed, seconds, f"drawn_ml.{run}")
        for run, (duty, typed) in enumerate(zip(duties, drawn_ml, strict=True))
        if not re.fullmatch(r"[\s0.,]*", str(typed))
    }
    points = list(runs.values())
    if any(later[1] <= earlier[1] for earlier, later in pairwise(points)):
        odd = min(runs, key=lambda run: _scatter([runs[each] for each in runs if each != run]))
        message = "The volume must rise with the duty, and that of run {0} looks wrong."
        raise InputError(Message(message, odd + 1), f"drawn_ml.{odd}")
    return points


def _scatter(points: list[list]) -> float:
    """How far these are from a rising straight line, which a pump's curve nearly is."""
    duties, feeds = zip(*points, strict=True)
    return 1 - correlation(duties, feeds) if len(set(feeds)) > 1 else 2


def loop_duties(spec: dict) -> list[float]:
    """Two raw duties, near the ends but inside them, since a converter may flatten beyond."""
    low, high = spec["duty_4ma"], spec["duty_20ma"]
    return [round(low + share * (high - low), 3) for share in (0.1, 0.9)]


def loop_change(client: Client, pump: str, points: list[list[float]]) -> changes.Change:
    """The settings that put the drive's ends at 4 and 20 mA, from two points of [raw duty, mA]."""
    if len(points) != 2:
        raise InputError("Give the current at two duties, a low one and a high one.", "points")
    (low, low_ma), (high, high_ma) = sorted(points)
    if not (high > low and 0 < low_ma <= high_ma - _LEAST_SPAN_MA and high_ma < MOST_MA):
        raise InputError(
            Message(
                "The current must rise by {0} mA or more with the duty, and stay under "
                "{1} mA. Check that the meter is in series, and the loop's supply.",
                _LEAST_SPAN_MA,
                MOST_MA,
            ),
            "points",
        )
    ma_per_duty, texts = (high_ma - low_ma) / (high - low), {}
    for key, wanted_ma in _LOOP_ENDS.items():
        duty = min(max(low + (wanted_ma - low_ma) / ma_per_duty, 0), 1)
        if abs((given_ma := low_ma + (duty - low) * ma_per_duty) - wanted_ma) > _CLOSE_MA:
            raise InputError(
                Message(
                    "The converter gives {0:.2f} mA at duty {1:g}, and cannot reach "
                    "{2}. Turn its zero or its span screw, and try again.",
                    given_ma,
                    duty,
                    wanted_ma,
                )
            )
        texts[f"pumps.{pump}.{key}"] = f"{duty:.4f}"
    # A standby has its own converter, so it must not follow the first pump's new points.
    if standby := pumps(require_settings(client)).get(f"{pump}.standby"):
        texts |= {f"pumps.{pump}.standby.{key}": str(standby[key]) for key in _LOOP_ENDS}
    return changes.edit(client, texts)

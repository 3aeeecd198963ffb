"""Calibration as steps, for a guide to take a person through.

A probe: `hold`, then `read_standard` in each standard, `keep`, and `release` once it is back in the
water. A pump: `run_pump` and `drawdown_point` at each of its `drawdown_duties`, then `keep`.
A 4-20 mA drive: `start_pump` raw at each of its `loop_duties` while a meter is read, `stop_pump`,
then `loop_change` for `changes.carry_out`.
"""

import time
from collections.abc import Callable
from datetime import date
from statistics import fmean

from flocboard.control.signals import span
from flocboard.drivers import devices
from flocboard.quantities import quantity_of
from flocboard.requests.calibration import LONGEST_DRAWDOWN_S
from flocboard.requests.probe_fit import electrode
from flocdose.errors import InputError
from flocdose.jobs import changes
from flocdose.jobs.confirming import Confirm, ask, unconfirmed
from flocdose.link.client import Client
from flocdose.link.updating import is_dosing, require_settings
from flocdose.progress import Progress, silent
from flocdose.typed import Typed, within
from flocdose.units import Units
from flocdose.words.describing import unit_of

STEADY_S = 10
PATIENCE_S = 180
MOST_STANDARDS = 3
_POLL_S = 0.2
_LOOP_ENDS = {"duty_4ma": 4, "duty_20ma": 20}
_LEAST_SPAN_MA, _MOST_MA = 4, 25
_CLOSE_MA = 0.08  # half a percent of the span

_STANDARDS = {
    "ph": "two or three buffers, such as 7 and then 4",
    "conductivity": "one to three standards near your water, by their values in uS/cm at 25 C",
    "turbidity": "one to three standards in NTU, such as clean water and one near your worst",
}


def probes(settings: dict) -> dict[str, dict]:
    """The settings of each probe that can be calibrated."""
    return {name: spec for name, spec in settings["inputs"].items() if "channel" in spec}


def pumps(settings: dict) -> dict[str, dict]:
    """The settings of each machine. A standby is NAME.standby."""
    return {name: spec for name, _, spec in devices.pumps(settings)}


def loops(settings: dict) -> dict[str, dict]:
    return {name: spec for name, spec in pumps(settings).items() if spec["drive"] == "current"}


def calibrations(client: Client) -> dict[str, str]:
    """Each probe's and each pump's calibration, in words."""
    settings, kept = require_settings(client), client.request("list")["state"]["calibrations"]
    names, units = probes(settings) | pumps(settings), Units.of(settings)
    return {name: describe(name, kept.get(name), units) for name in names}


def keep(client: Client, name: str, points: list | None, confirm: Confirm = unconfirmed) -> str:
    """With no points, go back to the site's values. Returns the calibration in words."""
    ask(client, confirm, "calibrate", "points", name=name, points=points and sorted(points))
    return calibrations(client)[name]


def typed_point(client: Client, name: str, given: Typed, found: Typed) -> list:
    """A point for `keep`, in the site's units: a reading and its standard, or a duty and feed."""
    settings = require_settings(client)
    units = Units.of(settings)
    if name in pumps(settings):
        duty = within(given, 0.001, 1, "The duty", field="points")
        return [duty, round(units.read(found, "mL/min", "The feed", "points"), 4)]
    pair = [units.read(each, unit_of(name), "Each value", "points") for each in (given, found)]
    return [*(round(each, 4) for each in pair), client.request("sample", name=name)["celsius"]]


def standards_for(name: str) -> str:
    return _STANDARDS.get(quantity_of(name), "one to three standards")


def hold(client: Client, name: str, held: bool = True) -> int:
    """Take a probe out of service. Returns the seconds until it is trusted again."""
    client.request("hold", name=name, held=held)
    return client.request("sample", name=name)["held_s"]


def release(client: Client, name: str) -> int:
    """The probe is back in the water. Returns the seconds for which it is left to settle."""
    return hold(client, name, False)


def read_standard(
    client: Client, name: str, standard: Typed, show: Callable[[float], None] = silent
) -> list:
    """A point for `keep`: the steady reading, the standard's value, and its degrees C."""
    value = Units.of(client.status()).read(standard, unit_of(name), "The standard", "standard")
    sample = steady_sample(client, name, show)
    return [sample["nominal"], round(value, 4), sample["celsius"]]


def steady_sample(client: Client, name: str, show: Callable[[float], None] = silent) -> dict:
    """Hold the probe out of service, and wait for its uncalibrated reading to stand still."""
    hold(client, name)
    low, high = span(require_settings(client)["inputs"][name])
    readings: dict[int, float] = {}
    while True:
        now_s, sample = client.status()["uptime_s"], client.request("sample", name=name)
        if sample["nominal"] is None:
            raise InputError(f"The {name} probe gives no signal. Check its wiring.")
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
                f"The {name} reading has not settled in {PATIENCE_S} s. Clean the probe, look for "
                "bubbles, and try again."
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
    duty = within(duty, 0.001, 1, "The duty", field="duty")
    within(seconds, 1, LONGEST_DRAWDOWN_S, "The length of a run", "seconds", "seconds")
    require_idle(client)
    given = {"pump": pump, "duty": duty, "seconds": seconds}
    if raw:
        client.require_current()
        given["raw"] = True
    client.request("drawdown", **given)


def stop_pump(client: Client) -> bool:
    """End a test. False if it had ended already."""
    if testing := _testing(status := client.status()):
        client.request("mode", mode=status["mode"])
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
        while _testing(status := client.status()):
            progress((status["uptime_s"] - start_s) / seconds)
            time.sleep(_POLL_S)
    except KeyboardInterrupt:
        stop_pump(client)
        raise
    if status["uptime_s"] - start_s < seconds - 1:
        raise InputError("The test was cut short, so do not use its volume. Look at the alarms.")


def _testing(status: dict) -> bool:
    return any(alarm.endswith(".drawdown") for alarm in status["alarms"])


def drawdown_point(duty: float, drawn_ml: Typed, seconds: int) -> list[float]:
    """A point for `keep`: the duty and its mL/min."""
    drawn_ml = within(drawn_ml, 0.001, 1e6, "The volume drawn", "mL", "drawn_ml")
    return [duty, round(drawn_ml * 60 / seconds, 4)]


def loop_duties(spec: dict) -> list[float]:
    """Two raw duties, near the ends but inside them, since a converter may flatten beyond."""
    low, high = spec["duty_4ma"], spec["duty_20ma"]
    return [round(low + share * (high - low), 3) for share in (0.1, 0.9)]


def loop_change(client: Client, pump: str, points: list[list[float]]) -> changes.Change:
    """The settings that put the drive's ends at 4 and 20 mA, from two points of [raw duty, mA]."""
    if len(points) != 2:
        raise InputError("Give the current at two duties, a low one and a high one.", "points")
    (low, low_ma), (high, high_ma) = sorted(points)
    if not (high > low and 0 < low_ma <= high_ma - _LEAST_SPAN_MA and high_ma < _MOST_MA):
        raise InputError(
            f"The current must rise by {_LEAST_SPAN_MA} mA or more with the duty, and stay under "
            f"{_MOST_MA} mA. Check that the meter is in series, and the loop's supply.",
            "points",
        )
    ma_per_duty, texts = (high_ma - low_ma) / (high - low), {}
    for key, wanted_ma in _LOOP_ENDS.items():
        duty = min(max(low + (wanted_ma - low_ma) / ma_per_duty, 0), 1)
        if abs((given_ma := low_ma + (duty - low) * ma_per_duty) - wanted_ma) > _CLOSE_MA:
            raise InputError(
                f"The converter gives {given_ma:.2f} mA at duty {duty:g}, and cannot reach "
                f"{wanted_ma}. Turn its zero or its span screw, and try again."
            )
        texts[f"pumps.{pump}.{key}"] = f"{duty:.4f}"
    # A standby has its own converter, so it must not follow the first pump's new points.
    if standby := pumps(require_settings(client)).get(f"{pump}.standby"):
        texts |= {f"pumps.{pump}.standby.{key}": str(standby[key]) for key in _LOOP_ENDS}
    return changes.edit(client, texts)


def describe(name: str, entry: dict | None, units: Units | None = None) -> str:
    """One of the state's `calibrations`, in words."""
    if not entry:
        return "not calibrated; the site file's values apply"
    result = entry["result"]
    if isinstance(result[0], list):
        feed = (units or Units()).text
        text = ", ".join(f"{feed(ml_min, 'mL/min')} at duty {duty:g}" for duty, ml_min in result)
    elif quantity_of(name) == "ph":
        text = "slope {:.1f}%, {:.0f} mV at pH 7".format(*electrode(*result))
    else:
        text = "gain {:.4f}, offset {:.4g}".format(*result)
    return text + (f" ({date.fromtimestamp(entry['unix_s'])})" if entry["unix_s"] else "")

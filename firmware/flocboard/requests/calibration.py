"""The operator's requests that calibrate a probe or a pump."""

from flocboard.control.probes import Probe
from flocboard.errors import Refused, bounded, confirm_ratio, named
from flocboard.requests.points import check_points
from flocboard.requests.preview import change, confirm_change, with_entry
from flocboard.requests.probe_fit import fit_probe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.app import App

LONGEST_DRAWDOWN_S = 300
_DRAWDOWN_POINTS = (3, 5, (0.001, 1), (0.001, 100000))


def _probes(app: "App") -> dict[str, Probe]:
    return {name: item for name, item in app.configured().inputs.items() if isinstance(item, Probe)}


def hold_probe(app: "App", name: str, held: bool) -> None:
    """Take a probe out of service to calibrate it, or put it back once it has settled again."""
    probe, timing = named(_probes(app), name, "a probe"), app.configured().settings["timing"]
    if held or probe.held_s:
        app.step()  # so that the time since the last one is not taken from the hold
        probe.held_s = max(timing["calibration_s" if held else "settle_s"], 1)
        app.step()
        app.require_saved(f"The hold on {name}")


def sample_probe(app: "App", name: str) -> dict:
    probe = named(_probes(app), name, "a probe")
    thermometer = probe.thermometer
    return {
        "nominal": probe.nominal,
        "reading": probe.reading,
        "celsius": thermometer.reading if thermometer else None,
        "held_s": probe.held_s,
    }


def calibrate(app: "App", name: str, points: list | None, sure: bool = False) -> "Any":
    """Keep a probe's or a pump's calibration, or with no points go back to the site's values."""
    analog: dict = {key: probe for key, probe in _probes(app).items() if "channel" in probe.spec}
    analog.update(app.configured().pumps)
    subject, result = named(analog, name, "an analog probe or a pump"), None
    if points is not None and isinstance(subject, Probe):
        result = fit_probe(subject, points)
    elif points is not None:
        check_points("The pump's curve of duty and mL/min", points, _DRAWDOWN_POINTS)
        for duty, ml_min in () if sure else points:
            confirm_ratio(f"the feed at duty {duty:g}", subject.ml_min_at(duty), ml_min, "mL/min")
        result = points
    entry = {"result": result, "unix_s": app.clock.unix_s()} if result else None
    stored = app.state["calibrations"]
    changes = {"calibrations": with_entry(stored, name, entry)}
    # A probe that is in a standard says nothing about the dose, and its fit has limits instead.
    if not (sure or isinstance(subject, Probe)):
        confirm_change(app, changes)
    old = stored[name]["result"] if name in stored else None
    detail = f"{name} {result or 'cleared'}"
    change(app, changes, "calibration", detail, name + ".calibration", old, result)
    return result


def drawdown(app: "App", pump: str, duty: float, seconds: int, raw: bool = False) -> None:
    """The one way to run a pump without water: a bounded test into a measuring cylinder.

    A `raw` duty is the pin's own, for finding a converter's 4 and 20 mA points.
    """
    controller = app.configured()
    app.require_idle("a drawdown test")
    named(controller.pumps, pump, "a pump")
    bounded(duty, 0.001, 1, "The duty")
    seconds = int(bounded(seconds, 1, LONGEST_DRAWDOWN_S, "The test's length in seconds"))
    if app.rehearsal:
        raise Refused("A replay is holding the pumps off. Wait for it to end.")
    app.step()  # so that the time since the last one is not taken from the test
    controller.drawdown = [pump, duty, seconds * 1000, bool(raw)]
    app.audit("drawdown", f"{pump} at duty {duty:g} for {seconds} s")
    app.step()
    if not controller.drawdown:
        raise Refused(f"The {pump} pump is tripped. Clear its alarm first.")

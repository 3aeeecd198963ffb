"""What a scenario expects of the board, judged by its pins and its status."""

from collections.abc import Iterator
from typing import Any

from flocboard.contract.alarms import kind_of
from flocboard.contract.settings import Settings
from flocboard.contract.status import Status
from flocboard.control.pump import pumps_of
from flocboard.quantities import COAGULANT, PUMPS
from flocdose.bench.rig import Rig
from flocdose.bench.scenario_file import Expectation, occurrences, seconds
from flocdose.errors import InputError

_SAME_DOSE = 0.02
# A board that is down says nothing, and both its relays have dropped.
DOWN: Any = {"mode": "off", "dose_mg_l": 0.0, "calling": True, "alarms": []}
DOWN |= {"notices": [], "trim": None, "time": None}


class Watch:
    """One expectation, through each of its windows of time, until the first failure."""

    def __init__(self, expected: Expectation, settings: Settings, first_mg_l: float) -> None:
        _check_names(expected, settings)
        self._expected, self._settings, self._first_mg_l = expected, settings, first_mg_l
        self._starts = iter(occurrences(expected, expected.start, settings))
        self.start_s = next(self._starts)
        self._length_s = seconds(expected.to or expected.start, settings) - self.start_s
        if self._length_s < 0:
            raise InputError(f"from = {expected.start!r} is later than to.")
        self.over = False

    @property
    def marks(self) -> tuple[int, ...]:
        """Times that no step may stride over."""
        end_s = self.start_s + self._length_s
        return self.start_s - 1, self.start_s, end_s - 1, end_s

    def check(self, now_s: int, rig: Rig, status: Status) -> str:
        """What is wrong, if anything, at a time inside the present window."""
        wrong = "; ".join(self._wrong(rig, status))
        while not self.over and now_s >= self.start_s + self._length_s:
            self.start_s = next(self._starts, -1)
            self.over = self.start_s < 0
        self.over = self.over or bool(wrong)
        return wrong

    def _wrong(self, rig: Rig, status: Status) -> Iterator[str]:
        yield from self._wrong_pumps(rig, status is DOWN)
        yield from self._wrong_dose(status)
        yield from self._wrong_signals(rig, status)

    def _wrong_pumps(self, rig: Rig, down: bool) -> Iterator[str]:
        expected = self._expected
        for name, spec in self._settings["pumps"].items():
            wanted, standby = getattr(expected, name), expected.standby
            if not wanted and (standby is None or name != COAGULANT):
                continue
            pumps = [(own, _duty(rig, pump, own, down)) for pump, _, own in pumps_of(name, spec)]
            own, duty = max(pumps, key=lambda pump: pump[1])
            met = {"on": duty > 0, "off": not duty, "full": duty >= own["curve"][-1][0] - 1e-4}
            if wanted and not met[wanted]:
                yield f"the {name} pump should be {wanted}, and its duty is {duty:.3g}"
            running = [duty > 0 for _, duty in pumps]
            if name == COAGULANT and standby is not None and running != [not standby, standby]:
                yield f"the {'standby' if standby else 'first'} pump alone should be running"

    def _wrong_dose(self, status: Status) -> Iterator[str]:
        expected, factor = self._expected, status["trim"]["factor"] if status["trim"] else 1.0
        if expected.dose:
            low, high = self._range(expected.dose, factor)
            if not low <= (dose := status["dose_mg_l"]) <= high:
                yield f"the dose should be {low:.4g} to {high:.4g} mg/L, and is {dose:.4g}"
        if expected.trim and not expected.trim[0] <= factor <= expected.trim[1]:
            yield "the trim should be {:g} to {:g}, and is {:g}".format(*expected.trim, factor)

    def _wrong_signals(self, rig: Rig, status: Status) -> Iterator[str]:
        expected, pins, contacts = self._expected, rig.board.pins, self._settings["contacts"]
        if expected.knows_time not in (None, status["time"] is not None):
            yield f"the board should {'know' if expected.knows_time else 'not know'} the time"
        contact = "closed" if pins[contacts["healthy_pin"]] else "open"
        for key, actual in (("contact", contact), ("mode", status["mode"])):
            if getattr(expected, key) not in (None, actual):
                yield f"the {key} should be {getattr(expected, key)}, and is {actual}"
        if expected.calling is not None:
            calling = (
                not pins[contacts["call_pin"]] if "call_pin" in contacts else status["calling"]
            )
            if calling and not expected.calling:
                yield f"it should call nobody, and calls for {', '.join(status.get('calls', ()))}"
            elif expected.calling and not calling:
                yield "it should be calling someone"
        raised = set(status["alarms"])
        for name in sorted(set(expected.alarms) - raised):
            yield f"the alarm {name} should be raised"
        for name in sorted(set(expected.notices) - set(status["notices"])):
            yield f"{name} should be a notice"
        for name in sorted(
            raised if expected.no_alarms is True else raised & {*expected.no_alarms}
        ):
            yield f"the alarm {name} should not be raised"

    def _range(self, dose: list[float] | str, trim: float) -> tuple[float, float]:
        if isinstance(dose, list):
            return dose[0], dose[1]
        spec = self._settings["pumps"][COAGULANT]
        usual = spec.get("fallback_mg_l", 0) if dose == "fallback" else self._first_mg_l
        most = spec["max_mg_l"]
        usual = min(max(trim * usual, spec["min_mg_l"]), most)
        low, high = (1 - _SAME_DOSE) * usual, (1 + _SAME_DOSE) * usual
        return {"not lower": (low, most), "higher": (min(high, most), most)}.get(dose, (low, high))


def _duty(rig: Rig, pump: str, spec: dict, down: bool) -> float:
    """From the pump's pin. One that pulses or cycles is judged by its average."""
    level, wiring = rig.board.pins[spec["pump_pin"]], rig.station.wiring
    if not down and wiring.drives and wiring.drive_of[pump].pulsing:
        return rig.controller.pumps[pump].duty
    zero, full = spec.get("duty_4ma", 0.0), spec.get("duty_20ma", 1.0)
    return max(level - zero, 0.0) / (full - zero)


def _check_names(expectation: Expectation, settings: Settings) -> None:
    """A misspelt name would make an expectation that cannot fail."""
    for name in PUMPS:
        if getattr(expectation, name) and name not in settings["pumps"]:
            raise InputError(f"The site has no {name} pump.")
    if expectation.standby is not None and "standby" not in settings["pumps"][COAGULANT]:
        raise InputError("The site has no standby pump.")
    if expectation.trim and "trim" not in settings:
        raise InputError('There is no trim. It needs [trim] in the site, and needs = ["trim"].')
    subjects = ("", "hand", *settings, *settings["inputs"], *settings["pumps"], *settings["limits"])
    absent = [] if expectation.no_alarms is True else expectation.no_alarms
    for name in expectation.alarms + expectation.notices + absent:
        try:
            kind_of(name)
            subjects.index(name.rpartition(".")[0])
        except (KeyError, ValueError):
            raise InputError(
                f"{name} is not an alarm of this site. See docs/operator/alarms.md."
            ) from None

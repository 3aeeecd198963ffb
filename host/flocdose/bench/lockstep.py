"""The controller in lock step with your own plant model. See docs/engineer/python-bench.md."""

import json
import math
import os
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from flocboard.contract.settings import Settings
from flocboard.drivers.devices import outputs
from flocboard.quantities import COAGULANT
from flocboard.requests.status import full_status
from flocdose.bench import metering, site_water
from flocdose.bench.panel import Panel
from flocdose.bench.rig import Rig, checked_water, settling_s, water_names
from flocdose.bench.trace import Candidate
from flocdose.errors import InputError
from flocdose.site import files

FilePath = str | os.PathLike[str]
LONGEST_S = 400 * 86400  # of one run or outage


class Bench:
    """A simulated board with a site and its models, in Auto and settled on the given water.

    `model` is a model file, several, a compiled table, or None. The water is as for `set`;
    whatever it leaves out is ordinary water at the site's nominal flow.
    """

    def __init__(
        self,
        site: FilePath,
        model: FilePath | Sequence[FilePath] | None = None,
        **water: float | bool | None,
    ) -> None:
        models = [model] if isinstance(model, str | os.PathLike) else model or []
        settings, candidate = files.load(Path(site)), Candidate.load([Path(m) for m in models])
        files.check_fit(settings, candidate.table)
        self.seconds = 0  # that have passed in `run` and `reboot`
        self._owed_s = 0.0
        steady = site_water.steady_water(settings, candidate.ranges)
        given = checked_water(water, water_names(settings))
        self.rig = rig = Rig.in_auto(settings, candidate.data, **steady | given)
        self._meters: dict[str, metering.Meter] = {}
        self._fit(settings)
        for seconds in self._typist.pieces(settling_s(settings)):
            self._enter(rig.water)
            rig.run(seconds)
        self._enter(rig.water)
        rig.backdate()
        rig.set_clock()

    def _fit(self, settings: Settings) -> None:
        self._settings, self._typist = settings, site_water.Typist(settings)
        self._names = water_names(settings)
        before, self._meters = self.litres, metering.meters(settings, self.rig.board.pins)
        for name, meter in self._meters.items():
            meter.litres = before.get(name, 0.0)

    def set(self, **water: float | bool | None) -> None:
        """Change readings (None is a dead instrument) and contacts (True is closed).

        A lab value or an entered flow is entered, once, as an operator would.
        """
        changes = checked_water(water, self._names)
        self.rig.set(changes)
        if self._typist.ranges:
            self._enter(changes)

    def _enter(self, water: dict[str, Any]) -> None:
        typed = dict.fromkeys(self._typist.ranges) | water
        for name, value in self._typist.entries(typed).items():
            if name == "flow":
                self.request("flow", m3_h=value, sure=True)
            else:
                self.request("value", name=name, value=value, sure=True)

    def run(self, seconds: float) -> float:
        """Let time pass. Returns the litres of coagulant that the pins of its pumps delivered."""
        rig, left_s = self.rig, self._elapse(seconds)
        controller = rig.station.controller
        chemicals = controller.chemicals.values() if controller else ()
        drives = {key[1]: drive for key, drive in rig.station.wiring.drives.items()}
        driven = [(meter, drives[meter.pin]) for meter in self._meters.values() if drives]
        before_l = self._coagulant_l()
        while left_s:
            if controller and controller.drawdown:  # began at the request, and ends at a step
                for meter, drive in driven:
                    meter.run(drive, 1)
                rig.run(1)
                left_s -= 1
                continue
            for stride_s in rig.steps(left_s):
                left_s -= stride_s
                for meter, drive in driven:
                    meter.run(drive, stride_s)
                if left_s and any(chemical.ramping for chemical in chemicals):
                    break  # to follow it second by second
        return self._coagulant_l() - before_l

    def _coagulant_l(self) -> float:
        standby = self._meters.get(f"{COAGULANT}.standby")
        return self._meters[COAGULANT].litres + (standby.litres if standby else 0.0)

    def _elapse(self, seconds: float) -> int:
        """The whole seconds that this makes. The board steps once a second, so the rest waits."""
        if not isinstance(seconds, int | Real) or not 0 <= seconds <= LONGEST_S:
            raise InputError(f"{seconds!r} is not a number of seconds from 0 to {LONGEST_S}.")
        self._owed_s += float(seconds)
        whole_s = math.floor(self._owed_s + 1e-6)
        self._owed_s -= whole_s
        self.seconds += whole_s
        return whole_s

    def request(self, verb: str, /, **arguments: Any) -> Any:
        """Send a request of the serial protocol, and return its result. No time passes."""
        rig = self.rig
        result = rig.request(verb, **{name: _plain(value) for name, value in arguments.items()})
        if rig.station.settings and rig.station.settings is not self._settings:
            self._fit(rig.station.settings)
        return result

    def status(self) -> dict[str, Any]:
        """What `flocdose status --json` would print."""
        return json.loads(json.dumps(full_status(self.rig.asking())))

    def reboot(self, off_s: float = 5, crash: bool = False) -> None:
        """A power cut, or with `crash` a watchdog restart. The pins are idle for `off_s`."""
        self.rig.board.now_ms += 1000 * self._elapse(off_s)
        self.rig.reboot(by_watchdog=crash)
        self.rig.station.step()

    def press(self, *buttons: str) -> None:
        """Press the panel's up, down, enter or back. Each takes half a second, outside any run."""
        Panel(self.rig).press(*buttons)

    @property
    def display(self) -> list[str]:
        """The panel's four lines, once it has had a second to draw them."""
        panel = Panel(self.rig)
        self.rig.loop(1000)
        return panel.lines()

    @property
    def litres(self) -> dict[str, float]:
        """What each pump's pin has delivered so far. A standby pump is NAME.standby."""
        return {name: meter.litres for name, meter in self._meters.items()}

    @property
    def pins(self) -> dict[str, float]:
        """Each output's level or PWM duty: the pumps', and `healthy`, `call` and `heartbeat`."""
        levels = self.rig.board.pins
        numbers = {name: key[1] for name, key in outputs(self._settings).items()}
        return {name: float(levels[number]) for name, number in numbers.items()}


def _plain(value: Any) -> Any:
    """A plant model's numbers are often numpy's, which JSON does not take."""
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return value.item() if isinstance(value, np.generic) else value

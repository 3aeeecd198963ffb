"""A plant with nothing wrong, but with all the noise and the untidy starts and stops of a real one.

python -m tests.firmware.healthy [DATA] runs every kind for a month, and DATA's whole Logan trace.
"""

import csv
import math
import random
import sys
from pathlib import Path

from flocdose.compiler import compile_models
from flocdose.model.sugeno import Input, Output
from tests.firmware import plant
from tests.firmware.waterworks import FLOW, L_PER_G, bench, need

HOUR, DAY = 3600, 86400
LOGAN = "traces/logan-main-street-2019.csv"
_UNITS = {"unit": "m3/h", "nominal": FLOW}
_ALONE = {"contacts.run_permissive_pin": None}
_PULSES = {"flow": _UNITS | {"kind": "pulses", "pulse_pin": 22, "litres_per_pulse": 10}}
_ENTERED = {"flow": _UNITS | {"kind": "entered", "valid_s": 1800}}
METERS = {
    "4-20 mA": {},
    "4-20 mA alone": _ALONE,
    "pulses": _PULSES,
    "pulses alone": _PULSES | _ALONE,
    "entered": _ENTERED,
    "permissive alone": {"flow": _UNITS | {"kind": "fixed"}},
}
SHIFTS = {"every night": (16 * HOUR, 8 * HOUR), "every hour": (45 * 60, 15 * 60)}
_DRY = [{}, {"turbidity": None, "ph": None}, {"turbidity": 0.0, "ph": 4.0}]


class HealthyPlant:
    """The seed chooses its habits. It fails as soon as either relay drops."""

    def __init__(self, changes, seed, sample_s):
        chance = self._chance = random.Random(seed)
        self._sample_s, self._noise = sample_s, chance.uniform(0.02, 0.08)
        self._usual_ntu, self._dry = chance.choice([1.5, 6, 40]), chance.choice(_DRY)
        # Water follows the permissive by this long, or leads it where that is a flow switch.
        self._lag_s, self._rise_s = chance.randint(-10, 45), chance.choice([2, 10, 30])
        self._ntu, self._runoff, self._river_s = self._usual_ntu, 0.0, 0
        self.bench = bench(changes, turbidity=self._ntu)
        self._fixed = changes.get("flow", {}).get("kind") == "fixed"
        self._needed_g = self._given_g = 0.0
        self._bubbled_s = 0

    @property
    def unseen_dry_s(self):
        """At each start, how long a board with no meter feeds for water that has yet to arrive."""
        return (abs(self._lag_s) + self._rise_s / 2) * self._fixed

    def live(self, run_s, stop_s, seconds):
        """Returns the share of the water's need that it got."""
        while self.bench.seconds < seconds:
            self._pass(run_s, 1, True)
            self._stop()
            self._pass(stop_s, 0, False, **self._dry)
            self._start()
        return self._given_g / self._needed_g

    def _stop(self):
        self._pass(-self._lag_s, 0, True)
        for share in (0.8, 0.4, 0.15, 0.05) if self._lag_s > 0 else ():
            self._pass(self._lag_s // 4, share, False)

    def _start(self):
        """The flow overshoots, the cell fills, air and silt go by, and the chemical line primes."""
        early = self._fixed and self._lag_s > 0  # with no meter, the pump starts before the water
        self._pass(self._lag_s, 0, True, primed=early, **self._dry)
        self._pass(-self._lag_s, 0.1, False, **self._dry)
        for share in (0.04, 0.3, 0.7, 1.3):
            self._pass(self._rise_s // 4 + 1, share, True, primed=early, **self._dry)
        for _ in range(4):
            self._pass(15, 1, True, turbidity=self._ntu + self._chance.uniform(0, 400))

    def _pass(self, seconds, share, permitted, primed=True, **readings):
        chance, board = self._chance, self.bench
        while seconds > 0:
            water = self._river()
            m3_h = share * (FLOW if self._fixed else water["flow"])
            shown = {
                "turbidity": self._ntu * chance.lognormvariate(0, self._noise),
                "ph": chance.gauss(water["ph"], self._noise),
                "flow": abs(chance.gauss(m3_h, 0.02 * m3_h + 0.3)),
                "coagulant.chemical_flow": primed and (permitted or share > 0),
            }
            step_s = min(seconds, self._sample_s)
            # A bubble or a leaf. Several on end would be the sustained step that should call.
            if board.seconds > self._bubbled_s + 60 and chance.random() < step_s / (2 * HOUR):
                self._bubbled_s = board.seconds
                step_s, shown["turbidity"] = min(seconds, chance.randint(1, 20)), 900
            board.set(run_permissive=permitted, **shown | readings)
            litres = board.run(step_s)
            self._given_g += litres / L_PER_G
            self._needed_g += need(self._ntu, water["ph"]) * m3_h * step_s / HOUR
            seconds -= step_s
            pins = board.pins
            assert pins["call"] and pins["healthy"], (board.seconds, board.status()["calls"])

    def _river(self):
        """It wanders inside the trained range, with a shower now and then."""
        swing = math.sin(2 * math.pi * self.bench.seconds / DAY)
        while self._river_s < self.bench.seconds:
            self._river_s += 900
            shower = self._chance.expovariate(1 / 30) * (self._chance.random() < 0.01)
            self._runoff = 0.95 * self._runoff + shower
            self._ntu += (
                min(self._usual_ntu * (1 + swing / 4) + self._runoff, 150) - self._ntu
            ) / 3
        return {"ph": 7.2 + 0.3 * swing, "flow": FLOW + 15 * swing}


def logan_rows(data):
    with (data / LOGAN).open(encoding="utf-8") as file:
        names = {"turbidity": "turb", "ph": "ph", "temperature": "temp"}
        return [{n: float(row[key]) for n, key in names.items()} for row in csv.DictReader(file)]


def calls_on_the_logan(rows):
    """Raw readings, error codes and all. Nobody answers. Only turbidity may stop the plant."""
    inputs = [Input("turbidity", "NTU", 0.1, 300, "log1p"), Input("ph", "pH", 7, 9.5)]
    inputs.append(Input("temperature", "C", -0.5, 25))
    model = plant.plane((5, 1, -0.1), 2, inputs, Output("dose", "mg/L", 5, 40, "dry", 0))
    thermometer = {"kind": "current", "channel": "ads3", "at_4ma": -10, "at_20ma": 50}
    river = bench({"inputs.temperature": thermometer}, compile_models([model]).data, turbidity=3)
    opened_s = 0
    for row in rows:
        river.set(**row)
        assert river.run(900) > 0
        if not river.pins["healthy"]:
            opened_s += 900
            assert all(name.startswith("turbidity.") for name in river.status()["opens"]), row
    return set(river.status()["calls"]), opened_s


def main():
    cases = [(meter, shift) for meter in METERS for shift in SHIFTS]
    for seed, (meter, shift) in enumerate(cases):
        share = HealthyPlant(METERS[meter], seed, 600).live(*SHIFTS[shift], 30 * DAY)
        print(f"{meter}, {shift}: no call in 30 days, and {share:.1%} of the need", flush=True)
    if len(sys.argv) > 1:
        calls, opened_s = calls_on_the_logan(logan_rows(Path(sys.argv[1])))
        print(f"Logan: calls for {sorted(calls)}; turbidity opened the contact for {opened_s} s")


if __name__ == "__main__":
    main()

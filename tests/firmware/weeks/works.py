"""The true water of a plant, the instruments that show it to the board, and the passing of time."""

import errno
import heapq
import itertools
import math
import random
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from flocdose.bench.lockstep import Bench
from flocdose.site import files
from tests.firmware import plant as test_plant
from tests.firmware import waterworks
from tests.firmware.waterworks import FLOW, L_PER_G
from tests.firmware.weeks.plants import (
    BASIN_M3,
    DAY,
    HOUR,
    MINUTE,
    PIPE_M3,
    SODA_KG_L,
    SODA_PERCENT,
    TARGET_NTU,
    Plant,
)

START_UNIX_S = int(datetime(2035, 1, 1, 6, tzinfo=UTC).timestamp())  # a Monday, as the shift starts
STEP_S = 20 * MINUTE
SWITCH, TANK = "coagulant.chemical_flow", "coagulant.tank_empty"
_SATURATED = 1.03  # of a transmitter's span: 20.5 mA
_TREATED = {"dosed_ph": 6.6, "filtered": 0.12, "chlorine": 1.0}
_NOISE = {"ph": 0.003, "dosed_ph": 0.003, "flow": 0.01}  # relative; any other has 3%


class Stretch(NamedTuple):
    """A while in which the water and the instruments did not change."""

    seconds: int
    water: dict  # as it truly was
    needed_mg_l: float
    pumped_mg_l: float  # by the pump's pin
    given_mg_l: float  # which reached the water
    calling: bool  # by the relay
    status: dict  # at its end

    @property
    def running(self):
        return self.water["flow"] > 0


class River:
    """It swings through the day and the year, with a shower now and then, which no model fears."""

    def __init__(self, usual_ntu, chance):
        self.usual_ntu, self._chance = usual_ntu, chance
        self.ntu, self._runoff, self._at_s = usual_ntu, 0.0, 0

    def at(self, now_s):
        day, year = (math.sin(2 * math.pi * now_s / period) for period in (DAY, 365 * DAY))
        while self._at_s < now_s:
            self._at_s += STEP_S
            shower = self._chance.expovariate(1 / 2) * (self._chance.random() < 0.002)
            self._runoff = 0.96 * self._runoff + shower
            heading_ntu = self.usual_ntu * (1 + day / 8 + year / 4 + self._runoff)
            self.ntu += (min(heading_ntu, 150) - self.ntu) / 3
        return {"turbidity": self.ntu, "ph": 7.1 + 0.1 * day + 0.2 * year}


class Basin:
    """Three stirred tanks in a row. Water with all the dose that it needs settles well."""

    def __init__(self):
        self._ntu = [self._settles_to(1)] * 3

    @staticmethod
    def _settles_to(share):
        return min(max(0.6 * TARGET_NTU / max(share, 0.1) ** 2.5, 0.5), 12)

    def passes(self, m3, share):
        mixed, entering = 1 - math.exp(-3 * m3 / BASIN_M3), self._settles_to(share)
        for at, ntu in enumerate(self._ntu):
            entering = self._ntu[at] = ntu + mixed * (entering - ntu)

    @property
    def settled_ntu(self):
        return self._ntu[-1]


class Pipe:
    """From the dosing points to the probe of dosed pH, where the plant feeds soda ash."""

    def __init__(self):
        self._spare_mg_l = 0.0  # of alkalinity, as CaCO3

    def passes(self, m3, coagulant_mg_l, soda_l):
        soda_mg_l = soda_l * 10 * SODA_KG_L * SODA_PERCENT / m3
        entering = 0.55 * soda_mg_l - 0.5 * coagulant_mg_l
        self._spare_mg_l += (1 - math.exp(-3 * m3 / PIPE_M3)) * (entering - self._spare_mg_l)

    def ph(self, raw_ph):
        return raw_ph - 0.2 + 0.04 * self._spare_mg_l


class Works:
    """Set `upsets`, `lies` and the rest to make trouble, and `mend` to end it all."""

    def __init__(self, plant: Plant, seed):
        self.plant, self.settings = plant, test_plant.site(plant.site)
        self._chance = random.Random(f"{seed} instruments")
        self.river, self.basin = River(plant.usual_ntu, random.Random(f"{seed} river")), Basin()
        self.pipe = Pipe() if "ph_correction" in self.settings["pumps"] else None
        self.now_s = self.running_s = 0
        self.m3_h = FLOW  # while it runs
        self.tank_l = self.coagulant.get("tank", {}).get("capacity_l", math.inf)
        self.outages = []  # when each ended, and its length
        self.watchers = []  # each is given every Stretch
        self.latest = None  # the last Stretch in which water passed
        self._agenda, self._order = [], itertools.count()
        self.mend()
        self.bench = self._commission()
        self._fit_failing_flash()
        self.bench.request("time", time=START_UNIX_S)

    def mend(self):
        self.upsets = {}  # by name, what the water truly is
        self.lies = {}  # by signal, a function from the truth to what the instrument says
        self.organics = 1.0  # a need that no probe sees
        self.pump_gain = 1.0
        self.siphons = self.flash_failed = False

    @property
    def coagulant(self):
        return self.settings["pumps"]["coagulant"]

    @property
    def unix_s(self):
        return START_UNIX_S + self.now_s

    def measures(self, name):
        spec = self.settings["flow"] if name == "flow" else self.settings["inputs"].get(name)
        return bool(spec) and spec["kind"] not in ("lab", "fixed", "entered")

    def water(self):
        on_s, off_s = self.plant.shift
        running = self.now_s % (on_s + off_s) < on_s
        water = self.river.at(self.now_s) | _TREATED
        water |= {"flow": self.m3_h * running, "settled_turbidity": self.basin.settled_ntu}
        water |= {"dosed_ph": self.pipe.ph(water["ph"])} if self.pipe else {}
        return water | self.upsets

    def needed_mg_l(self, water=None):
        season = 1 + 0.1 * math.sin(2 * math.pi * self.now_s / (200 * DAY))
        return self.plant.bias * season * self.organics * waterworks.need(**water or self.water())

    def after(self, seconds, act):
        heapq.heappush(self._agenda, (self.now_s + int(seconds), next(self._order), act))

    def wait(self, seconds):
        until_s = self.now_s + int(seconds)
        while self.now_s < until_s:
            self._stretch(until_s - self.now_s)

    def run(self, running_s):
        """Until water has passed for this long, and is passing still."""
        until_s = self.running_s + int(running_s)
        while self.running_s < until_s:
            self._stretch(until_s - self.running_s if self.water()["flow"] else STEP_S)
        while not self.water()["flow"]:
            self.wait(self._shift_lasts_s() + 10 * MINUTE)

    def cut_power(self, off_s, crash=False):
        """The plant has no power either, so no water passes meanwhile."""
        self.bench.reboot(off_s, crash)
        self.now_s += off_s
        self.outages.append((self.now_s, off_s))

    def _commission(self):
        with tempfile.TemporaryDirectory() as folder:
            site, table = Path(folder, "site.toml"), Path(folder, "table.bin")
            site.write_text(files.to_toml(self.settings))
            table.write_bytes(waterworks.table())
            known = {*self.settings["inputs"], "flow"}
            water = {name: value for name, value in self.water().items() if name in known}
            return Bench(site, table if self.coagulant["follow"] == "model" else None, **water)

    def _fit_failing_flash(self):
        flash = self.bench.rig.board.files
        working = flash.open

        def open_unless_failed(name, mode="rb"):
            if self.flash_failed and mode != "rb":
                raise OSError(errno.EIO, "The flash has failed")
            return working(name, mode)

        flash.open = open_unless_failed

    def _shift_lasts_s(self):
        on_s, off_s = self.plant.shift
        phase_s = self.now_s % (on_s + off_s)
        return on_s - phase_s if phase_s < on_s else on_s + off_s - phase_s

    def _stretch(self, most_s):
        while self._agenda and self._agenda[0][0] <= self.now_s:
            heapq.heappop(self._agenda)[2]()
        water = self.water()
        self._show(water)
        waits = [most_s, STEP_S if water["flow"] else HOUR, self._shift_lasts_s()]
        waits += [self._agenda[0][0] - self.now_s] if self._agenda else []
        seconds = max(1, min(waits))
        soda_l = self.bench.litres.get("ph_correction", 0)
        litres = self.bench.run(seconds)
        self._account(water, seconds, litres, self.bench.litres.get("ph_correction", 0) - soda_l)

    def _show(self, water):
        shown = {name: self._read(name, water[name]) for name in water if self.measures(name)}
        shown |= {"run_permissive": water["flow"] > 0, TANK: self.tank_l > 0}
        shown["coagulant.pump_fault"] = True
        self.bench.rig.water.pop(SWITCH, None)  # which leaves it to follow the pump
        if "chemical_flow_pin" in self.coagulant and (self.siphons or not self.tank_l):
            shown[SWITCH] = self.siphons
        self.bench.set(**shown | {name: lie(shown[name]) for name, lie in self.lies.items()})

    def _read(self, name, value):
        spec = self.settings["flow"] if name == "flow" else self.settings["inputs"][name]
        reading = value * self._chance.lognormvariate(0, _NOISE.get(name, 0.03))
        return min(reading, _SATURATED * spec.get("at_20ma", math.inf))

    def _account(self, water, seconds, litres, soda_l):
        m3, needed_mg_l = water["flow"] * seconds / HOUR, self.needed_mg_l(water)
        given_l = min(litres * self.pump_gain, self.tank_l)
        self.tank_l -= given_l
        self.now_s += seconds
        pumped_mg_l, given_mg_l = (each / L_PER_G / m3 if m3 else 0.0 for each in (litres, given_l))
        calling, status = not self.bench.pins["call"], self.bench.status()
        stretch = Stretch(seconds, water, needed_mg_l, pumped_mg_l, given_mg_l, calling, status)
        if m3:
            self.running_s += seconds
            self.basin.passes(m3, given_mg_l / needed_mg_l)
            if self.pipe:
                self.pipe.passes(m3, given_mg_l, soda_l)
            self.latest = stretch
        for watch in self.watchers:
            watch(stretch)

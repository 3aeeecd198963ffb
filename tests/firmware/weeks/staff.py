"""The people of a plant, and the computers and the PLC through which they reach its board."""

import random
import struct
from contextlib import suppress

from flocdose.errors import InputError, LinkError
from flocdose.link.client import Client
from tests.firmware.test_modbus import exchange, write
from tests.firmware.weeks.plants import DAY, HOUR, MINUTE
from tests.firmware.weeks.rules import Judge
from tests.firmware.weeks.works import Works

DRIVE_S = 90 * MINUTE
_MODES = ("off", "auto", "hand", "shadow")


class Computer(Client):
    """A client whose clock is whatever it is given."""

    def __init__(self, works: Works, ahead_s=0):
        self._works, self._ahead_s = works, ahead_s
        super().__init__(None, "the bench")

    def request(self, verb, /, **arguments):
        if verb == "hello":
            arguments["time"] = self._works.unix_s + self._ahead_s
        return self._works.bench.request(verb, **arguments)


class Plc:
    """While it is connected, it writes all of its registers again and again."""

    def __init__(self, works: Works):
        self._works, self.registers, self.connected = works, {}, True
        self._scan()

    def write(self, name, value):
        self.registers[name] = value
        return write(self._works.bench.rig, name, value)

    def set_mode(self, mode):
        return self.write("mode", _MODES.index(mode))

    def read(self, address, floats):
        reply = exchange(self._works.bench.rig, struct.pack(">BHH", 4, address, 2 * floats))
        return struct.unpack(f">{floats}f", reply[2:])

    def _scan(self):
        for name, value in list(self.registers.items()) if self.connected else ():
            write(self._works.bench.rig, name, value)
        self._works.after(HOUR, self._scan)


class Staff:
    """One operator, who comes each working morning, some hours late at times, and when called."""

    def __init__(self, works: Works, judge: Judge, seed):
        self._works, self._judge, self._chance = works, judge, random.Random(f"{seed} staff")
        self.away = False  # calls are answered all the same
        self.mode_changes = 0
        self._tested_s, self._coming = 0, False
        works.watchers.append(self._listen)
        works.after(2 * HOUR, self._visit)

    def ask(self, verb, **arguments):
        """A change that is in effect but unsaved is done, as far as the water is concerned."""
        self._judge.person_acted()
        with suppress(*[LinkError] * self._works.flash_failed):
            return self._works.bench.request(verb, **arguments)

    def set_mode(self, mode, **arguments):
        self.mode_changes += mode != self._works.bench.status()["mode"]
        self.ask("mode", mode=mode, sure=True, **arguments)
        self._judge.mode = mode
        self._judge.entries.pop("hand", None)
        if mode == "hand":
            self._judge.entered("hand", arguments["dose_mg_l"])

    def jar_result(self):
        found = self._works.needed_mg_l() * self._chance.lognormvariate(0, 0.04)
        return round(min(found, self._works.coagulant["max_mg_l"]), 1)

    def jar_test(self):
        mg_l, self._tested_s = self.jar_result(), self._works.now_s
        self.ask("jar", dose_mg_l=mg_l, sure=True, readings=self.sample())
        self._judge.entered("jar", mg_l)

    def sample(self):
        """The bench meter's reading, where the board has none that it trusts."""
        status, water = self._works.bench.status(), self._works.water()
        untrusted = not water["flow"] or status["settling_s"]
        names = [name for name in ("turbidity", "ph") if untrusted or not status["readings"][name]]
        return {name: round(water[name], 2) for name in names}

    def enter_flow(self, m3_h):
        self._works.m3_h = m3_h
        self.ask("flow", m3_h=m3_h, typed=True, sure=True)
        self._judge.entered("flow", m3_h)

    def refill(self):
        if tank := self._works.coagulant.get("tank"):
            self._works.tank_l = tank["capacity_l"]
            self.ask("refill")

    def connect(self):
        """With a computer whose clock is right, which they confirm if the board doubts it."""
        computer = Computer(self._works)
        if computer.status().get("time_offered"):
            self.ask("time", time=self._works.unix_s)
        return computer

    def rounds(self):
        """What a morning's visit comes to."""
        works, notices = self._works, self._works.bench.status().get("notices", ())
        for name, spec in works.settings["inputs"].items():
            if spec["kind"] == "lab":
                self.ask("value", name=name, value=round(works.water()[name], 2), sure=True)
        if works.tank_l < 0.3 * works.coagulant.get("tank", {}).get("capacity_l", 0) or (
            works.plant.weekends or "coagulant.low_stock" in notices
        ):
            self.refill()
        if "jar_wanted" in notices or works.now_s - self._tested_s > 6.5 * DAY:
            with suppress(InputError):  # which `flash_fails` holds against the board
                self.jar_test()
        for name in notices:
            if name.endswith(".calibration_due"):  # which they do in the transmitter
                self.ask("ack", name=name)
        if "flow.overdue" in notices:
            self.enter_flow(works.m3_h)
        if self._chance.random() < 0.3:
            self.connect()

    def _visit(self):
        works = self._works
        day = works.now_s // DAY
        if not self.away and (day % 7 < 5 or works.plant.weekends):
            self.rounds()
        late_s = self._chance.choice([0, 0, 0, 3 * HOUR]) + self._chance.uniform(-1200, 1200)
        works.after((day + 1) * DAY + 2 * HOUR + late_s - works.now_s, self._visit)

    def _listen(self, stretch):
        if stretch.calling and not self._coming:
            self._coming = True
            self._works.after(DRIVE_S, self._arrive)

    def _arrive(self):
        self._coming = False
        self.acknowledge()

    def acknowledge(self):
        self._judge.answered()
        with suppress(*[LinkError] * self._works.flash_failed):
            self._works.bench.request("ack")

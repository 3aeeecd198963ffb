"""A made-up plant for the firmware's tests, seen from its pins."""

import copy
import functools
import json
from operator import itemgetter

import numpy as np

from flocdose.bench.rig import Rig
from flocdose.compiler import compile_models
from flocdose.link.updating import update
from flocdose.model.sugeno import ANY, Input, Model, Output, Rules
from flocdose.site import files

PUMP, FLOCCULANT, PH_PUMP, HEALTHY, HEARTBEAT, CALL = 16, 18, 20, 15, 14, 9
DELAY_S, SETTLE_S, HOLD_S, ANSWER_S, RAMP_S = 30, 120, 3600, 1800, 300
FALLBACK, LEAST, MOST = 25, 5, 60
CAPACITY_L_H = 12.0
L_PER_G = 1 / (1000 * 1.33 * 0.485)


def _transmitter(channel, top):
    return {"kind": "current", "channel": channel, "at_4ma": 0, "at_20ma": top}


SITE = {
    "site": {"board": "pico"},
    "flow": {"kind": "current", "channel": "ads0", "unit": "m3/h", "nominal": 80, "at_20ma": 400},
    "contacts": {"run_permissive_pin": 13, "healthy_pin": HEALTHY, "heartbeat_pin": HEARTBEAT}
    | {"call_pin": CALL},
    "ads1115": {"sda_pin": 0, "scl_pin": 1},
    "inputs": {"turbidity": _transmitter("ads1", 1000), "ph": _transmitter("ads2", 14)},
    "pumps": {
        "coagulant": {
            "follow": "model",
            "min_mg_l": LEAST,
            "max_mg_l": MOST,
            "fallback_mg_l": FALLBACK,
            "basis": "dry",
            "specific_gravity": 1.33,
            "strength_percent": 48.5,
            "drive": "pwm",
            "pump_pin": PUMP,
            "pwm_hz": 1000,
            "curve": [[0.005, 1], [0.5, 100], [1, 200]],
            "tank_empty_pin": 12,
            "pump_fault_pin": 11,
            "chemical_flow_pin": 10,
        }
    },
}

_SMALL_PUMP = {
    "min_mg_l": 0,
    "basis": "dry",
    "specific_gravity": 1.0,
    "drive": "pwm",
    "pwm_hz": 1000,
    "curve": [[0.005, 1], [1, 200]],
}
WITH_FLOCCULANT = {
    "pumps.flocculant": _SMALL_PUMP
    | {"follow": "ratio", "ratio": 0.01, "max_mg_l": 1, "strength_percent": 0.5}
    | {"pump_pin": FLOCCULANT}
}
WITH_CAUSTIC = {
    "inputs.dosed_ph": _transmitter("ads3", 14),
    "limits.dosed_ph": {"high": 8.0},
    "pumps.ph_correction": _SMALL_PUMP
    | {"follow": "fixed", "dose_mg_l": 6, "max_mg_l": 20, "strength_percent": 25}
    | {"pump_pin": PH_PUMP, "chemical": "caustic"},
}


def site(changes=None):
    """The plant's settings, with dotted paths changed, or removed by None."""
    given = copy.deepcopy(SITE)
    for path, value in (changes or {}).items():
        *titles, key = path.split(".")
        section = functools.reduce(lambda at, title: at.setdefault(title, {}), titles, given)
        section[key] = copy.deepcopy(value)
        if value is None:
            del section[key]
    return files.checked(given, "the test site")


def law(turbidity=40.0, ph=7.0):
    """What `table()` gives inside its trained range of 2 to 300 NTU and pH 6 to 9."""
    return 0.1 * turbidity + 2 * ph


def plane(slopes, constant, inputs, output):
    rules = Rules(
        ((),) * len(inputs),
        np.full((1, len(inputs)), ANY),
        np.array([[*slopes, constant]], float),
        np.ones(1),
    )
    return Model(tuple(inputs), output, rules)


TURBIDITY, PH = Input("turbidity", "NTU", 2, 300), Input("ph", "pH", 6, 9)


def model(plus=0.0, basis="dry", unit="mg/L", second=PH):
    return plane((0.1, 2), plus, (TURBIDITY, second), Output("dose", unit, 10, 50, basis, 0))


@functools.cache
def table(**options):
    return compile_models([model(**options)]).data


class Plant(Rig):
    """A rig with a client, which measures doses from the pump's pin."""

    def __init__(self, changes=None, data=None, mode="auto", folder=None, **water):
        super().__init__(folder)
        self.set({"flow": 50.0} | water)
        self.client = self.connect()
        update(self.client, site(changes), table() if data is None else data)
        self.ask("mode", mode=mode, sure=True)
        self.settle()

    def ask(self, verb, **arguments):
        return self.client.request(verb, **arguments)

    def status(self):
        return self.client.status()

    def restart(self, by_watchdog=False, reconnect=True):
        self.reboot(by_watchdog)
        if reconnect:
            self.client = self.connect()

    def after(self, seconds, **water):
        self.set(water)
        self.run(seconds)
        return self

    def contact(self, name, closed, seconds):
        self.set({f"coagulant.{name}": closed})
        self.run(seconds)

    @property
    def duty(self):
        return self.board.pins[PUMP]

    @property
    def healthy(self):
        return bool(self.board.pins[HEALTHY])

    @property
    def calling(self):
        return not self.board.pins[CALL]

    @property
    def alarms(self):
        return {alarm.name for alarm in self.controller.alarms.raised()}

    def fed(self, m3_h=None):
        """The mg/L that the pump's pin puts into that flow, or else the true one."""
        return self.duty * CAPACITY_L_H / L_PER_G / (m3_h or self.water["flow"])

    def log(self, name):
        """Every row of a log, as a dict."""
        self.station.journal.flush()
        rows, folder = [], self.board.files
        for file in folder.names(name + "-"):
            for line in map(json.loads, filter(None, folder.read(file).splitlines())):
                if isinstance(line, dict):
                    columns = line["columns"]
                else:
                    rows.append(dict(zip(columns, line, strict=True)))
        return rows

    def events(self):
        rows = sorted(self.log("changes") + self.log("events"), key=itemgetter("boot", "uptime_s"))
        return [(row["event"], row["detail"]) for row in rows]

    def damage(self, name):
        with self.board.files.open(name, "r+b") as file:
            file.seek(40)
            byte = file.read(1)[0]
            file.seek(40)
            file.write(bytes([byte ^ 1]))

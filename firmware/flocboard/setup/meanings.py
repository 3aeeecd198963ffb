"""What the stored numbers mean, so that none outlives its meaning.

A dose is on a basis, a value is in a unit, and a calibration is of certain hardware. The state
keeps those beside the numbers. Whatever new settings or a new model give another meaning lapses.
"""

from binascii import crc32

from flocboard.drivers.devices import pumps
from flocboard.quantities import COAGULANT, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.model.table import Table

_HARDWARE = (
    "kind channel shunt_ohm at_4ma at_20ma low_v high_v at_low_v at_high_v divider compensate "
    "drive pwm_hz strokes_per_minute pulse_ms duty_4ma duty_20ma curve"
)


def _spelt(value: object) -> str:
    """The same on every chip, whatever the width of its floats."""
    if isinstance(value, list):
        return " ".join(_spelt(each) for each in value)
    return f"{float(value):.5g}" if isinstance(value, (int, float)) else str(value)


def hardware_of(spec: dict) -> str:
    return f"{crc32(_spelt([spec.get(key) for key in _HARDWARE.split()]).encode()):08x}"


def dose_basis(settings: dict, table: "Table") -> str | None:
    spec = settings["pumps"][COAGULANT]
    stated = [output.basis for output in table.outputs if output.name == spec.get("output")]
    return spec.get("basis") or (stated[0] if stated else None)


def meanings_of(settings: dict, table: "Table") -> dict:
    inputs = settings["inputs"]
    specs = list(inputs.items()) + [(name, spec) for name, _, spec in pumps(settings)]
    units = {name: unit_of(name, spec) for name, spec in inputs.items()}
    units["flow"] = settings["flow"]["kind"]
    return {
        "dose": [settings["pumps"][COAGULANT].get("output"), dose_basis(settings, table)],
        "units": units,
        "hardware": {name: hardware_of(spec) for name, spec in specs},
    }


def surviving(state: dict, new: dict) -> dict:
    """The changes to the state that the new meanings call for."""
    old = state["meanings"] or new

    def holds(part: str, name: str) -> bool:
        return name in new[part] and old[part].get(name) == new[part][name]

    def only(part: str, things: dict) -> dict:
        return {name: things[name] for name in things if holds(part, name)}

    jars = []
    for jar in state["jars"] if old["dose"] == new["dose"] else ():
        jars.append(dict(jar))
        jars[-1]["readings"] = only("units", jar["readings"])
    return {
        "meanings": new,
        "calibrations": only("hardware", state["calibrations"]),
        "entered": only("units", state["entered"]),
        "jars": jars,
        "blind_mg_l": state["blind_mg_l"] if old["dose"] == new["dose"] else None,
    }

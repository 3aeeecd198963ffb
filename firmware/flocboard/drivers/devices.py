"""Which device each signal comes from and each output goes to, as the settings say.

A device is known by a key such as ("pwm", pin, hz), and `Board.open` makes it. New settings close
and open only the devices that differ, so the others never glitch.
"""

from flocboard.compat import const
from flocboard.control.pump import pumps
from flocboard.control.signals import parse_channel
from flocboard.drivers.drives import CurrentDrive, PwmDrive, StrokeDrive
from flocboard.quantities import PERMISSIVE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from flocboard.drivers.wiring import Wiring

_ADS_ADDRESS = const(0x48)  # ADDR to ground. A second chip, for ads4 to ads7, has it to the supply
_DRIVES: dict = {"pwm": PwmDrive, "current": CurrentDrive, "strokes": StrokeDrive}


def sources(settings: "Mapping[str, Any]") -> dict[str, tuple[tuple, int]]:
    """For each signal, its device's key and its channel on that device."""
    found: dict = {}
    for name, spec in list(settings["inputs"].items()) + [("flow", settings["flow"])]:
        channel = parse_channel(spec.get("channel"))
        if channel and channel[0] == "ads":
            bus = settings["ads1115"]
            address = _ADS_ADDRESS + channel[1] // 4
            found[name] = (("ads1115", bus["sda_pin"], bus["scl_pin"], address), channel[1] % 4)
        elif channel:
            found[name] = (("adc", channel[1]), 0)
        elif "onewire_pin" in spec:
            found[name] = (("ds18b20", spec["onewire_pin"]), 0)
        elif "pulse_pin" in spec:
            found[name] = (("pulses", spec["pulse_pin"], spec["debounce_ms"]), 0)
    contacts = {PERMISSIVE: settings["contacts"].get("run_permissive_pin")}
    for name, spec in settings["pumps"].items():
        for contact in ("tank_empty", "chemical_flow"):
            contacts[f"{name}.{contact}"] = spec.get(contact + "_pin")
    for _, fault, spec in pumps(settings):
        contacts[fault] = spec.get("pump_fault_pin")
    for name, pin in contacts.items():
        if pin is not None:
            found[name] = (("contact", pin), 0)
    return found


def outputs(settings: "Mapping[str, Any]") -> dict[str, tuple]:
    """The key of each pump's and each relay's output."""
    found = {
        name: ("output", spec["pump_pin"])
        if spec["drive"] == "strokes"
        else ("pwm", spec["pump_pin"], spec["pwm_hz"])
        for name, _, spec in pumps(settings)
    }
    for name in ("healthy", "call", "heartbeat"):
        if name + "_pin" in settings["contacts"]:
            found[name] = ("output", settings["contacts"][name + "_pin"])
    return found


def output_pins(settings: "Mapping[str, Any]") -> list[int]:
    """The pins that a boot must drive low before anything else."""
    pins = [key[1] for key in outputs(settings).values()]
    direction = settings["modbus"].get("direction_pin")
    return sorted(pins if direction is None else pins + [direction])


def _uart(modbus: dict) -> tuple:
    pins = (modbus["tx_pin"], modbus["rx_pin"], modbus.get("direction_pin"))
    return ("uart",) + pins + (modbus["baud"], modbus["parity"])


def connect(wiring: "Wiring", settings: "Mapping[str, Any]") -> None:
    inputs, outs = sources(settings), outputs(settings)
    uart = _uart(settings["modbus"]) if settings["modbus"]["enabled"] else None
    wanted = [key for key, _ in inputs.values()] + list(outs.values()) + [uart]
    devices = wiring.devices
    for key in list(devices):
        if key not in wanted:
            wiring.drives.pop(key, None)
            devices.pop(key).close()
    for key in wanted:
        if key and key not in devices:
            devices[key] = wiring.board.open(key)

    wiring.uart = devices.get(uart)
    wiring.readers = [(name, devices[key].read, at) for name, (key, at) in inputs.items()]
    wiring.samplers = [devices[key] for key in devices if key[0] in ("adc", "ads1115", "ds18b20")]
    wiring.healthy = devices[outs["healthy"]]
    wiring.call = devices.get(outs.get("call"))
    wiring.heartbeat = devices.get(outs.get("heartbeat"))
    before, wiring.drives, wiring.drive_of = wiring.drives, {}, {}
    for name, _, spec in pumps(settings):
        key, kind = outs[name], _DRIVES[spec["drive"]]
        drive = before[key] if isinstance(before.get(key), kind) else kind(devices[key])
        wiring.drives[key] = wiring.drive_of[name] = drive

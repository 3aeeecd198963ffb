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
_USUAL_PORT = {"uart": 1, "transmit_level": 1}  # for stored settings that do not say
_DRIVES: dict = {"pwm": PwmDrive, "current": CurrentDrive, "strokes": StrokeDrive}


def sources(settings: "Mapping[str, Any]") -> dict[str, tuple[tuple, int]]:
    """For each signal, its device's key and its channel on that device."""
    found: dict = {}
    circuit = settings.get("derived", {}).get("contacts")  # unless they are contacts to ground
    sense = (circuit["closed_level"], circuit["pull_up"]) if circuit else ()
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
            found[name] = (("pulses", spec["pulse_pin"], spec["debounce_ms"]) + sense, 0)
    contacts = {PERMISSIVE: settings["contacts"].get("run_permissive_pin")}
    for name, spec in settings["pumps"].items():
        for contact in ("tank_empty", "chemical_flow"):
            contacts[f"{name}.{contact}"] = spec.get(contact + "_pin")
    for _, fault, spec in pumps(settings):
        contacts[fault] = spec.get("pump_fault_pin")
    for name, pin in contacts.items():
        if pin is not None:
            found[name] = (("contact", pin) + sense, 0)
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
    for _, _, _, _, direction, transmit_level, _, _, _ in _ports(settings).values():
        if direction is not None and transmit_level:  # or else low would seize the bus
            pins.append(direction)
    return sorted(pins)


def _ports(settings: "Mapping[str, Any]") -> dict[str, tuple]:
    """The key of each RS-485 port that is in use, by its section."""
    derived, server, lines = settings.get("derived", {}), settings["modbus"], {}
    if server["enabled"]:
        stop_bits = 2 if server["parity"] == "none" else 1
        lines["modbus"] = ("uart", server["baud"], server["parity"], stop_bits)
    if "probe_bus" in settings:
        plan = derived["probe_bus"]
        lines["probe_bus"] = ("probe_uart", plan["baud"], plan["parity"], plan["stop_bits"])
    keys = {}
    for title, line in lines.items():
        pins, port = settings[title], derived.get("rs485", {}).get(title, _USUAL_PORT)
        wires = (port["uart"], pins["tx_pin"], pins["rx_pin"], pins.get("direction_pin"))
        keys[title] = line[:1] + wires + (port["transmit_level"],) + line[1:]
    return keys


def connect(wiring: "Wiring", settings: "Mapping[str, Any]") -> None:
    inputs, outs = sources(settings), outputs(settings)
    ports = _ports(settings)
    wanted = [key for key, _ in inputs.values()] + list(outs.values()) + list(ports.values())
    devices = wiring.devices
    for key in list(devices):
        if key not in wanted:
            wiring.release(key)
    for key in wanted:
        if key not in devices:
            devices[key] = wiring.board.open(key)

    wiring.uart = devices.get(ports.get("modbus"))
    wiring.probe_uart = devices.get(ports.get("probe_bus"))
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

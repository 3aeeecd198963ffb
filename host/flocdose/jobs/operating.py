"""An operator's daily jobs. Numbers may be given as they were typed, in the site's units."""

from flocboard.contract.settings import Settings
from flocboard.control.flow import MOST_NOMINALS, nominal_m3_h
from flocboard.control.signals import plausible_range
from flocboard.quantities import COAGULANT, DOSE_UNIT, HAND
from flocdose.errors import InputError
from flocdose.jobs.confirming import Confirm, ask, unconfirmed
from flocdose.link.client import Client, computer_time
from flocdose.link.updating import require_settings
from flocdose.message import Message, joined
from flocdose.names import named
from flocdose.typed import Typed, within
from flocdose.units import Units
from flocdose.wording import either
from flocdose.words.describing import unit_of


def set_mode(
    client: Client,
    mode: str,
    dose: Typed | None = None,
    minutes: Typed | None = None,
    confirm: Confirm = unconfirmed,
) -> None:
    """Hand without a dose keeps the present one, and without a time lasts the board's usual."""
    given = {}
    if mode == HAND:
        settings = require_settings(client)
        if dose is not None:
            given["dose_mg_l"] = read_dose(settings, dose)
        if minutes is not None:
            longest = settings["timing"]["hand_max_s"] / 60
            minutes = within(minutes, 0, longest, Message("The time in Hand"), "min", "minutes")
            if minutes < 1 / 60:
                raise InputError("The time in Hand must be more than 0 minutes.", "minutes")
            given["seconds"] = round(60 * minutes)
    elif (dose, minutes) != (None, None):
        raise InputError("A dose and a time are for Hand.", "minutes" if dose is None else "dose")
    ask(client, confirm, "mode", mode=mode, **given)


def acknowledge(client: Client, alarm: str | None = None) -> list[str]:
    """One alarm, or all. Returns those that this has cleared."""
    before = client.status()["alarms"]
    ask(client, unconfirmed, "ack", "alarm", name=alarm and alarm.strip().lower())
    remaining = client.status()["alarms"]
    return [name for name in before if name not in remaining]


def enter_value(client: Client, name: str, value: Typed, confirm: Confirm = unconfirmed) -> float:
    """A lab value. Returns it in its standard unit."""
    value = read_reading(require_settings(client), name, value, "value")
    ask(client, confirm, "value", "value", name=name, value=value)
    return value


def enter_flow(client: Client, flow: Typed, confirm: Confirm = unconfirmed) -> float:
    """The flow of a site that has no meter. Returns it in m3/h."""
    settings = require_settings(client)
    spec = settings["flow"]
    most_m3_h = MOST_NOMINALS * nominal_m3_h(spec)
    m3_h = Units.of(settings).read_within(flow, "m3/h", 0, most_m3_h, Message("The flow"), "flow")
    ask(client, confirm, "flow", "flow", m3_h=m3_h, typed=True)
    return m3_h


def refill(client: Client, pump: str | None = None, amount: Typed | None = None) -> str:
    """`amount` is what the tank now holds: by default it is full. Returns the pump's name."""
    settings = require_settings(client)
    tanks = {name: spec["tank"] for name, spec in settings["pumps"].items() if "tank" in spec}
    if not tanks:
        raise InputError("This site keeps no count of its stock: it has no [pumps.NAME.tank].")
    name = pump.strip().lower() if pump else next(iter(tanks)) if len(tanks) == 1 else ""
    if name not in tanks:
        raise InputError(Message("Say which tank was filled: {0}.", either(sorted(tanks))), "pump")
    given = {}
    if amount is not None:
        what, full_l = Message("What the tank now holds"), tanks[name]["capacity_l"]
        given["litres"] = Units.of(settings).read_within(amount, "L", 0, full_l, what, "amount")
    ask(client, unconfirmed, "refill", "amount", pump=name, **given)
    return name


def set_clock(client: Client) -> None:
    """Set the board's clock to this computer's, even where it did not believe that time."""
    if (now_s := computer_time()) is None:
        raise InputError("This computer's clock cannot be right. Set it first.")
    client.change("time", time=now_s)
    client.clock_ahead_s = 0


def read_dose(settings: Settings, typed: Typed) -> float:
    pump = settings["pumps"][COAGULANT]
    return within(typed, pump["min_mg_l"], pump["max_mg_l"], Message("The dose"), DOSE_UNIT, "dose")


def read_reading(settings: Settings, name: str, typed: Typed, field: str) -> float:
    if name not in (inputs := settings["inputs"]):
        raise InputError(
            Message("There is no {0} here. Choose from {1}.", name, joined(inputs, ", ")), field
        )
    low, high = plausible_range(name, inputs[name])
    value = Units.of(settings).read_within(typed, unit_of(name), low, high, named(name), field)
    return round(value, 6)

"""What a person entered stands until a person replaces it: a flow, a lab value, Hand or a refill.

Nothing here removes an entry because of its age, a reboot or a clock. An old entry is only
*overdue*: it stays in use, and whoever uses it raises an alarm. Jar tests carry the same stamp.
"""

from flocboard.compat import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from flocboard.clock import Clock
    from flocboard.contract.state import Entry, Stamp

HAND_DOSE = "hand.dose"  # no input can have a dot in its name
STOCK = ".stock"  # after a chemical's name
_UNCERTAIN_S = const(600)  # in the board's own count, after many power cuts


def stamp(clock: "Clock", ago_s: int = 0) -> "Stamp":
    unix_s = clock.unix_s()
    return {"at_s": clock.lived_s - ago_s, "unix_s": unix_s and unix_s - ago_s}


def age_s(stamped: "Stamp", clock: "Clock") -> int:
    """The time that the board has run since, and its outages too if the time of day is known.

    It is worked out afresh each time, so correcting the clock corrects it.
    """
    lived_s, now_s, then_s = clock.lived_s - stamped["at_s"], clock.unix_s(), stamped["unix_s"]
    if now_s and then_s and now_s - then_s > lived_s + _UNCERTAIN_S:
        return now_s - then_s
    return lived_s


def date_again(stamps: "Iterable[Stamp]", clock: "Clock") -> None:
    """The clock has been set. What was entered since the boot has an exact age, and so a date."""
    unix_s = clock.unix_s() or 0
    for stamped in stamps:
        lived_s = clock.lived_s - stamped["at_s"]
        if lived_s <= clock.s:
            stamped["unix_s"] = unix_s - lived_s


def after_restore(entered: "dict[str, Entry]") -> None:
    """A backup may be of any age. Its tanks have emptied since, and its Hand is long over."""
    for name in list(entered):
        if name == HAND_DOSE or name.endswith(STOCK):
            del entered[name]
        else:
            entered[name]["restored"] = True


class Entries:
    def __init__(self, entered: "dict[str, Entry]", clock: "Clock") -> None:
        """`entered` is a part of the state, and is changed in place."""
        self._entered, self._clock = entered, clock
        self.get = entered.get

    def enter(self, name: str, value: float, origin: str = "") -> "Entry":
        clock = self._clock
        entry: Entry = {"value": value, "at_s": clock.lived_s, "unix_s": clock.unix_s()}
        entry["origin"] = origin
        self._entered[name] = entry
        return entry

    def remove(self, name: str) -> None:
        self._entered.pop(name, None)

    def is_overdue(self, entry: "Stamp", after_s: int) -> bool:
        clock = self._clock
        return "restored" in entry or clock.has_come(clock.s + after_s - age_s(entry, clock))

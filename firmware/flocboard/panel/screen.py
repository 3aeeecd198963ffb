"""What the panel shows while no menu is open, in the site's language and units."""

from flocboard.compat import const
from flocboard.contract.alarms import worst_first
from flocboard.drivers.buttons import BACK, DOWN, UP
from flocboard.drivers.hd44780 import COLUMNS
from flocboard.panel.words import Words
from flocboard.quantities import AUTO, COAGULANT, DOSE_UNIT, OFF, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.drivers.buttons import Buttons
    from flocboard.station.station import Station

_TURN_S = const(2)


def line(left: str, right: str) -> str:
    """The left gives way if both do not fit."""
    room = max(COLUMNS - len(right) - 1, 0)
    return (left + " " * room)[:room] + " " + right


class Screen:
    def __init__(self, station: "Station", buttons: "Buttons") -> None:
        self._controller, self._buttons = station.configured(), buttons
        settings = self._controller.settings
        self.words = Words(settings["site"]["language"])
        self._site = settings["derived"]["panel"]
        self._name = ("SIM " if station.board.simulated else "") + self._site["name"]

    def unit(self, unit: str) -> tuple[str, float, float]:
        """How the site shows a standard unit: its label, and its size and zero in that unit."""
        return self._site["units"].get(unit) or ("" if unit == "pH" else unit, 1, 0)

    def amount(self, value: float | None, unit: str) -> str:
        label, size, zero = self.unit(unit)
        text = "--"
        if value is not None:
            value = (value - zero) / size
            decimals = (abs(value) < 99.95) + (abs(value) < 9.995) + (0 < abs(value) < 0.9995)
            text = ("{:." + str(decimals) + "f}").format(value)
        return (text + " " + label).rstrip()

    def readings(self) -> list[tuple]:
        """Each as (name, value, standard unit). The flow, the probes and the other doses."""
        controller = self._controller
        return [
            (item.name, item.value if item.ok else None, unit_of(item.name, item.spec))
            for item in [controller.flow] + controller.probes
        ] + [
            (name, chemical.dose_mg_l, DOSE_UNIT)
            for name, chemical in controller.chemicals.items()
            if name != COAGULANT
        ]

    def reading(self, name: str, value: float | None, unit: str) -> str:
        return line(self.words.name(name), self.amount(value, unit))

    def how_to_agree(self) -> str:
        say, buttons = self.words.say, self._buttons.for_yes()
        if buttons == [UP, BACK]:
            return say("Yes: hold Up+Back")
        return say("Yes: hold Down+Back") if buttons == [DOWN, BACK] else say("Yes: hold Up+Down")

    def alarms(self) -> list[str]:
        """The worst first, with those whose cause has gone but that still call."""
        alarms = self._controller.alarms
        names = alarms.calling + [alarm.name for alarm in alarms.raised()]
        return worst_first(names, alarms.opening(), alarms.calling)

    def alarm(self, name: str) -> tuple[str, str]:
        """Its title, and the input or the pump that it is about where the title does not say."""
        sides = [limit.side for limit in self._controller.supervisor.limits if limit.alarm == name]
        return self.words.alarm(name, *sides)

    def home(self) -> list[str]:
        controller = self._controller
        turn, readings = controller.clock.s // _TURN_S, self.readings()
        dose = self.words.say("Dose") + " " + self.amount(controller.coagulant.dose_mg_l, DOSE_UNIT)
        mark = "!!!" if controller.calling else "!" if controller.alarms.notices() else ""
        return [
            line(self._name, self._mode()),
            line(dose, mark),
            self.reading(*readings[turn % len(readings)]),
            self._worst_alarm(turn),
        ]

    def _mode(self) -> str:
        say, mode, left_s = self.words.say, self._controller.mode, self._controller.hand_left_s()
        if left_s is not None:
            return say("HAND") + f" {(left_s + 59) // 60}m"
        return say("AUTO") if mode == AUTO else say("OFF") if mode == OFF else say("SHADOW")

    def _worst_alarm(self, turn: int) -> str:
        """One that is too long for the line takes turns with its subject."""
        alarms = self.alarms()
        if not alarms:
            return self.words.say("No alarms")
        title, subject = self.alarm(alarms[0])
        if not subject:
            return title
        both = subject + ": " + title
        return both if len(both) <= COLUMNS else subject + ":" if turn % 3 == 0 else title

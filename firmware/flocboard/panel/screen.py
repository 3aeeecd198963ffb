"""What the panel shows while no menu is open, in the site's language and units."""

from flocboard.compat import const
from flocboard.control.alarms import CHECK, FAILURE, MAINTENANCE, OUT_OF_SPEC, STATUS
from flocboard.drivers.hd44780 import COLUMNS
from flocboard.panel.words import Words
from flocboard.quantities import AUTO, COAGULANT, DOSE_UNIT, OFF, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App

_CLASSES = (FAILURE, OUT_OF_SPEC, CHECK, MAINTENANCE, STATUS)  # the worst first
_TURN_S = const(2)


def line(left: str, right: str) -> str:
    """The left gives way if both do not fit."""
    room = max(COLUMNS - len(right) - 1, 0)
    return (left + " " * room)[:room] + " " + right


class Screen:
    def __init__(self, app: "App") -> None:
        self._app, self._controller = app, app.configured()
        settings = self._controller.settings
        self.words = Words(app.board, settings["site"]["language"])
        self._site = settings["derived"]["panel"]
        self._name = ("SIM " if app.board.simulated else "") + self._site["name"]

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

    def alarms(self) -> list[str]:
        """The worst first, with those whose cause has gone but that still call."""
        alarms = self._controller.alarms
        opening, calling = alarms.opening(), alarms.calling
        classes = dict.fromkeys(calling, len(_CLASSES))
        for alarm in alarms.raised():
            classes[alarm.name] = _CLASSES.index(alarm.kind[1])
        return sorted(classes, key=lambda n: (n not in opening, n not in calling, classes[n], n))

    def home(self) -> list[str]:
        controller, turn = self._controller, self._app.clock.s // _TURN_S
        readings = self.readings()
        dose = self.words.say("Dose") + " " + self.amount(controller.coagulant.dose_mg_l, DOSE_UNIT)
        return [
            line(self._name, self._mode()),
            line(dose, "!!!") if controller.calling else dose,
            self.reading(*readings[turn % len(readings)]),
            self._worst_alarm(turn),
        ]

    def _mode(self) -> str:
        say, controller = self.words.say, self._controller
        if controller.hand:
            return say("HAND") + f" {(controller.hand[1] - self._app.clock.s + 59) // 60}m"
        mode = controller.mode
        return say("AUTO") if mode == AUTO else say("OFF") if mode == OFF else say("SHADOW")

    def _worst_alarm(self, turn: int) -> str:
        alarms = self.alarms()
        if not alarms:
            return self.words.say("No alarms")
        title, subject = self.words.alarm(alarms[0])
        if not subject:
            return title
        both = subject + ": " + title
        return both if len(both) <= COLUMNS else subject + ":" if turn % 3 == 0 else title

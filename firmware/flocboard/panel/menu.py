"""The panel's menu. Each job asks for what it needs, then makes the request that USB would."""

from flocboard.compat import const
from flocboard.contract.alarms import STATUS
from flocboard.control.flow import ENTERED_KINDS, MOST_NOMINALS
from flocboard.control.recent import LONGEST_S
from flocboard.control.signals import plausible_range
from flocboard.drivers.buttons import ENTER
from flocboard.drivers.hd44780 import ROWS
from flocboard.errors import NeedsConfirming, Refused
from flocboard.panel import dialogs as ask
from flocboard.panel.screen import line
from flocboard.quantities import AUTO, DOSE_UNIT, HAND, OFF, unit_of
from flocboard.requests.operations import HAND_S
from flocboard.requests.request import Request
from flocboard.requests.verbs import function_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from flocboard.panel.code import Code
    from flocboard.panel.dialogs import Dialog
    from flocboard.panel.screen import Screen
    from flocboard.station.station import Station

_MOST_TYPED = const(99999)  # for an input with no plausible range
_DONE_S = const(2)


class Menu:
    def __init__(self, station: "Station", screen: "Screen", code: "Code") -> None:
        self._station, self._controller = station, station.configured()
        self._screen, self._words, self._code = screen, screen.words, code
        self._settings = self._controller.settings
        self._unlocked = "code" not in self._settings["panel"]
        self._seen = 0  # the revision at which the present job was begun

    def _jobs(self) -> list[tuple]:
        """Those that the site has, each as (label, dialog, whether the code guards it)."""
        say, controller = self._words.say, self._controller
        jobs: list[tuple] = [
            (say("Alarms"), self._alarms, False),
            (say("Readings"), self._readings, False),
            (say("Mode: Off"), self._off, False),
            (say("Mode: Auto"), self._auto, True),
            (say("Mode: Hand"), self._hand, True),
        ]
        if controller.coagulant.spec["follow"] != "fixed":
            jobs.append((say("Jar test"), self._jar, True))
        if self._labs():
            jobs.append((say("Lab value"), self._lab_value, True))
        if controller.flow.spec["kind"] in ENTERED_KINDS:
            jobs.append((say("Plant flow"), self._flow, True))
        if self._station.store.jars:
            jobs.append((say("Mend a jar test"), self._mend_jar, True))
        if self._stock():
            jobs.append((say("Tank refill"), self._refill, True))
        return jobs

    def run(self) -> "Dialog":
        """Until a job has been done or refused, or Back is pressed at the top."""
        jobs, at = self._jobs(), 0
        while True:
            try:
                at = yield from ask.choose([], [job[0] for job in jobs], at)
            except ask.Cancelled:
                return
            try:
                yield from self._do(*jobs[at])
                return
            except ask.Cancelled:
                pass

    def _do(self, label: str, job: "Callable[[], Dialog]", guarded: bool) -> "Dialog":
        say, seconds = self._words.say, None
        if guarded and not self._unlocked:
            yield from self._code.unlock(self._settings["panel"]["code"], self._words)
            self._unlocked = True
        self._seen = self._station.state["revision"]
        try:
            yield from job()
            outcome, seconds = [say("Done.")], _DONE_S
        except Refused as error:
            done = error.code == "in_effect_unsaved"
            effect = say("Done, but not saved") if done else say("Nothing has changed")
            outcome = [self._words.refusal(error.code), effect]
        yield from ask.notice([label] + outcome, seconds)

    def _call(self, verb: str, arguments: dict, sure: bool = False) -> "Any":
        request = Request(self._station, "panel", sure, self._seen)
        return function_of(self._station, verb)(request, **arguments)

    def _change(self, summary: list[str], verb: str, **arguments: "Any") -> "Dialog":
        yield from ask.agree(self._screen, summary)
        try:
            self._call(verb, arguments)
            return
        except NeedsConfirming as error:
            warning = self._warning(error)
        yield from ask.agree(self._screen, warning)
        self._call(verb, arguments, sure=True)

    def _warning(self, error: NeedsConfirming) -> list[str]:
        say, amount = self._words.say, self._screen.amount
        if error.code != "large_change":
            return [say("Are you sure?")]
        values: Any = error.values
        before, after, unit = values["before"], values["after"], values["unit"]
        return [
            say("More than doubles:") if after > before else say("More than halves:"),
            line(say("from"), amount(before, unit)),
            line(say("to"), amount(after, unit)),
        ]

    def _alarms(self) -> "Dialog":
        """One to a screen, from the worst that is calling, until none is."""
        say, alarms, name = self._words.say, self._controller.alarms, ""
        while names := self._screen.alarms():
            if name not in names:
                name = ([each for each in names if each in alarms.calling] + names)[0]
            at = names.index(name)
            title, subject = self._screen.alarm(name)
            heading = line(self._state_of(name), f"{at + 1}/{len(names)}")
            button = yield [heading, title, subject, say("Enter: acknowledge")]
            if button == ENTER:
                yield from self._change([say("Acknowledge?"), title, subject], "ack", name=name)
                if not alarms.calling:
                    return
            name = "" if button == ENTER else names[ask.moved(button, at, len(names))]
        yield from ask.notice([say("No alarms")])
        raise ask.Cancelled

    def _state_of(self, name: str) -> str:
        say, alarms = self._words.say, self._controller.alarms
        alarm = alarms.get(name)
        if not (alarm and alarm.raised):
            return say("Now over")
        if alarm.kind.urgency == STATUS:
            return say("Status")
        if name in alarms.notices():
            return say("Notice")
        return say("Answered") if alarm.acknowledged else say("Not answered")

    def _readings(self) -> "Dialog":
        screen, say, page, button = self._screen, self._words.say, 0, None
        while button != ENTER:
            lines = [screen.reading(*each) for each in screen.readings()]
            feed_l_h = self._controller.coagulant.pump.feed_l_h
            lines.append(line(say("Pump feed"), screen.amount(feed_l_h, "L/h")))
            for name, stock in self._stock().items():
                lines.append(screen.reading(name, stock["litres"], "L"))
                lines.append(line(" " + say("days left"), screen.amount(stock["days_left"], "")))
            page = ask.moved(button, page, (len(lines) + ROWS - 1) // ROWS)
            button = yield lines[page * ROWS : (page + 1) * ROWS]
        raise ask.Cancelled

    def _off(self) -> "Dialog":
        say = self._words.say
        return self._change([say("Switch to Off?"), say("The pumps will stop.")], "mode", mode=OFF)

    def _auto(self) -> "Dialog":
        return self._change([self._words.say("Switch to Auto?")], "mode", mode=AUTO)

    def _hand(self) -> "Dialog":
        say, longest = self._words.say, self._settings["timing"]["hand_max_s"] // 60
        mg_l = yield from self._dose(say("Dose in Hand"))
        minutes = yield from self._minutes(say("For how long?"), HAND_S // 60, 1, longest)
        lasting = line(say("Lasting"), f"{minutes} min")
        summary = [say("Switch to Hand?"), self._dose_line(mg_l), lasting]
        yield from self._change(summary, "mode", mode=HAND, dose_mg_l=mg_l, seconds=60 * minutes)

    def _jar(self) -> "Dialog":
        say = self._words.say
        mg_l = yield from self._dose(say("Best jar's dose"))
        ago = yield from self._minutes(say("Age of the sample"), 0, 0, LONGEST_S // 60)
        summary = [say("Save the jar test?"), self._dose_line(mg_l), self._age_line(60 * ago)]
        water: dict[str, float] = {}
        while True:
            try:
                yield from self._change(
                    summary, "jar", dose_mg_l=mg_l, ago_s=60 * ago, readings=water
                )
                return
            except Refused as error:
                if error.code != "no_reading":
                    raise
                name = str(error.values["name"])
            yield from ask.notice([say("Measure the sample:"), self._words.name(name)])
            water[name], summary[2] = yield from self._value(name)

    def _mend_jar(self) -> "Dialog":
        """Correct the dose of one of the newest tests, or remove it."""
        say, tests = self._words.say, self._call("jars", {})["tests"]
        labels = [
            f"{self._screen.amount(t['dose_mg_l'], DOSE_UNIT)}, {_age(t['age_s'])}" for t in tests
        ]
        at = yield from ask.choose([say("Which test?")], labels)
        test, age = tests[at], self._age_line(tests[at]["age_s"])
        if (yield from ask.choose([labels[at]], [say("Correct its dose"), say("Remove it")])):
            summary = [say("Remove the test?"), self._dose_line(test["dose_mg_l"]), age]
            yield from self._change(summary, "jar_remove", id=test["id"])
        else:
            mg_l = yield from self._dose(say("Best jar's dose"), test["dose_mg_l"])
            summary = [say("Save the jar test?"), self._dose_line(mg_l), age]
            yield from self._change(summary, "jar_correct", id=test["id"], dose_mg_l=mg_l)

    def _lab_value(self) -> "Dialog":
        say = self._words.say
        name = yield from self._one_of(say("Lab value"), self._labs())
        value, shown = yield from self._value(name)
        yield from self._change([say("Save the value?"), shown], "value", name=name, value=value)

    def _flow(self) -> "Dialog":
        say, flow = self._words.say, self._controller.flow
        limits, now = (0, MOST_NOMINALS * flow.nominal_m3_h), flow.value or flow.nominal_m3_h
        m3_h = yield from ask.number(self._screen, say("Plant flow"), now, limits, "m3/h")
        summary = [say("Save the value?"), self._screen.reading("flow", m3_h, "m3/h")]
        yield from self._change(summary, "flow", m3_h=m3_h, typed=True)

    def _refill(self) -> "Dialog":
        say, screen = self._words.say, self._screen
        name = yield from self._one_of(say("Tank refill"), sorted(self._stock()))
        full_l = self._settings["pumps"][name]["tank"]["capacity_l"]
        litres = yield from ask.number(screen, say("Now in the tank"), full_l, (0, full_l), "L")
        summary = [say("Save the refill?"), screen.reading(name, litres, "L")]
        yield from self._change(summary, "refill", pump=name, litres=litres)

    def _labs(self) -> list[str]:
        return sorted(item.name for item in self._controller.probes if item.spec["kind"] == "lab")

    def _stock(self) -> dict:
        tank = self._station.features.get("tank")
        return tank.stock() if tank else {}

    def _one_of(self, heading: str, names: list[str]) -> "Dialog":
        return names[(yield from ask.choose([heading], [self._words.name(n) for n in names]))]

    def _dose(self, heading: str, mg_l: float = 0) -> "Dialog":
        chemical = self._controller.coagulant
        limits, now = (chemical.min_mg_l, chemical.max_mg_l), mg_l or chemical.target_mg_l
        decimals = 1 if chemical.max_mg_l > 20 else 2
        return ask.number(self._screen, heading, now, limits, DOSE_UNIT, decimals)

    def _dose_line(self, mg_l: float) -> str:
        return line(self._words.say("Dose"), self._screen.amount(mg_l, DOSE_UNIT))

    def _age_line(self, age_s: int) -> str:
        return line(self._words.say("Sample age"), _age(age_s))

    def _minutes(self, heading: str, usual: int, low: int, high: int) -> "Dialog":
        return int((yield from ask.number(self._screen, heading, usual, (low, high), "min", 0)))

    def _value(self, name: str) -> "Dialog":
        """A measurement of the water, and the line that shows it."""
        item = self._controller.inputs[name]
        low, high = plausible_range(name, item.spec)
        unit, limits = unit_of(name, item.spec), (max(low, -_MOST_TYPED), min(high, _MOST_TYPED))
        decimals = 2 if unit == "NTU" or high > _MOST_TYPED else -1
        heading = self._words.name(name)
        value = yield from ask.number(self._screen, heading, item.good or 0, limits, unit, decimals)
        return value, self._screen.reading(name, value, unit)


def _age(seconds: int) -> str:
    minutes = seconds // 60
    if minutes <= LONGEST_S // 60:  # as it was typed
        return f"{minutes} min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else f"{minutes // (24 * 60)} d"

"""The panel's menu. Each job asks for what it needs, then makes the request that USB would."""

from flocboard.compat import const
from flocboard.control.flow import MOST_NOMINALS
from flocboard.control.recent import LONGEST_S
from flocboard.control.signals import plausible_range
from flocboard.drivers.buttons import ENTER
from flocboard.drivers.hd44780 import ROWS
from flocboard.errors import NeedsConfirming, Refused, Unsaved
from flocboard.panel import dialogs as ask
from flocboard.panel.screen import line
from flocboard.quantities import AUTO, DOSE_UNIT, HAND, OFF, unit_of
from flocboard.requests import operations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from flocboard.features.panel import Panel
    from flocboard.panel.dialogs import Dialog

_HAND_MINUTES = const(30)
_MOST_TYPED = const(99999)  # for an input with no plausible range
_DONE_S = const(2)
_MOST_WRONG_CODES = const(5)
_LOCKED_S = const(300)


class Menu:
    def __init__(self, panel: "Panel") -> None:
        self._panel, self._app, self._controller = panel, panel.app, panel.controller
        self._screen, self._words = panel.screen, panel.screen.words
        self._code = self._controller.settings["panel"].get("code")  # until it has been given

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
        if controller.coagulant.law:
            jobs.append((say("Jar test"), self._jar, True))
        if self._labs():
            jobs.append((say("Lab value"), self._lab_value, True))
        if controller.flow.spec["kind"] in ("entered", "fixed"):
            jobs.append((say("Plant flow"), self._flow, True))
        if "tank" in self._app.features:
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
        try:
            if guarded and self._code:
                yield from self._unlock()
            yield from job()
            outcome, seconds = [say("Done.")], _DONE_S
        except Unsaved:
            outcome = [say("Done, but not saved"), self._words.alarm("storage")[0]]
        except OSError:
            outcome = [say("Nothing has changed"), self._words.alarm("storage")[0]]
        except Refused:
            outcome = [say("Not allowed"), say("Nothing has changed")]
        yield from ask.notice([label] + outcome, seconds)

    def _unlock(self) -> "Dialog":
        say, panel, clock = self._words.say, self._panel, self._app.clock
        if clock.s >= panel.locked_until_s:
            if self._code == (yield from ask.digits(say("Code"), "0" * len(self._code))):
                self._code, panel.wrong_codes = None, 0
                return
            panel.wrong_codes += 1
            if panel.wrong_codes == _MOST_WRONG_CODES:
                panel.wrong_codes, panel.locked_until_s = 0, clock.s + _LOCKED_S
                self._app.audit("panel locked", f"{_MOST_WRONG_CODES} wrong codes")
        minutes = (panel.locked_until_s - clock.s + 59) // 60
        wait = line(say("Try again in"), f"{minutes} min") if minutes > 0 else ""
        yield from ask.notice([say("Wrong code"), wait])
        raise ask.Cancelled

    def _request(
        self, summary: list[str], act: "Callable", *given: "Any", **named: "Any"
    ) -> "Dialog":
        yield from ask.agree(self._screen, summary)
        try:
            act(*given, **named)
            return
        except NeedsConfirming as error:
            _, before, after, unit = error.args
        say, amount = self._words.say, self._screen.amount
        warning = [
            say("More than doubles:") if after > before else say("More than halves:"),
            line(say("from"), amount(before, unit)),
            line(say("to"), amount(after, unit)),
        ]
        yield from ask.agree(self._screen, warning)
        act(*given, sure=True, **named)

    def _alarms(self) -> "Dialog":
        """One to a screen, from the worst that is calling, until none is."""
        say, alarms, name = self._words.say, self._controller.alarms, ""
        while names := self._screen.alarms():
            if name not in names:
                name = ([each for each in names if each in alarms.calling] + names)[0]
            at, alarm = names.index(name), alarms.get(name)
            title, subject = self._words.alarm(name)
            state = say("Answered") if alarm and alarm.acknowledged else say("Not answered")
            heading = line(
                state if alarm and alarm.raised else say("Now over"), f"{at + 1}/{len(names)}"
            )
            button = yield [heading, title, subject, say("Enter: acknowledge")]
            if button == ENTER:
                yield from self._request(
                    [say("Acknowledge?"), title, subject], operations.acknowledge, self._app, name
                )
                if not alarms.calling:
                    return
            name = "" if button == ENTER else names[ask.moved(button, at, len(names))]
        yield from ask.notice([say("No alarms")])
        raise ask.Cancelled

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
        summary = [say("Switch to Off?"), say("The pumps will stop.")]
        yield from self._request(summary, operations.set_mode, self._app, OFF)

    def _auto(self) -> "Dialog":
        yield from self._request(
            [self._words.say("Switch to Auto?")], operations.set_mode, self._app, AUTO
        )

    def _hand(self) -> "Dialog":
        say, longest = self._words.say, self._controller.settings["timing"]["hand_max_s"] // 60
        mg_l = yield from self._dose(say("Dose in Hand"))
        minutes = yield from self._minutes(say("For how long?"), _HAND_MINUTES, 1, longest)
        summary = [
            say("Switch to Hand?"),
            self._dose_line(mg_l),
            line(say("Lasting"), f"{minutes} min"),
        ]
        yield from self._request(summary, operations.set_mode, self._app, HAND, mg_l, 60 * minutes)

    def _jar(self) -> "Dialog":
        from flocboard.requests import entries

        say = self._words.say
        mg_l = yield from self._dose(say("Best jar's dose"))
        ago = yield from self._minutes(say("Age of the sample"), 0, 0, LONGEST_S // 60)
        summary = [
            say("Save the jar test?"),
            self._dose_line(mg_l),
            line(say("Sample age"), f"{ago} min"),
        ]
        water: dict[str, float] = {}
        while True:
            try:
                yield from self._request(summary, entries.add_jar, self._app, mg_l, 60 * ago, water)
                return
            except Refused as error:
                if len(error.args) != 2:
                    raise
                name = error.args[1]  # of which the board has no reading for that water
            yield from ask.notice([say("Measure the sample:"), self._words.name(name)])
            water[name], summary[2] = yield from self._value(name)

    def _lab_value(self) -> "Dialog":
        from flocboard.requests import entries

        say = self._words.say
        name = yield from self._one_of(say("Lab value"), self._labs())
        value, shown = yield from self._value(name)
        yield from self._request(
            [say("Save the value?"), shown], entries.enter_value, self._app, name, value
        )

    def _flow(self) -> "Dialog":
        from flocboard.requests import entries

        say, flow = self._words.say, self._controller.flow
        limits, now = (0, MOST_NOMINALS * flow.nominal_m3_h), flow.value or flow.nominal_m3_h
        m3_h = yield from ask.number(self._screen, say("Plant flow"), now, limits, "m3/h")
        summary = [say("Save the value?"), self._screen.reading("flow", m3_h, "m3/h")]
        yield from self._request(summary, entries.enter_flow, self._app, m3_h, typed=True)

    def _refill(self) -> "Dialog":
        say, screen = self._words.say, self._screen
        name = yield from self._one_of(say("Tank refill"), sorted(self._stock()))
        full_l = self._controller.chemicals[name].spec["tank"]["capacity_l"]
        litres = yield from ask.number(screen, say("Now in the tank"), full_l, (0, full_l), "L")
        summary = [say("Save the refill?"), screen.reading(name, litres, "L")]
        yield from self._request(summary, self._app.features["tank"].refill, name, litres)

    def _labs(self) -> list[str]:
        return sorted(item.name for item in self._controller.probes if item.spec["kind"] == "lab")

    def _stock(self) -> dict:
        status: dict = {"stock": {}}
        if "tank" in self._app.features:
            self._app.features["tank"].report(status)
        return status["stock"]

    def _one_of(self, heading: str, names: list[str]) -> "Dialog":
        return names[(yield from ask.choose([heading], [self._words.name(n) for n in names]))]

    def _dose(self, heading: str) -> "Dialog":
        chemical = self._controller.coagulant
        limits, now = (chemical.min_mg_l, chemical.max_mg_l), chemical.target_mg_l
        decimals = 1 if chemical.max_mg_l > 20 else 2
        return ask.number(self._screen, heading, now, limits, DOSE_UNIT, decimals)

    def _dose_line(self, mg_l: float) -> str:
        return line(self._words.say("Dose"), self._screen.amount(mg_l, DOSE_UNIT))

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

"""Random water, faults, commands, reboots and clock wraps, against the promises that matter."""

from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from flocboard.features.panel import BUTTONS
from flocdose.bench.panel import Panel
from flocdose.errors import InputError
from flocdose.link.updating import update
from tests.firmware.plant import (
    CAPACITY_L_H,
    DELAY_S,
    FLOCCULANT,
    L_PER_G,
    MOST,
    PH_PUMP,
    PUMP,
    SITE,
    WITH_CAUSTIC,
    WITH_FLOCCULANT,
    Plant,
    site,
    table,
)
from tests.firmware.test_true_water import PANEL_JOBS

STANDBY = 19
SITES = [
    {},
    {"contacts.run_permissive_pin": None},
    {"contacts.healthy_stops_plant": True, "pumps.coagulant.daily_max_l": 0.1},
    {"timing.nominal_flow_s": 40, "timing.hold_s": 60, "timing.settle_s": 10}
    | WITH_FLOCCULANT
    | WITH_CAUSTIC,
    {
        "pumps.coagulant.standby": {"pump_pin": STANDBY, "pump_fault_pin": 7, "alternate_s": 600}
        | {"curve": SITE["pumps"]["coagulant"]["curve"]},
        "panel": {"up_pin": 2, "down_pin": 3, "enter_pin": 8, "back_pin": 21},
    },
]
CONTACTS = ["run_permissive"] + [
    f"coagulant.{c}" for c in ("tank_empty", "pump_fault", "standby_fault", "chemical_flow")
]
NOMINAL_M3_H, START_S = 80, 90
waits = st.sampled_from([1, 2, 14, 29, 45, 130])
presses = st.lists(st.sampled_from(BUTTONS), max_size=12)
anything = st.one_of(st.none(), st.floats(-50, 6000), st.floats(0, 14))


class Promises(RuleBasedStateMachine):
    @initialize(changes=st.sampled_from(SITES))
    def commission(self, changes):
        self.changes, self.plant = changes, Plant(changes)
        self.undosed_s = self.permitted_s = self.drawdown_s = 0
        self.shadow = self.coasted = False
        self.last_m3_h = 50

    def watch(self, seconds):
        plant, water = self.plant, self.plant.water
        for _ in range(seconds):
            plant.run(1)
            pins = plant.board.pins
            duty = pins[PUMP] + pins[STANDBY]
            assert not (pins[PUMP] and pins[STANDBY])
            wired = "contacts.run_permissive_pin" not in self.changes
            permitted = water.get("run_permissive", True) or not wired
            # With its meter dead, only the permissive says whether water moves.
            moving = permitted if water["flow"] is None else water["flow"] > 0
            may_run = moving and permitted and (wired or water["flow"] is not None)
            self.drawdown_s -= 1
            if self.drawdown_s < 0:
                if not may_run or self.shadow:
                    assert not any(pins[pin] for pin in (PUMP, STANDBY, FLOCCULANT, PH_PUMP))
                most_l_h = MOST * (water["flow"] or NOMINAL_M3_H) * L_PER_G
                assert duty * CAPACITY_L_H <= most_l_h * 1.0001
            assert 0 <= duty <= 1
            undosed = moving and not duty and plant.healthy and not self.shadow
            self.undosed_s = self.undosed_s + 1 if undosed else 0
            self.permitted_s = self.permitted_s + 1 if undosed and permitted else 0
            assert self.permitted_s <= DELAY_S
            # Only water that is slowing down after a stop is given the time of a start to do so.
            if moving and permitted and water["flow"]:
                self.last_m3_h = water["flow"]
            slowing = moving and not permitted and water["flow"] < 0.9 * self.last_m3_h
            self.coasted = undosed and (self.coasted or slowing)
            assert self.undosed_s <= (START_S if self.coasted else DELAY_S) + DELAY_S + 1

    def ask(self, verb, **arguments):
        with suppress(InputError):
            self.plant.ask(verb, **arguments)
            return True

    @rule(name=st.sampled_from(["turbidity", "ph", "dosed_ph"]), value=anything, wait=waits)
    def reading(self, name, value, wait):
        self.plant.set({name: value})
        self.watch(wait)

    @rule(flow=st.one_of(st.none(), st.just(0), st.integers(10, 400)), wait=waits)
    def flow(self, flow, wait):
        self.plant.set({"flow": flow})
        self.watch(wait)

    @rule(name=st.sampled_from(CONTACTS), closed=st.booleans(), wait=waits)
    def contact(self, name, closed, wait):
        self.plant.set({name: closed})
        self.watch(wait)

    @rule(mode=st.sampled_from(["off", "auto", "auto", "shadow"]), wait=waits)
    def mode(self, mode, wait):
        self.plant.ask("mode", mode=mode, sure=True)
        self.shadow, self.drawdown_s = mode == "shadow", 0
        self.watch(wait)

    @rule(dose=st.floats(0, 100), seconds=st.integers(1, 100), wait=waits)
    def hand(self, dose, seconds, wait):
        if not self.shadow:
            self.ask("mode", mode="hand", dose_mg_l=dose, seconds=seconds, sure=True)
        self.watch(wait)

    @precondition(lambda self: "panel" in self.changes)
    @rule(buttons=st.one_of(st.sampled_from(list(PANEL_JOBS.values())), presses), wait=waits)
    def panel(self, buttons, wait):
        Panel(self.plant).press(*buttons)
        self.shadow = self.shadow and self.plant.status()["mode"] == "shadow"
        self.watch(wait)

    @precondition(lambda self: "panel" in self.changes)
    @rule(button=st.sampled_from(BUTTONS), stuck=st.booleans(), dead=st.booleans(), wait=waits)
    def panel_fault(self, button, stuck, dead, wait):
        Panel(self.plant).hold(button, stuck)
        self.plant.board.i2c.display.plugged = not dead
        self.watch(wait)

    @rule(duty=st.floats(0, 1.5), seconds=st.integers(1, 400))
    def drawdown(self, duty, seconds):
        if self.ask("drawdown", pump="coagulant", duty=duty, seconds=seconds):
            assert seconds <= 300
            self.drawdown_s = seconds
        self.watch(1)

    @rule(
        request=st.sampled_from(
            [
                ("ack", {}),
                ("ack", {}),
                ("jar", {"dose_mg_l": 59, "sure": True}),
                ("jar", {"dose_mg_l": 5, "sure": True}),
                ("jar_clear", {"sure": True}),
                ("hold", {"name": "ph", "held": True}),
                ("hold", {"name": "ph", "held": False}),
                ("rollback", {"sure": True}),
                ("replay_start", {}),
            ]
        ),
        wait=waits,
    )
    def command(self, request, wait):
        self.ask(request[0], **request[1])
        self.watch(wait)

    @rule(plus=st.sampled_from([-12, 0, 100]), ramp_s=st.sampled_from([10, 300]), wait=waits)
    def reconfigure(self, plus, ramp_s, wait):
        changes = self.changes | {"pumps.coagulant.ramp_s": ramp_s}
        update(self.plant.client, site(changes), table(plus=plus))
        self.watch(wait)

    @rule(by_watchdog=st.booleans(), before_wrap_s=st.integers(1, 60), wait=waits)
    def reboot_just_before_the_clock_wraps(self, by_watchdog, before_wrap_s, wait):
        self.plant.board.now_ms = (1 << 30) - 1000 * before_wrap_s
        self.plant.restart(by_watchdog)
        self.drawdown_s = 0
        self.watch(wait)


TestPromises = Promises.TestCase
TestPromises.settings = settings(max_examples=30, stateful_step_count=25)

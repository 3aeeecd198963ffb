"""The running board: its boot, one pass of the main loop, and stopping safely."""

import gc
import sys

from flocboard import VERSION
from flocboard.clock import PERIOD_MS, Clock, ticks_since
from flocboard.compat import ON_MICROPYTHON, const
from flocboard.control.recent import Recent
from flocboard.drivers.wiring import Wiring
from flocboard.errors import Refused, Unsaved
from flocboard.model.table import Table
from flocboard.quantities import OFF, SHADOW
from flocboard.storage import ages
from flocboard.storage.recorder import SAVE_S, Recorder
from flocboard.storage.store import MAINTENANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.control.controller import Controller
    from flocboard.drivers.interface import Board

_INSTALLED = "firmware install"
_IDLE_MS = const(23)
_TIME_JUMP_S = const(300)  # anything less is the clock's drift


class Restart(Exception):
    """The host asked for a restart. The argument says why."""


def drop_used_modules() -> None:
    """The modules of `commands` and `setup` act once, so they need not stay in the heap.

    Import them inside the function that needs them. One that is still running lasts until it ends.
    None may hold viper or native code, which an ESP32 never frees.
    """
    if ON_MICROPYTHON:
        package = sys.modules["flocboard"]
        for part in ("requests", "setup"):
            if hasattr(package, part):
                delattr(package, part)
                for name in [name for name in sys.modules if name.startswith("flocboard." + part)]:
                    del sys.modules[name]
                gc.collect()  # so that what comes next takes their place


class App:
    def __init__(self, board: "Board") -> None:
        """Do the least that makes the board safe: its outputs go to idle."""
        self.board, self.clock = board, Clock()
        self.recorder = Recorder(board.files, self.clock, self._remember)
        self.store, self.journal = self.recorder.store, self.recorder.journal
        self.state = self.store.state
        for pin in self.state["outputs"]:
            board.open(("output", pin))
        stop = self.state["stop"]
        self.crashed = stop.startswith("error") if stop else board.reset_by_watchdog
        self.wiring, self.table, self.recent = Wiring(board), Table(), Recent()
        self.settings: dict | None = None
        self.controller: Controller | None = None
        self.features: dict[str, Any] = {}  # in the order of their steps
        self.rehearsal: Any = None  # a replay on a spare controller, while the host keeps it up
        self.links: list = []
        self.feed_watchdog: Any = lambda: None  # the chip's loop gives the real one
        self.origin: str | None = None  # of the command that is being carried out
        self.session: dict = {}  # what that origin's commands keep from one to the next
        self.restart: str | None = None
        self.replaced = False  # by a backup, which saving this boot's state would overwrite
        self.time_set_s = 0

    def enters_maintenance(self) -> bool:
        """Whether this one boot should stop at the REPL, for the installer."""
        if self.state["stop"] != MAINTENANCE:
            return False
        self.store.commit(self.state["saved_s"], {"stop": _INSTALLED})
        return True

    def start(self) -> None:
        from flocboard.setup.loading import load_stored_settings

        state, stop = self.state, self.state["stop"]
        cause = stop or ("watchdog" if self.crashed else "power on")
        # A stop that was seen coming was saved. Any other fell about half way between two saves.
        ages.after_boot(state, 0 if stop else SAVE_S // 2, not self.crashed)
        state["boots"] += 1
        state["stop"], state["saved_s"] = None, 0
        self.settings = load_stored_settings(self)
        self.activate()
        if self.controller and self.crashed:
            self.controller.before_outage = {}
        elif self.controller:
            self.controller.flow.after_outage()
        for name, feature in self.features.items():
            self.origin = name
            feature.start()
        self.origin = None
        self.journal.event("boot", f"{cause}; {VERSION}")  # only now, as a clock may date it
        self.recorder.save()
        self._stepped_ms = self._polled_ms = self.board.ticks_ms()

    def activate(self) -> None:
        """Run on the present settings and state, with the stored table or the one before it."""
        from flocboard.setup.loading import activate

        activate(self)

    def connect(self, settings: dict) -> None:
        """Open the devices that these settings name, and close the others."""
        from flocboard.drivers.devices import connect

        connect(self.wiring, settings)

    def configured(self) -> "Controller":
        if not self.controller:
            raise Refused("The board has no settings yet. Run `flocdose configure` first.")
        return self.controller

    def is_dosing(self) -> bool:
        return self.controller is not None and self.controller.mode not in (OFF, SHADOW)

    def require_idle(self, what: str) -> None:
        if self.is_dosing() or (self.controller and self.controller.drawdown):
            raise Refused(f"The board is dosing, and {what} needs the mode Off or Shadow.")

    def poll(self) -> bool:
        """One pass of the main loop. True if it took a control step."""
        if self.restart:
            raise Restart(self.restart)
        self.tend()
        self._stepped = False
        if ticks_since(self._stepped_ms, self._polled_ms) >= PERIOD_MS:
            self.step()
        else:
            # Each takes one request at most, so that no flood can keep a step waiting.
            for name, feature in self.features.items():
                self.origin = name
                feature.poll()
            self.origin = "usb"
            for link in self.links:
                link.poll()
            self.origin = None
        if not self._stepped:  # a request that changes anything takes a step too
            return False
        self.keep_records()
        drop_used_modules()
        return True

    def tend(self) -> None:
        """Take samples and time the pumps' pulses. Anything slow calls this meanwhile."""
        now_ms = self.board.ticks_ms()
        self.wiring.poll(ticks_since(self._polled_ms, now_ms))
        self._polled_ms = now_ms

    def idle_ms(self) -> int:
        """How long the loop may sleep, unless a byte comes over USB."""
        idle_ms = min(_IDLE_MS, PERIOD_MS - ticks_since(self._stepped_ms, self.board.ticks_ms()))
        for feature in self.features.values():
            idle_ms = min(idle_ms, feature.idle_ms() or idle_ms)
        return max(0, idle_ms)

    def step(self) -> None:
        """One control step, over however long has passed since the last."""
        now_ms = self.board.ticks_ms()
        dt_ms = ticks_since(self._stepped_ms, now_ms)
        self._stepped_ms, self._stepped = now_ms, True
        self.clock.advance(dt_ms)
        controller = self.controller
        if not controller:
            return
        seen = []
        if self.recorder.failed:
            seen.append("storage")
        if self.table.id and self.table.id != self.state["table"]:
            seen.append("previous_model")
        if self.rehearsal and self.clock.s >= self.rehearsal.lease_s:
            self.rehearsal = None
            self.journal.event("replay", "ended, as the host went away")
        elif self.rehearsal:
            seen.append("replay")
            self.clock.wake_in(self.rehearsal.lease_s - self.clock.s)
        controller.step(self.wiring.read(), dt_ms, seen, self.features.values())
        self.wiring.write(controller.pumps.values(), controller.healthy, controller.calling)
        self.recent.record(self.clock.s, controller.inputs)

    def step_for_person(self) -> None:
        """Put a person's change to work. Removing an alarm's cause answers its call."""
        alarms = self.controller.alarms if self.controller else None
        before = [alarm for alarm in alarms.raised() if alarm.present] if alarms else []
        self.step()
        gone = [alarm.name for alarm in before if alarm.calls and not alarm.present]
        if alarms and gone:
            for name in gone:
                alarms.acknowledge(name)
            self.step()

    def keep_records(self) -> None:
        if not self.replaced:
            self.recorder.keep(self.controller, self.features.values())

    def _remember(self) -> None:
        if self.controller:
            self.controller.remember()
        for name, feature in self.features.items():
            self.state["features"][name] = feature.kept()

    def audit(self, what: str, detail: str, *change: "Any") -> None:
        """Log what a command did, and where it came from. A change is (setting, old, new)."""
        self.journal.event(what, detail, self.origin, *change)

    def require_saved(self, what: str) -> None:
        """For a change that is already at work, even if the flash has failed."""
        if not self.recorder.save():
            raise Unsaved(f"{what} is in effect, but the flash failed, so a restart would undo it.")

    def set_time(self, unix_s: int, sure: bool = False) -> None:
        """`sure` says that a person has asked for this time, rather than just connected."""
        before_s = self.clock.unix_s()
        if self.clock.s:  # what has passed belongs to the date as it was
            self.keep_records()
        self.clock.set_time(unix_s)
        self.time_set_s = self.clock.s
        for feature in self.features.values():
            feature.time_set(unix_s, sure)
        if before_s is None or abs(unix_s - before_s) > _TIME_JUMP_S:
            self.audit("time set", "", "time", before_s, unix_s)
            ages.after_time_set(self.state, self.clock, unix_s)
            self.activate()
        if self.settings:
            self.recorder.check_date(self.settings)

    def halt(self, error: BaseException) -> None:
        """Stop the pumps and drop the relays, then note why."""
        self.wiring.close()
        if not self.replaced:
            asked = isinstance(error, Restart)
            self.state["stop"] = error.args[0] if asked else ("error " + repr(error))[:80]
            self.recorder.save()
        for feature in self.features.values():
            feature.close()

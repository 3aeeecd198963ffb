"""[clock]: a battery clock, which gives the board its time after an outage."""

from flocboard.drivers.ds3231 import Ds3231
from flocboard.station.feature import Feature
from flocboard.station.time_of_day import JUMP_S, SAME_S

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.station.station import Station

_MISSING, _BATTERY, _WRONG = "clock.missing", "clock.battery", "clock.wrong"


class Clock(Feature):
    KEPT = ("is_set", "disputed")
    LIVE = ("fault", "had_stopped", "to_write")

    def __init__(self, station: "Station") -> None:
        self._station, self._clock = station, station.clock
        self._alarms = station.configured().alarms
        bus = station.configured().settings["ads1115"]
        self._chip = Ds3231(station.board.open(("i2c", bus["sda_pin"], bus["scl_pin"])))
        self.is_set = False  # by this board, so it is not just at some time from the factory
        self.disputed = False  # so that a reboot does not take up a time that was doubted
        self.fault: str | None = None
        self.had_stopped = False
        self.to_write = self._clock.unix_s() is not None  # it is being fitted
        self._due = True

    def start(self) -> None:
        self.poll()

    def step(self) -> None:
        if self.fault:
            self._alarms.see(self.fault)
        if self.had_stopped:
            self._alarms.see(_BATTERY)
        self._due, self.had_stopped = True, False

    def poll(self) -> None:
        if not self._due:
            return
        self._due, before = False, self.fault
        try:
            self.fault = self._reconcile(self._chip.read())
        except OSError:
            self.fault = _MISSING
        if self.fault != before or self.had_stopped:
            self._clock.wake_in(1)

    def _reconcile(self, chip_s: int | None) -> str | None:
        """Bring one clock to the other, or name the fault that prevents it."""
        station, board_s = self._station, self._clock.unix_s()
        if chip_s is None or self.to_write:
            if board_s is None:
                return _BATTERY
            self.had_stopped = self.had_stopped or (chip_s is None and self.is_set)
            self._write(board_s)
            return None
        if board_s is None:
            # No outage ends before it began.
            in_the_past = chip_s < (station.recorder.best_unix_s() or 0) - JUMP_S
            self.disputed = self.disputed or not self.is_set or in_the_past
            chip_is_better = True
        else:
            self.disputed = abs(chip_s - board_s) > JUMP_S
            # The board's crystal is the worse, but a chip that stands still must not drag it along.
            chip_is_better = SAME_S < abs(chip_s - board_s) <= station.time_of_day.drift_s()
        if self.disputed:
            return _WRONG
        if chip_is_better:
            station.set_time(chip_s, "clock")
        return None

    def _write(self, unix_s: int) -> None:
        self._chip.write(unix_s)
        self.is_set, self.disputed = True, False
        if self.to_write:
            self.to_write, self._alarms.unsaved = False, True
            self._station.keep_records()  # the next boot compares the chip with the time saved

    def time_set(self, origin: str, confirmed: bool) -> None:
        # A chip that could not be compared with this computer may have the better time.
        if origin != "clock" and (confirmed or not (self.is_set and self.fault)):
            self.to_write = self._due = True
            self.poll()

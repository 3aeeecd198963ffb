"""The open devices: signals in from the pins, and duties and relays out to them."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from flocboard.control.pump import Pump
    from flocboard.drivers.interface import Board, Output, Sampler, Serial


class Wiring:
    """flocboard.drivers.devices opens its devices."""

    healthy: "Output"

    def __init__(self, board: "Board") -> None:
        self.board = board
        self.signals: dict = {}
        self.devices: dict = {}  # by key
        self.drives: dict = {}  # by key
        self.drive_of: dict = {}  # by pump
        self.readers: list = []
        self.samplers: list[Sampler] = []
        self.uart: Serial | None = None
        self.probe_uart: Serial | None = None
        self.call: Output | None = None
        self.heartbeat: Output | None = None
        self._beat = False

    def close(self) -> None:
        """Every output goes to idle. This loads nothing, so it works when the heap is full too."""
        for key in self.devices:
            self.devices[key].close()
        self.devices, self.drives, self.samplers = {}, {}, []
        self.uart = self.probe_uart = None

    def release(self, key: tuple) -> None:
        self.drives.pop(key, None)
        self.devices.pop(key).close()

    def poll(self, dt_ms: int) -> None:
        """The work between control steps: taking samples and timing pulses."""
        for drive in self.drives.values():
            drive.tick(dt_ms)
        for sampler in self.samplers:
            sampler.sample(dt_ms)

    def read(self) -> dict:
        signals = self.signals
        for name, read, channel in self.readers:
            signals[name] = read(channel)
        return signals

    def write(self, pumps: "Iterable[Pump]", healthy: bool, calling: bool) -> None:
        """Both relays are energised while all is well, so a dead board drops them."""
        for pump in pumps:  # stop before starting, so that a pair never runs together
            if not pump.duty:
                self.drive_of[pump.name].set(pump)
        for pump in pumps:
            if pump.duty:
                self.drive_of[pump.name].set(pump)
        self.healthy.set(healthy)
        if self.call:
            self.call.set(not calling)
        if self.heartbeat:
            self._beat = not self._beat
            self.heartbeat.set(self._beat)

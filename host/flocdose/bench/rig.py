"""The firmware on simulated hardware, with water at its probes and time under our control."""

import time
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import Any

from flocboard.contract.settings import Settings
from flocboard.contract.status import Status
from flocboard.control import recent
from flocboard.control.controller import Controller
from flocboard.drivers.devices import sources
from flocboard.errors import Refused
from flocboard.main_loop import MainLoop, Restart
from flocboard.quantities import PERMISSIVE
from flocboard.requests.link import Link
from flocboard.requests.request import Request
from flocboard.requests.status import status
from flocboard.storage.folder import Folder
from flocdose.bench.bench_site import STEADY_WATER
from flocdose.bench.flash import MemoryFlash
from flocdose.bench.hardware import SimulatedBoard, Wire
from flocdose.bench.transmitters import Transmitter, transmitter
from flocdose.errors import InputError
from flocdose.link.client import Client
from flocdose.link.updating import update

_NUMBER = (float, int, Real)  # the common kinds first, since testing for Real is slow
_ANY_WATER = {*STEADY_WATER, PERMISSIVE}  # true of a plant, whether or not it measures them


class Rig:
    """`water` holds readings by input name and flow in m3/h (None or NaN is a dead instrument).

    It holds contacts too, by their signal's name, True for closed. One left out is as it should be
    on a running plant. Change it with `set`.
    """

    def __init__(self, folder: Path | None = None) -> None:
        """Its flash is that folder, or else is in memory."""
        self.board = SimulatedBoard(Folder(str(folder)) if folder else MemoryFlash())
        self.water: dict[str, Any] = dict(STEADY_WATER)
        self._names = _ANY_WATER
        self.wires: list[Wire] = []
        self._client: Client | None = None
        self._epoch_s = int(time.time())
        self._boot()
        self._greeted = self.station

    @classmethod
    def in_auto(cls, settings: Settings, table: bytes | None = None, /, **water: Any) -> "Rig":
        """A rig that has just been configured and put in Auto. No time has passed."""
        rig = cls()
        rig.set(water)
        rig._client = rig.connect()
        update(rig._client, settings, table)
        rig.request("mode", mode="auto")
        return rig

    @classmethod
    def running(cls, settings: Settings, table: bytes | None = None, **water: Any) -> "Rig":
        """A configured rig in Auto, whose probes and dose have settled on the water."""
        rig = cls.in_auto(settings, table, **water)
        rig.settle()
        rig.set_clock()
        return rig

    @property
    def controller(self) -> Controller:
        assert self.station.controller, "the rig has no settings"
        return self.station.controller

    def _boot(self) -> None:
        self.main = MainLoop(self.board)
        self.station = station = self.main.station
        self._instruments: list[tuple[list, int, Transmitter]] = []
        self._flow_switches: list[tuple[list, str]] = []
        self._instrumented: Any = None
        # Instruments are fitted along with the wiring, before the firmware first reads them.
        connect = station.connect

        def connect_and_fit(settings: Any) -> None:
            connect(settings)
            if settings and settings is not self._instrumented:
                self._fit(settings)

        station.connect = connect_and_fit  # type: ignore[method-assign]
        self.main.start()
        self.main.links = [self._link(wire) for wire in self.wires]

    def _fit(self, settings: Settings) -> None:
        self._instrumented = settings
        self.board.i2c.fit(settings)
        self.board.probe_bus.fit(settings, self.water)
        self._names = water_names(settings)
        self._instruments, self._flow_switches = [], []
        for name, (key, channel) in sources(settings).items():
            signals = self.board.sources[key].signals
            self._instruments.append((signals, channel, instrument(settings, name)))
            if name.endswith(".chemical_flow"):
                self._flow_switches.append((signals, name))
        self.set({})

    def set(self, changes: dict[str, Any]) -> None:
        water = self.water
        water.update(changes)
        for signals, channel, signal in self._instruments:
            signals[channel] = signal(water)
        self._follow_pumps()

    def _follow_pumps(self) -> None:
        """A chemical flow switch that nobody has set is closed while its pump runs."""
        controller = self.station.controller
        for signals, name in self._flow_switches:
            if name not in self.water:
                chemical = controller and controller.chemicals.get(name.partition(".")[0])
                signals[0] = bool(chemical and any(pump.duty for pump in chemical.pumps))

    def run(self, seconds: int, records: bool = True) -> None:
        """Let time pass on the present water, in the longest steps that change no result."""
        for _ in self.steps(seconds, records):
            pass

    def steps(self, seconds: int, records: bool = True) -> Iterator[int]:
        """The same, yielding the length of each step once it is taken."""
        main, station, board = self.main, self.station, self.board
        for stride_s in station.clock.strides(seconds):
            board.now_ms += 1000 * stride_s
            main.tended_ms = board.ticks_ms()  # or the next pass would pulse pumps for this time
            if "probe_bus" in station.features:  # whose simulated devices answer at once
                station.features["probe_bus"].poll()
            station.step()
            if self._flow_switches:
                self._follow_pumps()
            if board.i2c.devices:  # which are served between steps
                main.poll()
            if records:
                station.keep_records()
            yield stride_s

    def loop(self, ms: int) -> None:
        """Let time pass as the board's main loop does, pulses and cycling included."""
        until_ms = self.board.now_ms + ms
        while self.board.now_ms < until_ms:
            self.board.now_ms = min(until_ms, self.board.now_ms + max(1, self.main.idle_ms()))
            self.poll()

    def poll(self) -> None:
        try:
            if self.main.poll():
                self._follow_pumps()
        except Restart as restart:
            self.main.halt(restart)
            self.reboot()

    def settle(self) -> None:
        """Run until the probes are trusted and the dose has arrived, as after hours of this."""
        self.run(settling_s(self.controller.settings))
        self.backdate()

    def backdate(self) -> None:
        """Make the present readings those of the last hours too, for a late jar test."""
        self.station.recent.slot -= recent.SLOTS
        self.run(1)

    def unix_s(self) -> int:
        """The true time of day in the simulation, which a computer that connects offers."""
        return self._epoch_s + self.board.now_ms // 1000

    def set_clock(self, unix_s: int | None = None) -> None:
        """Make it this time, or the real computer's, in the simulation and on the board."""
        self._epoch_s = (unix_s or int(time.time())) - self.board.now_ms // 1000
        self.station.set_time(self.unix_s(), "usb", confirmed=True)
        self.station.recorder.save()

    def asking(self) -> Request:
        """For calling a verb's function directly, as someone who is sure."""
        return Request(self.station, "usb", sure=True)

    def reboot(self, by_watchdog: bool = False) -> None:
        """Lose power, or be reset, with no chance to save anything."""
        self.board.pins.clear()
        self.board.reset_by_watchdog = by_watchdog
        if not by_watchdog:
            self.board.i2c.lose_power()
        self._boot()

    def _link(self, wire: Wire) -> Link:
        link = Link(self.station, wire)
        link.verbs["water"] = self._water_verb
        return link

    def _water_verb(self, request: Request, **changes: Any) -> None:
        try:
            self.set(checked_water(changes, self._names))
        except InputError as error:
            raise Refused("bad_water", detail=str(error)) from None

    def plug(self) -> Wire:
        wire = Wire()
        self.wires.append(wire)
        self.main.links.append(self._link(wire))
        return wire

    def unplug(self, wire: Wire) -> None:
        del self.main.links[self.wires.index(wire)]
        self.wires.remove(wire)

    def connect(self) -> Client:
        """A client on the real protocol, during whose requests no time passes."""
        return Client(DirectPort(self), "the simulated board", now=self.unix_s)

    def request(self, verb: str, /, **arguments: Any) -> Any:
        """A request from someone who, unlike a computer, does not set a restarted board's clock."""
        self._client = self._client or self.connect()
        if self._greeted is not self.station:
            self._greeted = self.station
            self._client.request("hello")
        result = self._client.request(verb, **arguments)
        if self.station.restart:
            self.poll()
        return result

    def status(self) -> Status:
        """The answer to a `status` request, without the time that its frames take."""
        return status(self.station)


def water_names(settings: Settings) -> set[str]:
    return {*_ANY_WATER, *settings["inputs"], *sources(settings)}


def checked_water(given: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """Readings and contacts that a user gave, as plain numbers, None and booleans."""
    water: dict[str, Any] = {}
    for name, value in given.items():
        if name not in names:
            raise InputError(f"The bench has no {name}. It has {', '.join(sorted(names))}.")
        if name == PERMISSIVE or "." in name:
            if value not in (True, False, None):
                raise InputError(f"{name} is a contact: closed (True) or open (False).")
            water[name] = bool(value)  # a cut wire is open
        elif value is None or value != value:
            water[name] = None
        elif isinstance(value, _NUMBER) and type(value) is not bool and abs(float(value)) <= 1e9:
            water[name] = float(value)
        else:
            raise InputError(f"{name} is a reading: a number, or dead (None), and not {value!r}.")
    return water


def settling_s(settings: Settings) -> int:
    ramp_s = max(spec["ramp_s"] for spec in settings["pumps"].values())
    return settings["timing"]["settle_s"] + ramp_s + 2


def instrument(settings: Settings, name: str) -> Transmitter:
    """What gives the signal of that name on a site: a probe, the flow meter or a contact."""
    if name == "flow" or name in settings["inputs"]:
        return transmitter(name, settings["flow"] if name == "flow" else settings["inputs"][name])
    usual = usual_level(settings, name)
    return lambda water: water.get(name, usual)


def usual_level(settings: Settings, name: str) -> bool:
    """Whether a contact is closed on a plant that is running well."""
    pump, _, contact = name.partition(".")
    spec: Any = settings["pumps"].get(pump, {})
    if contact == "standby_fault":
        spec, contact = spec["standby"], "pump_fault"
    return spec.get(f"{contact}_when") != "closed"


class DirectPort:
    """As much of a pyserial port as the client uses."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._wire = rig, rig.plug()

    @property
    def in_waiting(self) -> int:
        return len(self._wire.outgoing)

    def write(self, data: bytes) -> None:
        self._wire.incoming += data

    def read(self, most: int) -> bytes:
        self._rig.poll()
        return self._wire.take()

    def close(self) -> None:
        self._rig.unplug(self._wire)

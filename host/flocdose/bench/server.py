"""A rig in real time, behind loopback ports that pyserial opens."""

import selectors
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flocboard.contract.settings import Settings
from flocboard.errors import Refused
from flocboard.probe_bus.fields import decode
from flocboard.probe_bus.master import Master
from flocboard.quantities import DOSED_PH, QUANTITIES, SETTLED, quantity_of
from flocboard.requests import greeting
from flocboard.requests.request import Request
from flocdose.bench.bench_site import bench_site
from flocdose.bench.hardware import Wire
from flocdose.bench.modbus_bus import OutsideBus
from flocdose.bench.rig import Rig, settling_s
from flocdose.errors import InputError
from flocdose.link.updating import update

if TYPE_CHECKING:
    from flocdose.bench.plant.loop import Loop

_PLANT_STEP_S = 5
_BACKLOG_BYTES = 4096  # like a real port's buffer, beyond which bytes are lost


def prepared_rig(
    folder: Path | None = None,
    settings: Settings | None = None,
    blank: bool = False,
    modbus: bool = False,
    water: dict | None = None,
    own_clock: bool = False,
    plant: bool = False,
    panel: bool = False,
    probe_bus: str | None = None,
) -> Rig:
    """A rig on the given settings, else those in its flash, else the bench site's in Auto.

    Its clock is the computer's, unless its `own_clock` had run ahead when it last stopped.
    For a `plant` the bench site has probes on the treated water, and a trim.
    `probe_bus` is the URL of Modbus devices that take the place of the simulated ones.
    """
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    rig = Rig(folder)
    new, earliest_s = rig.station.settings is None, (own_clock and rig.station.state["unix_s"]) or 0
    rig.set_clock(max(int(time.time()), earliest_s))
    settings = settings or rig.station.settings or (None if blank else _default_site(modbus, plant))
    if settings and panel:
        from flocdose.bench.panel_view import with_panel

        settings = with_panel(settings)
    if modbus and not (settings and settings["modbus"]["enabled"]):
        if not (settings and settings["site"]["bench"]):
            raise InputError("--modbus needs a site with enabled = true under [modbus].")
        settings = settings | {"modbus": bench_site(modbus=True)["modbus"]}
    if probe_bus and "probe_bus" not in (settings or {}):
        raise InputError('--probe-bus needs a --site with an input of kind = "modbus".')
    outside = OutsideBus(probe_bus) if probe_bus else None
    with rig.connect() as client:
        if settings and settings != rig.station.settings:
            update(client, settings)
        if settings:
            rig.set({"flow": rig.controller.flow.nominal_m3_h})
        client.request("water", **water or {})
        if settings and new:
            client.request("mode", mode="auto")
    if outside:  # the simulated devices stand in for them while it settles, in no real time
        rig.set(_readings_from(outside, rig))
    if settings:  # settling takes no time of day
        rig.run(settling_s(settings), records=False)
        rig.set_clock(max(int(time.time()), earliest_s))
        rig.backdate()
    rig.board.probe_bus.outside = outside
    return rig


def _readings_from(outside: OutsideBus, rig: Rig) -> dict[str, float | None]:
    plan = rig.controller.settings["derived"]["probe_bus"]
    master, asked = Master(plan, lambda: int(time.monotonic() * 1000)), set[int]()
    while len(asked) < len(plan["requests"]):
        master.poll(outside)
        asked.update(master.fresh)
        time.sleep(0.005)
    heard = {name: decode(field, master.answers) for name, field in plan["fields"].items()}
    return {name: each if isinstance(each, float) else None for name, each in heard.items()}


def _default_site(modbus: bool, plant: bool) -> Settings:
    if not plant:
        return bench_site(modbus=modbus)
    from flocdose.bench.plant.sizing import design_for, with_trim

    site = bench_site(["turbidity", "ph", "conductivity", SETTLED, DOSED_PH], modbus=modbus)
    return with_trim(site, design_for(site))


class Server:
    def __init__(
        self,
        rig: Rig,
        port: int = 0,
        modbus: bool = False,
        speed: float = 1.0,
        loop: "Loop | None" = None,
    ) -> None:
        """With a `loop` around the rig, its plant runs too."""
        self.rig, self._speed, self._loop = rig, speed, loop
        self._stopping = False
        self._selector = selectors.DefaultSelector()
        self._clients: dict[socket.socket, Wire] = {}
        self.url = self._listen(port, None)
        self.modbus_url = self._listen(0, rig.board.rs485) if modbus else None

    def _listen(self, port: int, wire: Wire | None) -> str:
        listener = socket.create_server(("127.0.0.1", port))
        self._selector.register(listener, selectors.EVENT_READ, wire)
        return f"socket://127.0.0.1:{listener.getsockname()[1]}"

    def stop(self) -> None:
        self._stopping = True

    def serve(self, each_pass: Callable[[], None] = lambda: None) -> None:
        """Run until told to stop, then save the state."""
        rig, started, offset_ms = self.rig, time.monotonic(), self.rig.board.now_ms
        try:
            while not self._stopping:
                busy = any(wire.incoming for wire in rig.wires)
                timeout_s = 0 if busy else rig.main.idle_ms() / 1000 / self._speed
                for key, _ in self._selector.select(timeout_s):
                    self._receive(key.fileobj, key.data)  # type: ignore[arg-type]
                now_ms = offset_ms + int((time.monotonic() - started) * 1000 * self._speed)
                if (behind_s := (now_ms - rig.board.now_ms) // 1000) > 1:
                    (self._loop or rig).run(behind_s)
                rig.board.now_ms = now_ms
                if self._loop and self._loop.behind_s >= _PLANT_STEP_S:
                    self._loop.catch_up()
                rig.poll()
                rig.poll()  # at a high speed, the first always finds a control step due
                self._send()
                each_pass()
        finally:
            rig.station.recorder.save()
            for key in list(self._selector.get_map().values()):
                key.fileobj.close()  # type: ignore[union-attr]

    def _receive(self, source: socket.socket, shared: Wire | None) -> None:
        if source not in self._clients:
            client, _ = source.accept()
            client.setblocking(False)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self._clients[client] = shared or self._plug()
            self._selector.register(client, selectors.EVENT_READ)
            return
        wire, data = self._clients[source], b""
        with suppress(ConnectionError):
            data = source.recv(_BACKLOG_BYTES)
        wire.incoming += data[: _BACKLOG_BYTES - len(wire.incoming)]
        if not data:
            self._selector.unregister(source)
            del self._clients[source]
            source.close()
            if wire in self.rig.wires:
                self.rig.unplug(wire)

    def _plug(self) -> Wire:
        wire = self.rig.plug()
        verbs = self.rig.main.links[-1].verbs
        verbs["hello"], verbs["water"] = self._hello, partial(self._water, verbs["water"])
        return wire

    def _water(self, pour: Callable[..., None], request: Request, **changes: Any) -> None:
        for name, value in changes.items():
            if why := self._cannot_pour(name, value):
                raise Refused("bad_water", detail=why)
        pour(request, **changes)

    def _cannot_pour(self, name: str, value: Any) -> str | None:
        bus = self.rig.board.probe_bus
        if bus.outside and name in bus.names:
            return f"{name} is read from a device on the probe bus."
        if type(value) not in (int, float):
            return None
        if self._loop and name in (SETTLED, DOSED_PH) and self.rig.water.get(name) is not None:
            return f"{name} comes out of the simulated plant. Change the raw water or the dose."
        _, low, high = QUANTITIES.get(quantity_of(name), ("", value, value))
        return None if low <= value <= high else f"{name} must be from {low:g} to {high:g}."

    def _hello(self, request: Request, **offer: int | None) -> dict:
        """Simulated time runs ahead of a computer's, whose offer is moved on by as much."""
        ahead_s, unix_s = self.rig.unix_s() - int(time.time()), offer.get("time")
        hello = greeting.hello(request, unix_s + ahead_s if isinstance(unix_s, int) else None)
        return {**hello, "speed": self._speed}

    def _send(self) -> None:
        replies = {wire: wire.take() for wire in {self.rig.board.rs485, *self._clients.values()}}
        for client, wire in self._clients.items():
            if replies[wire]:
                with suppress(OSError):  # a host that does not read loses the reply
                    client.send(replies[wire])

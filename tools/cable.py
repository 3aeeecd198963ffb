"""A loopback relay that tests and benchmarks can unplug, silence, stall or plug in elsewhere."""

import socket
import threading
from contextlib import suppress


class Cable:
    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.silent = False  # the sockets stay open, and nothing passes
        self.stall_at: bytes | None = None  # what has these bytes waits, with all that follows it
        self.flowing = threading.Event()
        self._target: int | None = None
        self._sockets: list[socket.socket] = []
        self._lock = threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def plug(self, url: str) -> None:
        self.unplug()
        self.silent, self._target = False, int(url.rpartition(":")[2])
        self.stall_at = None
        self.flowing.set()

    def unplug(self) -> None:
        with self._lock:
            self._target = None
            while self._sockets:
                _end(self._sockets.pop())

    def silence(self) -> None:
        self.silent = True

    def close(self) -> None:
        self.unplug()
        _end(self._listener)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                try:
                    self._join(near)
                except OSError:  # as when the server has stopped, which must not end the relay
                    _end(near)

    def _join(self, near: socket.socket) -> None:
        with self._lock:
            if not self._target:
                raise ConnectionRefusedError
            far = socket.create_connection(("127.0.0.1", self._target))
            self._sockets += [near, far]
            for ends in ((near, far), (far, near)):
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                if self.stall_at and self.stall_at in data:
                    self.stall_at = None
                    self.flowing.clear()
                self.flowing.wait()
                if not self.silent:
                    sink.sendall(data)
        _end(sink)


def _end(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()

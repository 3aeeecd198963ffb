"""Runs heavy jobs in another process, so that the live page and the alarms never wait for them."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.progress import Progress

_IDLE_S = 600  # then the process ends, and gives the numerical libraries' memory back
_STOPPED = Message("The job was stopped before it finished.")


class Worker:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: BaseProcess | None = None
        self._pipe: Any = None
        self._idle = threading.Timer(_IDLE_S, self.stop)

    def run(self, function: Callable[..., Any], *arguments: Any, progress: Progress) -> Any:
        """Wait for `function(*arguments, progress)`. Jobs take turns."""
        with self._turn:
            self._idle.cancel()
            if not (self._process and self._process.is_alive()):
                self._start()
            try:
                self._pipe.send((function, arguments))
                while (reply := self._pipe.recv())[0] == "progress":
                    progress(reply[1])
            except (EOFError, OSError):
                raise InputError(_STOPPED) from None
            self._idle = threading.Timer(_IDLE_S, self.stop)
            self._idle.daemon = True
            self._idle.start()
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def work(self, function: Callable[..., Any], *arguments: Any) -> Callable[[Progress], Any]:
        """The same, for a Job to start."""
        return lambda progress: self.run(function, *arguments, progress=progress)

    def stop(self) -> None:
        if process := self._process:
            process.kill()
            process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would inherit the board's port
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), name="flocdose worker")
        self._process.start()
        theirs.close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the console, which ends this
    if hasattr(os, "nice"):
        os.nice(5)
    while True:
        try:
            function, arguments = pipe.recv()
        except EOFError:
            return
        try:
            pipe.send(("result", function(*arguments, lambda done: pipe.send(("progress", done)))))
        except Exception as error:
            pipe.send(("error", error))

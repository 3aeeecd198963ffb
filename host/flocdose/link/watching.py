"""Ask a board for its status again and again, through unplugs and restarts."""

import time
from collections.abc import Generator
from contextlib import suppress

from flocboard.contract.status import Status
from flocdose.errors import InputError, LinkError
from flocdose.link.client import Client, connect
from flocdose.link.ports import find_port

_PATIENCE_S = 3


def watch(port: str | None, interval_s: float) -> Generator[Status | None, None, None]:
    """A status in each interval, or None while the board is away. It must be there at the start."""
    name = find_port(port)  # which finds the same board again, even on another port
    first = connect(name)
    client: Client | None = first
    due = time.monotonic()
    try:
        first.require_current()
        while True:
            status = None
            with suppress(LinkError, InputError):
                client = client or connect(name, _PATIENCE_S)
                status = client.status()
            if client and not status:
                client.close()
                client = None
            yield status
            due = max(due + interval_s, time.monotonic())
            time.sleep(max(0, due - time.monotonic()))
    finally:
        if client:
            client.close()

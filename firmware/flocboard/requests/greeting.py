"""The handshake, the time of day, and the restart for the installer."""

import sys

from flocboard import VERSION
from flocboard.comms.frames import PROTOCOL
from flocboard.errors import bounded
from flocboard.quantities import EARLIEST_UNIX_S, LATEST_UNIX_S
from flocboard.storage.store import MAINTENANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.contract.status import Hello
    from flocboard.requests.request import Request


def hello(request: "Request", time: int | None = None) -> "Hello":
    """A computer's clock may be wrong, so its time is only an offer, and is never refused."""
    station, settings = request.station, request.station.settings
    request.session.clear()
    if isinstance(time, (int, float)) and EARLIEST_UNIX_S <= time <= LATEST_UNIX_S:  # noqa: SIM102
        if station.time_of_day.takes_offer(int(time)):
            station.set_time(int(time), request.origin)
    return {
        "protocol": PROTOCOL,
        "firmware": VERSION,
        "platform": station.board.platform,
        "machine": getattr(sys.implementation, "_machine", None),
        "simulated": station.board.simulated,
        "image": station.board.in_image,
        "time": station.clock.unix_s(),
        "units": settings["site"].get("units", "metric") if settings else "metric",
        "language": settings["site"].get("language", "en") if settings else "en",
    }


def set_time(request: "Request", time: int) -> None:
    unix_s = int(bounded(time, EARLIEST_UNIX_S, LATEST_UNIX_S, "time"))
    request.station.set_time(unix_s, request.origin, confirmed=True)
    request.station.recorder.save()  # the next boot judges a computer's time by this one


def maintenance(request: "Request") -> None:
    request.station.restart = MAINTENANCE

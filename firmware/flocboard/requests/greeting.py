"""The handshake, the time of day, and the restart for the installer."""

import sys

from flocboard import VERSION
from flocboard.comms.frames import PROTOCOL
from flocboard.compat import const
from flocboard.errors import bounded
from flocboard.quantities import EARLIEST_UNIX_S, LATEST_UNIX_S
from flocboard.storage.store import MAINTENANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App

_DRIFT = const(1000)  # no crystal gains more than one part in this many


def hello(app: "App", time: int | None = None) -> dict:
    """A computer's clock may be wrong, so it is never refused and never turns the board's back."""
    app.session.clear()
    if isinstance(time, (int, float)) and EARLIEST_UNIX_S <= time <= LATEST_UNIX_S:
        _offer_time(app, int(time))
    return {
        "protocol": PROTOCOL,
        "firmware": VERSION,
        "platform": app.board.platform,
        "machine": getattr(sys.implementation, "_machine", None),
        "simulated": app.board.simulated,
        "time": app.clock.unix_s(),
    }


def _offer_time(app: "App", unix_s: int) -> None:
    if any(feature.doubts_time(unix_s) for feature in app.features.values()):
        return
    ours_s, gained_s = app.clock.unix_s(), (app.clock.s - app.time_set_s) // _DRIFT
    if ours_s is None or (abs(unix_s - ours_s) > 2 and unix_s >= ours_s - gained_s):
        app.set_time(unix_s)


def set_time(app: "App", time: int) -> None:
    app.set_time(int(bounded(time, EARLIEST_UNIX_S, LATEST_UNIX_S, "The time")), sure=True)


def maintenance(app: "App") -> None:
    app.restart = MAINTENANCE

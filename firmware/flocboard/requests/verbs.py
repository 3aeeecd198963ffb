"""Each verb of the serial protocol, and the function that takes the request and its arguments."""

from flocboard.errors import Refused
from flocboard.requests import (
    calibration,
    entries,
    greeting,
    jars,
    operations,
    replay,
    selftest,
    status,
    swap,
    transfer,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from flocboard.station.station import Station

VERBS: "dict[str, Callable]" = {
    "hello": greeting.hello,
    "time": greeting.set_time,
    "maintenance": greeting.maintenance,
    "status": status.full_status,
    "mode": operations.set_mode,
    "ack": operations.acknowledge,
    "flow": entries.enter_flow,
    "value": entries.enter_value,
    "jar": jars.add_jar,
    "jars": jars.list_jars,
    "jar_correct": jars.correct_jar,
    "jar_remove": jars.remove_jar,
    "jar_clear": jars.clear_jars,
    "curve": jars.curve,
    "hold": calibration.hold_probe,
    "sample": calibration.sample_probe,
    "calibrate": calibration.calibrate,
    "drawdown": calibration.drawdown,
    "stop_test": calibration.stop_test,
    "apply": swap.apply,
    "rollback": swap.rollback,
    "put": transfer.put,
    "list": transfer.listing,
    "get": transfer.get,
    "keep": transfer.keep,
    "restore": transfer.restore,
    "replay_start": replay.start,
    "replay": replay.run,
    "replay_end": replay.end,
    "selftest": selftest.selftest,
}


def function_of(station: "Station", verb: str) -> "Callable":
    for feature in station.features.values():
        if verb in feature.VERBS:
            return getattr(feature, verb)
    if verb not in VERBS:
        raise Refused("unknown_verb", verb=verb)
    return VERBS[verb]

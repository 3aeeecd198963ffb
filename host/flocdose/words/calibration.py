"""The steps of each calibration, and its result, for the command line and the console alike."""

from datetime import date

from flocboard.quantities import quantity_of
from flocboard.requests.probe_fit import electrode
from flocdose.message import Message, joined
from flocdose.units import Units

PROBE_BEGIN = Message("The board holds its dose while the probe is out of the water.")
PROBE_STANDARD = Message("Rinse the probe, put it in a standard, and give the standard's value.")
PROBE_BACK = Message("Rinse the probe and put it back in the water.")
PUMP_BEGIN = Message(
    "Feed the pump from a measuring cylinder, against its usual back pressure, and lead what it "
    "gives to waste."
)
PUMP_RUN = Message("Fill the cylinder and note its level.")
PUMP_MEASURE = Message("How many mL did it draw? Leave it empty if the pump stalled.")
LOOP_BEGIN = Message(
    "Put a milliammeter in series with the loop. Switch the pump off, or lead what it gives to "
    "waste. The board holds the loop at a low current and then at a high one."
)
LOOP_MEASURE = Message("How many mA does the meter show?")

_STANDARDS = {
    "ph": Message("two or three buffers, such as 7 and then 4"),
    "conductivity": Message(
        "one to three standards near your water, by their values in uS/cm at 25 C"
    ),
    "turbidity": Message(
        "one to three standards in NTU, such as clean water and one near your worst"
    ),
}


def standards_for(name: str) -> Message:
    """A sentence that says which standards a probe needs."""
    return Message("Use {0}.", _STANDARDS.get(quantity_of(name), Message("one to three standards")))


def describe(name: str, entry: dict | None, units: Units) -> Message:
    """One of the state's `calibrations`."""
    if not entry:
        return Message("not calibrated; the site file's values apply")
    result = entry["result"]
    if isinstance(result[0], list):
        feeds = ((units.text(ml_min, "mL/min"), duty) for duty, ml_min in result)
        text = joined((Message("{0} at duty {1:g}", *feed) for feed in feeds), ", ")
    elif quantity_of(name) == "ph":
        text = Message("slope {0:.1f}%, {1:.0f} mV at pH 7", *electrode(*result))
    else:
        text = Message("gain {0:.4f}, offset {1:.4g}", *result)
    return text + (f" ({date.fromtimestamp(entry['unix_s'])})" if entry["unix_s"] else "")

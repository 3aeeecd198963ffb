"""Whether a valid site can do its job: the pumps' feeds, the meter's pulses, and the heap."""

from collections.abc import Iterator
from dataclasses import dataclass

from flocboard.control.chemical import litres_per_gram
from flocboard.control.flow import nominal_m3_h
from flocboard.control.pump import Pump
from flocboard.drivers.devices import pumps_of
from flocboard.quantities import COAGULANT, SETTLED
from flocdose.site import boards, files, heap
from flocdose.units import Units, figure

_PEAK_NOMINALS = 2  # the most flow that a pulse meter must be able to count
_MOST_PULSE_HZ = 500
_BASIN_HOURS = (5 / 60, 72)
_DOSES = {"min_mg_l": "least", "fallback_mg_l": "fallback", "dose_mg_l": "fixed"}
_DOSES |= {"max_mg_l": "greatest"}


@dataclass(frozen=True)
class Feed:
    """What one pump does for one of its site's doses, at nominal flow."""

    pump: str
    dose: str  # least, fallback, fixed or greatest
    mg_l: float
    l_h: float
    capacity_l_h: float
    duty: float

    @property
    def is_beyond(self) -> bool:
        return self.l_h > self.capacity_l_h


def feeds(settings: dict) -> Iterator[Feed]:
    m3_h = nominal_m3_h(settings["flow"])
    for chemical, spec in settings["pumps"].items():
        for name, fault_alarm, own in pumps_of(chemical, spec):
            pump = Pump(name, fault_alarm)
            pump.configure(own, own["curve"])
            for key, dose in _DOSES.items():
                if spec.get(key):
                    l_h = spec[key] * m3_h * litres_per_gram(spec)
                    yield Feed(name, dose, spec[key], l_h, pump.capacity_l_h, pump.duty_for(l_h))


def review(settings: dict, table: bytes | None = None, source: str = "The site") -> list[str]:
    """Refuse a site that cannot work, or else describe it. `table` is its compiled model."""
    if fault := next(faults(settings), None):
        raise files.located(fault, source)
    memory = heap.check(settings, table, boards.load(settings["site"]["board"]))
    return [*_feed_lines(settings), memory, *_cautions(settings)]


def faults(settings: dict) -> Iterator[str]:
    """Each begins with the setting to correct."""
    units = Units.of(settings)
    for feed in feeds(settings):
        if feed.is_beyond and feed.dose != "greatest":
            chemical = settings["pumps"][feed.pump.partition(".")[0]]
            yield (
                f"pumps.{feed.pump}.curve ends at {_rate(feed.capacity_l_h, units)}, but the "
                f"{feed.dose} dose of {feed.mg_l:g} mg/L needs {_rate(feed.l_h, units)} at nominal "
                f"flow. Check the curve, flow.nominal and strength_percent, which says "
                f"{chemical['strength_percent']:g}%, or fit a larger pump."
            )
    flow = settings["flow"]
    hours = settings["trim"]["basin_m3"] / nominal_m3_h(flow) if "trim" in settings else 1
    if not _BASIN_HOURS[0] <= hours <= _BASIN_HOURS[1]:
        yield (
            f"trim.basin_m3 holds {figure(hours, 3)} hours of nominal flow, as no basin does. "
            "Give the water between the dosing point and the probe in m3, or give basin_gal."
        )
    if flow["kind"] == "pulses":
        peak_hz = _PEAK_NOMINALS * nominal_m3_h(flow) / 3.6 / flow["litres_per_pulse"]
        rate = f"{figure(peak_hz, 3)} pulses a second at {_PEAK_NOMINALS} times nominal flow"
        longest_ms = int(500 / peak_hz)  # the contact is closed for half of each pulse
        if peak_hz > _MOST_PULSE_HZ:
            yield (
                f"flow.litres_per_pulse gives {rate}, and the board counts up to {_MOST_PULSE_HZ}. "
                "Set the meter to more volume for each pulse."
            )
        elif flow["debounce_ms"] > longest_ms:
            yield f"flow.debounce_ms would miss some of {rate}. Give {longest_ms} or less."


def _rate(l_h: float, units: Units) -> str:
    return f"{units.text(l_h, 'L/h', 3)} ({figure(l_h * 1000 / 60, 3)} mL/min)"


def _feed_lines(settings: dict) -> Iterator[str]:
    units = Units.of(settings)
    yield f"At the nominal flow of {units.text(nominal_m3_h(settings['flow']), 'm3/h')}:"
    for feed in feeds(settings):
        duty = "more than the pump can give" if feed.is_beyond else f"duty {feed.duty:.1%}"
        yield (
            f"  {feed.pump}, {feed.dose} dose of {feed.mg_l:g} mg/L: "
            f"feed {_rate(feed.l_h, units)}, {duty}"
        )


def _cautions(settings: dict) -> Iterator[str]:
    if "call_pin" not in settings["contacts"]:
        yield (
            "This plant has no call relay, so nobody is fetched when a probe fails, a storm comes "
            "or the board dies. Wire contacts.call_pin to an autodialler or a horn."
        )
    if not settings["contacts"]["healthy_stops_plant"]:
        yield (
            "The healthy contact is not known to stop this plant, so undosed water could pass. "
            "Once you have seen it stop the water, set contacts.healthy_stops_plant = true."
        )
    if not ("chemical_flow_pin" in settings["pumps"][COAGULANT] or SETTLED in settings["inputs"]):
        yield (
            "Nothing here can see a blocked line or a pump that has lost its prime. "
            "Fit pumps.coagulant.chemical_flow_pin or [inputs.settled_turbidity]."
        )

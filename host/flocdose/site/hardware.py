"""Check that a site's pins and signals suit its board."""

from collections.abc import Iterator
from itertools import combinations

from flocboard.control.signals import FAULT_HIGH_MA, FAULT_LOW_MA, line, parse_channel
from flocboard.drivers.devices import pumps
from flocboard.errors import Refused
from flocdose.site.boards import BoardType
from flocdose.site.schema import sections

_ADS_RANGE_V = (0.0, 3.3)  # it is supplied at 3.3 V, and no input may exceed its supply
_JOBS = {
    "tx_pin": "uart_tx",
    "rx_pin": "uart_rx",
    **dict.fromkeys(("pump_pin", "healthy_pin", "call_pin", "heartbeat_pin"), "output"),
    **dict.fromkeys(("direction_pin", "sda_pin", "scl_pin", "onewire_pin"), "output"),
    **dict.fromkeys(("up_pin", "down_pin", "enter_pin", "back_pin"), "button"),
}


def check(settings: dict, board: BoardType) -> None:
    claims = list(_claims(settings))
    used: dict[str, str] = {}
    taken = pins_used(settings)
    for place, job, number in claims:
        label = f"ads{number}" if job == "ads" else f"GPIO {number}"
        if job == "ads":
            free = [f"ads{n}" for n in range(8) if ("ads", n) not in [c[1:] for c in claims]]
        else:
            free = [str(pin) for pin in board.pins[job] if pin not in taken]
        fix = f"Free for this job: {', '.join(free) or 'none'}."
        if job != "ads" and number not in board.pins[job]:
            raise Refused(f"{place} is {label}, which cannot do that on the {board.title}. {fix}")
        if label in used:
            raise Refused(f"{place} is {label}, which {used[label]} uses too. {fix}")
        used[label] = place

    on_bus = [f"[{title}]" for title in ("clock", "panel") if title in settings]
    on_bus += [place for place, job, _ in claims if job == "ads"]
    if on_bus and len(settings["ads1115"]) < 2:
        raise Refused(f"ads1115 needs sda_pin and scl_pin, since {on_bus[0]} is on that bus.")
    if settings["ads1115"] and not on_bus:
        raise Refused("ads1115 has no use, since nothing is on that bus. Remove the section.")
    for path, spec in sections(settings):
        if "channel" in spec:
            _check_signal(path, spec, board)
    if "pwm_slices" in board.pins:
        _check_slices(settings, board.pins["pwm_slices"])


def pins_used(settings: dict) -> set[int]:
    return {number for _, job, number in _claims(settings) if job != "ads"}


def _claims(settings: dict) -> Iterator[tuple[str, str, int]]:
    for path, spec in sections(settings):
        for key, value in spec.items():
            if key.endswith("_pin"):
                yield f"{path}.{key}", _JOBS.get(key, "input"), value
            elif key == "channel" and (channel := parse_channel(value)):
                yield f"{path}.{key}", "ads" if channel[0] == "ads" else "adc", channel[1]


def _check_signal(path: str, spec: dict, board: BoardType) -> None:
    on_ads = spec["channel"].startswith("ads")
    least_v, most_v = _ADS_RANGE_V if on_ads else (board.adc["low_v"], board.adc["high_v"])
    if spec["kind"] == "current":
        low_v, high_v = (ma * spec["shunt_ohm"] / 1000 for ma in (FAULT_LOW_MA, FAULT_HIGH_MA))
        key, lower, higher = "shunt_ohm", "Use 100 ohm.", "Use 100 ohm."
    else:
        low_v, high_v = line(spec)[:2]
        ratio = int(100 * spec["divider"] * most_v / high_v) / 100
        key, lower = "divider", f"Fit a voltage divider of {ratio} or less, and give it here."
        higher = "Wire it to an ADS1115."
    if high_v > most_v or low_v < least_v:
        place = f"{path}.{key if high_v > most_v or key == 'shunt_ohm' else 'channel'}"
        raise Refused(
            f"{place} puts {low_v:.3g} to {high_v:.3g} V on {spec['channel']}, which reads "
            f"{least_v:g} to {most_v:g} V. {higher if low_v < least_v else lower}"
        )


def _check_slices(settings: dict, slices: int) -> None:
    driven = [(name, spec) for name, _, spec in pumps(settings) if "pwm_hz" in spec]
    for (first, a), (second, b) in combinations(driven, 2):
        pins = [spec["pump_pin"] % (2 * slices) for spec in (a, b)]
        if pins[0] == pins[1] or (pins[0] // 2 == pins[1] // 2 and a["pwm_hz"] != b["pwm_hz"]):
            raise Refused(
                f"pumps.{second}.pump_pin shares its PWM generator with pumps.{first}.pump_pin. "
                "Move one of them by two pins."
            )

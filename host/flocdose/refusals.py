"""The words for each of the board's refusals, which it gives as a code, a field and values."""

from collections.abc import Callable, Mapping
from typing import Any

from flocdose.errors import InputError, LinkError, NeedsConfirming
from flocdose.message import Message, command, flag, joined
from flocdose.names import named
from flocdose.units import Units
from flocdose.wording import counted, duration, printable

# By code: the template, and then the keys of the values that fill it.
CODES: dict[str, tuple[str, ...]] = {
    # Any request
    "unknown_verb": ("The board has no command {0}, with this firmware and this site.", "verb"),
    "bad_request": ("The board could not use that request ({0}).", "detail"),
    "unknown_name": ("{0} is not {1} here. There are: {2}.", "name", "kind", "known"),
    "out_of_range": ("{0} must be a number from {1} to {2}.", "field", "low", "high"),
    "not_configured": ("The board has no settings yet. Run {0} first.", "configure"),
    "dosing": (
        "The board is dosing or testing a pump, and {0} needs the mode Off or Shadow.",
        "job",
    ),
    "moved": (
        "Someone changed {0} {1}, {2} ago, so nothing was done. Look again, and repeat it if it "
        "is still right.",
        "subject",
        "origin",
        "ago_s",
    ),
    "too_late": ("The request reached the board too late, so nothing was done. Try again.",),
    "in_effect_unsaved": (
        "The change to {0} is in effect, but the flash failed, so a restart would undo it.",
        "subject",
    ),
    "nothing_saved": ("The board's flash failed ({0}). Nothing has changed.", "detail"),
    "large_change": ("This {0} {1}, from {2} to {3}.", "direction", "what", "before", "after"),
    # The operator's entries
    "shadow_stops_dosing": (
        "Shadow stops the pumps and leaves the plant running, so other equipment must dose.",
    ),
    "flow_is_measured": ("This site measures its flow, so a flow cannot be entered.",),
    "fixed_flow_zero": ("A fixed flow cannot be 0. Stop the plant, or set the mode to Off.",),
    "fixed_dose": ("The coagulant dose is fixed, so a jar test cannot change it.",),
    "no_reading": (
        "The board has no trusted {0} for when that water was sampled. Measure the sample, and "
        "give that reading with the test.",
        "name",
    ),
    "no_such_test": ("The board has no such jar test. It may have been removed.",),
    # Calibration
    "readings_not_rising": ("The readings do not rise with the standards. {0}", "cure"),
    "buffers_too_close": ("The buffers must be at least 2 pH apart, such as 4 and 7.",),
    "electrode_slope": (
        "The electrode's slope is {0:.1f}%, and {1} to {2}% passes. {3}",
        "percent",
        "low",
        "high",
        "cure",
    ),
    "electrode_zero": (
        "The electrode gives {0:.0f} mV at pH 7, over {1} from zero. {2}",
        "mv",
        "most",
        "cure",
    ),
    "probe_gain": (
        "The probe reads {0:.0f}% of the standard, and {1} to {2}% passes. {3}",
        "percent",
        "low",
        "high",
        "cure",
    ),
    "probe_zero": ("The probe's zero is out by over {0:.0f}% of its range. {1}", "percent", "cure"),
    "standards_not_in_line": ("The standards do not lie on one line. {0}", "cure"),
    "curve_points": (
        "A pump's curve needs {0} to {1} runs in which it gave something.",
        "fewest",
        "most",
    ),
    "curve_not_rising": (
        "The feed must rise with the duty, and at duty {0:g} it does not.",
        "duty",
    ),
    "replay_running": ("A replay is holding the pumps off. Wait for it to end.",),
    "replay_ended": ("The board has left the replay. Start it again.",),
    "pump_tripped": ("The {0} pump is tripped. Clear its alarm first.", "pump"),
    # Settings and models
    "nothing_staged": ("Nothing was sent to apply.",),
    "not_staged": (
        "What was sent did not arrive whole, or someone has sent something else since. Send it "
        "again.",
    ),
    "out_of_order": ("The transfer was interrupted. Send it again.",),
    "bad_table": ("The board cannot use that model: {0}.", "detail"),
    "bad_water": ("{0}", "detail"),  # a simulator's own words
    "settings_damaged": ("The settings are damaged. Send them again.",),
    "unsafe_settings": ("The board will not dose without a safe {0}.", "field"),
    "model_needs_input": (
        "The model for {0} needs {1}, which the site lacks. Add it to the site's inputs, as a "
        "probe or a lab value.",
        "output",
        "name",
    ),
    "model_input_unit": (
        "The model takes {0} in {1}, and the site gives it in {2}.",
        "name",
        "model_unit",
        "site_unit",
    ),
    "model_lacks_output": (
        "The {0} pump follows {1}, which the model does not give. It gives: {2}.",
        "pump",
        "output",
        "known",
    ),
    "model_output_unit": (
        "The {0} pump needs {1}, and the model gives {2} in {3}. Have it follow a dose.",
        "pump",
        "site_unit",
        "output",
        "model_unit",
    ),
    "model_basis": (
        "The model's dose basis is {0}, and the {1} pump's is {2}. Train with the {3} that the "
        "records use, and make the site's basis and strength agree with it.",
        "model_basis",
        "pump",
        "site_basis",
        "--basis",
    ),
    "limit_on_nothing": (
        "There is a limit on {0}, which is neither an input nor a model's estimate.",
        "name",
    ),
    "other_plant": (
        "This board is dosing at {0}, and the site is for {1}.",
        "dosing_at",
        "site_for",
    ),
    "rewires_while_dosing": (
        "This rewires {0} on a board that is dosing. Is it this plant's site?",
        "setting",
    ),
    "many_changes_while_dosing": (
        "This changes {0} settings on a board that is dosing. Is it this plant's site?",
        "count",
    ),
    "curve_of_old_drive": (
        "The {0} pump's curve was measured with the old drive settings, and holds only for those.",
        "pump",
    ),
    "discards_calibrations": ("This discards the calibration of {0}.", "names"),
    "discards_entries": ("This discards what was entered: {0}.", "entries"),
    "no_previous_model": ("The board has no earlier model to go back to.",),
    "rolled_back_before": ("This returns to a model that was rolled back before.",),
    "rollback_takes_settings": (
        "The earlier model does not suit the present settings, so its own settings come back too.",
    ),
    # Backups and the self-test
    "no_such_file": ("The board has no file {0}.", "name"),
    "not_of_backup": ("{0} is not a whole file of a backup.", "name"),
    "backup_too_new": ("The backup is from newer firmware. Install that first.",),
    "pin_in_use": ("The site has another use for one of those pins.",),
    "wrong_current": (
        "The {0} input reads {1:.3g} mA for {2:g} mA, which fits neither of the maker's scales. "
        "Check the current and the wiring.",
        "name",
        "read",
        "known",
    ),
    "no_watchdog": ("The board's watchdog is not running, so it cannot be tested.",),
}
# Those that a job at the panel can meet, in a line of its display.
ON_PANEL = {
    "moved": "Changed meanwhile",
    "out_of_range": "Out of range",
    "unknown_name": "No longer there",
    "no_such_test": "No longer there",
    "fixed_flow_zero": "Flow cannot be 0",
    "fixed_dose": "The dose is fixed",
    "nothing_saved": "Memory failing",
    "in_effect_unsaved": "Memory failing",
}

# By the key of a value: the words for what the board may give there. {0} is an input or a pump.
TERMS = {
    "kind": {
        "alarm": "an alarm",
        "doubtful_input": "an input that needs proving",
        "input": "an input",
        "lab value": "a lab value",
        "mode": "a mode",
        "probe": "a probe",
        "probe or pump": "an analog probe or a pump",
        "pump": "a pump",
        "signal": "a signal",
        "staged file": "a kind of file",
        "tank": "a tank",
    },
    "field": {
        "ago_s": "The sample's age",
        "celsius": "The standard's temperature",
        "dose_mg_l": "The dose",
        "duty": "The duty",
        "litres": "What the tank now holds",
        "m3_h": "The flow",
        "ml_min": "The feed",
        "nominal": "The reading",
        "readings": "The sample's {0}",
        "seconds": "The length of time",
        "standard": "The standard",
        "standards": "The count of standards",
        "value": "The value",
    },
    "job": {
        "drawdown": "a drawdown test",
        "prove": "proving an input",
        "replay": "a replay",
        "restore": "restoring a backup",
        "selftest": "the self-test",
    },
    "subject": {
        "calibration": "the calibration of {0}",
        "calls": "the alarms",
        "flow": "the flow",
        "hold": "the probe's hold",
        "jar": "the jar tests",
        "mode": "the mode",
        "model": "the model",
        "settings": "the settings",
        "stock": "the {0} stock",
        "value": "the value of {0}",
    },
    "origin": {
        "board": "at the board",
        "modbus": "by SCADA",
        "panel": "at the panel",
        "usb": "from a computer",
    },
    "what": {
        "curve": "the {0} pump's measured feed",
        "dose_mg_l": "the {0} dose",
        "duty": "the {0} duty",
        "fallback_mg_l": "the {0} fallback dose",
        "feed_l_h": "the {0} feed",
        "flow": "the flow",
    },
}
_CURE = Message(
    "Check the standards, clean the probe and try again; if it fails again, replace it."
)
_ERRORS = {"confirm": NeedsConfirming, "refused": InputError}
Values = Mapping[str, Any]


def error_of(outcome: str, refusal: Any, units: Units) -> InputError | LinkError:
    """From the outcome and the payload of a reply. Firmware before 0.3.0 gives plain text."""
    kind = _ERRORS.get(outcome, LinkError)
    if isinstance(refusal, str):
        return kind(printable(refusal))
    error = kind(message_of(refusal["code"], refusal["field"], refusal["values"], units))
    vars(error).update(refusal)
    return error


def from_firmware(refused: Any, units: Units) -> InputError | LinkError:
    """For the firmware's own exception, where the host runs one of its checks."""
    refusal = {"code": refused.code, "field": refused.field, "values": refused.values}
    return error_of(refused.OUTCOME, refusal, units)


def message_of(code: str, field: str | None, values: Values, units: Units) -> Message:
    if code not in CODES:
        return Message("The board refused ({0}). Upgrade flocdose to see why.", printable(code))
    template, *keys = CODES[code]
    if (code, values.get("subject")) == ("moved", "calls"):
        return Message("A new alarm has called, so none was acknowledged. Look again.")
    return Message(template, *(_value(key, {"field": field, **values}, units) for key in keys))


def _value(key: str, values: Values, units: Units) -> Any:
    if key in _DERIVED:
        return _DERIVED[key](values)
    value = values[key]
    if key in TERMS:
        return _term(key, value, values.get("name", ""))
    if key in ("low", "high", "before", "after"):
        return _amount(value, values.get("unit", ""), units)
    if isinstance(value, list):
        return joined(map(printable, value), ", ") or Message("none")
    if key in ("name", "pump") and "kind" not in values:  # an unknown name is quoted as typed
        return named(printable(value))
    if value in (None, ""):
        return Message("not stated")
    return printable(value) if isinstance(value, str) else value


def _term(key: str, value: str, name: str) -> str:
    """One such as "stock.coagulant" carries its own name."""
    term, _, own_name = value.partition(".")
    if term not in TERMS[key]:
        return printable(value)
    return Message(TERMS[key][term], named(own_name or name))


def _amount(value: float, unit: str, units: Units) -> str:
    return duration(value) if unit == "s" else units.text(value, "" if unit == "pH" else unit)


def _direction(values: Values) -> Message:
    rises = values["after"] > values["before"]
    return Message("more than doubles") if rises else Message("more than halves")


def _entries(values: Values) -> Message:
    tests = counted(values["jars"], "jar test") if values["jars"] else ""
    return joined([*map(named, values["names"]), tests], ", ")


# The keys in CODES that are not the board's own.
_DERIVED: dict[str, Callable[[Values], str]] = {
    "--basis": lambda _: flag("--basis"),
    "ago_s": lambda values: duration(values["ago_s"]),
    "configure": lambda _: command("configure", "site.toml"),
    "cure": lambda _: _CURE,
    "direction": _direction,
    "entries": _entries,
}

"""A complete site, with no model, from the answers to the plain questions."""

import math
from collections.abc import Mapping
from typing import Any

from flocboard.contract.settings import Settings
from flocboard.quantities import DOSED_PH, SETTLED
from flocdose.errors import InputError
from flocdose.message import Message, flag, joined
from flocdose.site import boards, files, review, template, us_units
from flocdose.site.faults import SiteError
from flocdose.site.questions import Question, questions
from flocdose.site.schema import SECTIONS
from flocdose.typed import number, within

__all__ = ["Question", "questions", "site_from", "site_text"]

_MOST_TRAVEL_MIN = 8 * 60
_TO_WAKE_S = 900  # added to the journey, to take the call and to find the fault
_MOST = {"specific_gravity": 3, "strength": 100}  # so 1.330 is not suspected of being 1330
_PUMP = "pumps.coagulant"
# The question that each setting comes from, which is where its fault is shown.
_ASKED_BY = {
    "site.name": "name",
    "flow.nominal": "flow",
    "flow.at_20ma": "flow_top",
    "inputs.turbidity": "turbidity_top",
    "inputs.turbidity.at_20ma": "turbidity_top",
    f"inputs.{SETTLED}": "settled_top",
    f"inputs.{SETTLED}.at_20ma": "settled_top",
    f"limits.{SETTLED}.high": "settled_limit",
    f"{_PUMP}.dose_chart": "dose",
    f"{_PUMP}.fallback_mg_l": "dose",
    f"{_PUMP}.min_mg_l": "least_dose",
    f"{_PUMP}.max_mg_l": "most_dose",
    f"{_PUMP}.strength_percent": "strength",
    f"{_PUMP}.specific_gravity": "specific_gravity",
    f"{_PUMP}.strokes_per_minute": "strokes",
    f"{_PUMP}.curve": "pump_top",
    f"{_PUMP}.curve_gph": "pump_top",
}


def site_from(answers: Mapping[str, str], language: str = "en", timezone: str = "UTC") -> Settings:
    """Checked settings. Each fault of a SiteError has its question's key as its field."""
    return files.parse(site_text(answers, language, timezone), "")


def site_text(answers: Mapping[str, str], language: str = "en", timezone: str = "UTC") -> str:
    """As `site_from`, as a commented site file."""
    said = _read_all(answers)
    board = boards.load(said["board"])
    choices = template.Choices(said["name"], said["units"], language, timezone, said["drive"])
    sections = template.plant(board, template.PROBES, None, choices)
    _fill_instruments(sections, said)
    sections[_PUMP] |= _coagulant(said)
    sections["timing"] = _timing(said["travel"])
    text = template.finished_site(sections, board)
    try:
        files.parse(text, "", review.faults)
    except SiteError as error:
        _refuse([InputError(e.args[0], _ASKED_BY.get(e.field or "")) for e in error.faults])
    return text


def read(question: Question, answers: Mapping[str, str]) -> Any:
    """One answer as a value, which is "" if an optional question was left blank."""
    typed, key = question.answer(answers), question.key
    if not typed and not question.optional:
        raise InputError(Message("{0} needs an answer.", flag(key)), key)
    if question.options and typed not in question.options:
        listed = ", ".join(question.options)
        raise InputError(Message("{0} must be one of {1}.", flag(key), listed), key)
    if question.kind != "number" or not typed:
        return typed
    if key == "travel":
        return within(typed, 0, _MOST_TRAVEL_MIN, flag(key), "min", key)
    if (value := number(typed, flag(key), key, _MOST.get(key, math.inf))) <= 0:
        raise InputError(Message("{0} must be more than 0.", flag(key)), key)
    return _short(value)


def _read_all(answers: Mapping[str, str]) -> dict[str, Any]:
    said, faults = {}, []
    for question in questions(answers):
        try:
            said[question.key] = read(question, answers)
        except InputError as error:
            # Until there is a usual dose, the limits that are suggested from it are blank too.
            if question.answer(answers) or not question.detail:
                faults.append(error)
    top = said.get("turbidity_top")
    if top and said.get("turbidity", 0) >= top:
        beyond = Message("{0} is beyond the meter's range. Check both.", flag("turbidity"))
        faults.append(InputError(beyond, "turbidity"))
    _refuse(faults)
    return said


def _refuse(faults: list[InputError]) -> None:
    if faults:
        raise SiteError(joined((each.args[0] for each in faults), "\n"), faults)


def _fill_instruments(sections: template.Sections, said: dict[str, Any]) -> None:
    sections["flow"] |= {"nominal": said["flow"], "at_20ma": said["flow_top"]}
    if not said["flow_top"]:
        sections["flow"] = {
            "kind": "fixed",
            "unit": sections["flow"]["unit"],
            "nominal": said["flow"],
        }
    ph_top = 14 if said["ph_meter"] == "yes" else None
    tops = {"turbidity": said["turbidity_top"], SETTLED: said["settled_top"], DOSED_PH: ph_top}
    for name, top in tops.items():
        if top:
            sections[f"inputs.{name}"] |= {"at_4ma": 0, "at_20ma": top}
        else:
            for path in (f"inputs.{name}", f"limits.{name}"):
                sections[path] = template.Unused(sections[path])
    if said["settled_top"]:
        path = f"limits.{SETTLED}"
        sections[path] = sections[path] | {"high": said["settled_limit"]}


def _coagulant(said: dict[str, Any]) -> dict[str, Any]:
    in_gallons = said["units"] == "us"
    top = said["pump_top"] if in_gallons else said["pump_top"] * 1000 / 60
    lowest_duty = 0.3 if said["drive"] == "pwm" else 0.1  # a DC motor stalls at a low duty
    curve = [[duty, _short(duty * top)] for duty in (lowest_duty, 1)]
    return {
        "dose_chart": [[said["turbidity"], said["dose"]]],
        "chemical": said["chemical"],
        "basis": "product" if said["strength"] == 100 else "dry",
        "min_mg_l": said["least_dose"],
        "max_mg_l": said["most_dose"],
        "fallback_mg_l": said["dose"],
        "specific_gravity": said["specific_gravity"],
        "strength_percent": said["strength"],
        "curve_gph" if in_gallons else "curve": curve,
    } | ({"strokes_per_minute": said["strokes"]} if "strokes" in said else {})


def _timing(travel_min: float) -> dict[str, int]:
    """The plant keeps running on what it knows until someone can be there."""
    usual = {setting.key: setting.default for setting in SECTIONS["timing"]}
    arrives_s = round(60 * travel_min) + _TO_WAKE_S
    return {key: max(usual[key], arrives_s) for key in ("answer_s", "nominal_flow_s")}


def _short(value: float) -> float:
    return us_units.scaled(value, 1)

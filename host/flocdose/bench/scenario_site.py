"""Fit a scenario and a site to each other."""

import copy
import json
import re

from flocboard.contract.settings import Settings
from flocboard.quantities import COAGULANT, DOSED_PH, PH_PUMP, SETTLED
from flocdose.bench.bench_site import FLOW_M3_H, bench_site
from flocdose.bench.scenario_file import Scenario
from flocdose.bench.trace import Candidate
from flocdose.errors import InputError
from flocdose.site import editing, files, schema

OTHER = "other"  # stands for a probe of the model that is not turbidity
_PUMP = f"pumps.{COAGULANT}"
_OPTIONAL = (*schema.OPTIONAL, *(f"{_PUMP}.{part}" for part in schema.UNDER_PUMP))


def full_bench(candidate: Candidate, needs: list[str]) -> dict:
    """The bench site with probes on the treated water, a caustic pump, and the parts needed."""
    site = bench_site([*candidate.ranges, SETTLED, DOSED_PH], candidate.ranges)
    coagulant = site["pumps"][COAGULANT]
    caustic = {key: coagulant[key] for key in ("drive", "pwm_hz", "curve")}
    caustic |= {"follow": "fixed", "dose_mg_l": 5, "min_mg_l": 0, "max_mg_l": 20, "pump_pin": 20}
    caustic |= {"specific_gravity": 1.27, "strength_percent": 25, "chemical": "caustic"}
    site["pumps"][PH_PUMP] = caustic
    parts = {
        "trim": {"target_ntu": 2, "basin_m3": 2 * FLOW_M3_H},
        "clock": {},
        "panel": {"up_pin": 2, "down_pin": 3, "enter_pin": 8, "back_pin": 21},
    }
    pump_parts = {
        "standby": {"pump_pin": 19, "curve": coagulant["curve"], "pump_fault_pin": 9},
        "tank": {"capacity_l": 2000},
    }
    site |= {name: part for name, part in parts.items() if name in needs}
    coagulant |= {name: part for name, part in pump_parts.items() if f"{_PUMP}.{name}" in needs}
    if f"{_PUMP}.duty_4ma" in needs:
        coagulant |= {"drive": "current", "duty_4ma": 0.2}
    return files.checked(site, "the bench site")


def _probes(candidate: Candidate, settings: Settings) -> list[str]:
    return [name for name in candidate.ranges if "spike_s" in settings["inputs"].get(name, ())]


def _other(candidate: Candidate, settings: Settings) -> str | None:
    return next((name for name in _probes(candidate, settings) if name != "turbidity"), None)


def lacking(scenario: Scenario, candidate: Candidate, settings: Settings) -> str | None:
    """What the site would need for the scenario to apply."""
    have = {*files.flatten(settings), *dict(schema.sections(settings))}
    have |= {*_probes(candidate, settings), *[OTHER] * bool(_other(candidate, settings))}
    need = next((need for need in scenario.needs if need not in have), None)
    return "a second probe" if need == OTHER else need


def with_other_named(scenario: Scenario, candidate: Candidate, settings: Settings) -> Scenario:
    other = _other(candidate, settings)
    if not other or OTHER in settings["inputs"]:
        return scenario
    text = scenario.model_dump_json(by_alias=True, exclude_unset=True)
    return Scenario.model_validate(json.loads(re.sub(rf'"{OTHER}(?=[".])', f'"{other}', text)))


def fitted(scenario: Scenario, settings: Settings) -> dict:
    """The site as the scenario has it, which may be too poor to do its job, on purpose."""
    settings, without = copy.deepcopy(settings), list(scenario.without)
    if not scenario.treatment and "trim" not in scenario.needs:
        without.append("trim")  # it would run to a limit, on water that never answers
    for path in without:
        if path not in _OPTIONAL:
            raise InputError(f"without takes {', '.join(_OPTIONAL)}, and not {path}.")
        parent = settings if path in schema.OPTIONAL else settings["pumps"][COAGULANT]
        parent.pop(path.rpartition(".")[2], None)
    return editing.with_values(settings, scenario.site, "[site]")

"""Fit a scenario and a site to each other."""

import copy
import json
import re
from typing import Any

from flocboard.contract.settings import Settings
from flocboard.quantities import COAGULANT, DOSED_PH, PH_PUMP, SETTLED
from flocdose.bench.bench_site import FLOW_M3_H, bench_site
from flocdose.bench.scenario_file import Scenario
from flocdose.bench.trace import Candidate
from flocdose.errors import InputError
from flocdose.site import editing, files, schema

OTHER = "other"  # stands for a probe of the model that is not turbidity
MODEL = "model"
_PUMP = f"pumps.{COAGULANT}"
_OPTIONAL = (*schema.OPTIONAL, *(f"{_PUMP}.{part}" for part in schema.UNDER_PUMP))


def full_bench(candidate: Candidate, needs: list[str]) -> Settings:
    """The bench site with probes on the treated water, a caustic pump, and the parts needed."""
    site: Any = bench_site([*candidate.ranges, SETTLED, DOSED_PH], candidate.ranges)
    coagulant = site["pumps"][COAGULANT]
    caustic = {key: coagulant[key] for key in ("drive", "pwm_hz", "curve")}
    caustic |= {"follow": "fixed", "dose_mg_l": 5, "min_mg_l": 0, "max_mg_l": 20, "pump_pin": 20}
    caustic |= {"specific_gravity": 1.27, "strength_percent": 25, "chemical": "caustic_soda"}
    if f"pumps.{PH_PUMP}.target_ph" in needs:
        del caustic["dose_mg_l"]
        caustic |= {"follow": "ph", "target_ph": 6.8, "pipe_m3": 2}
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
    if "probe_bus" in needs:
        site["probe_bus"] = {"tx_pin": 8, "rx_pin": 9}
        site["inputs"]["turbidity"] = {"kind": "modbus", "address": 1, "device": "yosemitech-y511"}
    if f"{_PUMP}.dose_chart" in needs:
        coagulant |= {"follow": "learned", "dose_chart": [[40, 18]]}
    return files.checked(site, "the bench site")


def known_ranges(candidate: Candidate, settings: Settings) -> dict[str, tuple[float, float]]:
    """By input, the water that the dose is known for: from the model, or else the site's chart."""
    chart = settings["pumps"][COAGULANT].get("dose_chart")
    charted = {"turbidity": (chart[0][0] / 2, 2 * chart[-1][0])} if chart else {}
    return charted | candidate.ranges


def _probes(candidate: Candidate, settings: Settings) -> list[str]:
    names = known_ranges(candidate, settings)
    return [name for name in names if "spike_s" in settings["inputs"].get(name, ())]


def _other(candidate: Candidate, settings: Settings) -> str | None:
    return next((name for name in _probes(candidate, settings) if name != "turbidity"), None)


def lacking(scenario: Scenario, candidate: Candidate, settings: Settings) -> str | None:
    """What the site would need for the scenario to apply."""
    have = {*files.flatten(settings), *dict(schema.sections(dict(settings)))}
    have |= {*_probes(candidate, settings), *[OTHER] * bool(_other(candidate, settings))}
    have |= {MODEL} if candidate.data else set()
    need = next((need for need in scenario.needs if need not in have), None)
    return {OTHER: "a second probe", MODEL: "a model"}.get(need or "", need)


def with_other_named(scenario: Scenario, candidate: Candidate, settings: Settings) -> Scenario:
    other = _other(candidate, settings)
    if not other or OTHER in settings["inputs"]:
        return scenario
    text = scenario.model_dump_json(by_alias=True, exclude_unset=True)
    return Scenario.model_validate(json.loads(re.sub(rf'"{OTHER}(?=[".])', f'"{other}', text)))


def fitted(scenario: Scenario, settings: Settings) -> Any:
    """The site as the scenario has it, which may be too poor to do its job, on purpose."""
    site: Any = copy.deepcopy(settings)
    without = list(scenario.without)
    if not scenario.treatment and "trim" not in scenario.needs:
        without.append("trim")  # it would run to a limit, on water that never answers
    for path in without:
        if path not in _OPTIONAL:
            raise InputError(f"without takes {', '.join(_OPTIONAL)}, and not {path}.")
        parent = site if path in schema.OPTIONAL else site["pumps"][COAGULANT]
        parent.pop(path.rpartition(".")[2], None)
    if "trim" not in site and SETTLED not in site["limits"]:
        site["inputs"].pop(SETTLED, None)  # which now has no use
    return editing.with_values(site, scenario.site, "[site]")

"""What an output's name says about it: its unit, its limits and whether it is a chemical's dose."""

import re
from math import isfinite

from flocboard.quantities import BASES, DOSE_UNIT, QUANTITIES
from flocdose.errors import InputError
from flocdose.learn.options import Kind, Options
from flocdose.message import Message, flag
from flocdose.model.sugeno import Output

RISES_WITH = "turbidity"

_COAGULANTS = {"dose", "coagulant", "alum", "pac", "pacl", "ach", "ferric", "fecl3", "pfs"}
_CHEMICALS = {"flocculant", "polymer", "pam", "aid", "regulator", "correction", "lime", "soda"}
_CHEMICALS |= {"caustic", "naoh", "alkali", "acid", "chlorine", "hypochlorite", "carbon"}
_CONCENTRATIONS = {"bod", "bod5", "cod", "toc", "doc", "tss", "ammonia", "nitrate"}


def kind_of(name: str, options: Options) -> Kind:
    """`pac` is a coagulant, `ph_regulator` another chemical, and `pac_ph` an estimate."""
    if options.kind:
        return options.kind
    words = _words(name)
    if "residual" in words:
        return "estimate"
    if words & _CHEMICALS:
        return "chemical"
    if words & _COAGULANTS and not _measured_in(words):
        return "coagulant"
    return "estimate"


def unit_of(name: str) -> str:
    """The unit that an output of this name is held in, or "" if the name does not say."""
    return describe(name, "", [], Options()).unit


def describe(name: str, column: str, inputs: list[str], options: Options) -> Output:
    """The output, all but the span of its targets."""
    kind = kind_of(name, options)
    measured = _measured_in(_words(name)) if kind == "estimate" else (DOSE_UNIT, 0.0, None)
    unit, floor, ceiling = measured or (options.unit or "", None, None)
    if options.unit not in (None, unit):
        raise InputError(
            Message(
                "The output {0} is always in {1}. Leave out {2}.", name, unit, flag("--output-unit")
            )
        )
    if options.basis not in (None, *BASES):
        raise InputError(Message("{0} must be one of {1}.", flag("--basis"), ", ".join(BASES)))
    if options.basis and kind == "estimate":
        raise InputError(
            Message(
                "{0} is for a chemical's dose, and {1} is not known as one. Leave it out, or add "
                "{2} coagulant or {2} chemical.",
                flag("--basis"),
                name,
                flag("--kind"),
            )
        )
    if not all(isfinite(step) and (floor is None or step >= floor) for step in options.steps):
        raise InputError(Message("{0} must be numbers that {1} can take.", flag("--steps"), name))
    rises = kind == "coagulant" and RISES_WITH in inputs and not options.allow_falling
    return Output(
        name=name,
        unit=unit,
        low=0.0,
        high=0.0,
        basis=options.basis,
        floor=floor,
        ceiling=ceiling,
        steps=tuple(sorted({float(step) for step in options.steps})),
        rises_with=(RISES_WITH,) if rises else (),
        column=column,
    )


def _words(name: str) -> set[str]:
    return {*re.findall("[a-z0-9]+", name.lower()), *re.findall("[a-z]+", name.lower())}


def _measured_in(words: set[str]) -> tuple[str, float, float | None] | None:
    if words & _CONCENTRATIONS:
        return "mg/L", 0.0, None
    return next((QUANTITIES[name] for name in QUANTITIES if name in words), None)

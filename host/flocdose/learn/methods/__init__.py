"""The table of training methods.

A method is a function `(x, y, options, progress) -> Fit`. Rows come oldest first. Each column of
`x` has been transformed and scaled to run from 0 to 1, and the rules are over those columns; `y` is
in the output's own unit. The caller adds the safe-surface constraint and everything else.
"""

from collections.abc import Callable
from importlib import import_module

from flocdose.errors import InputError
from flocdose.learn.options import Fit, Options
from flocdose.message import Message
from flocdose.model.sugeno import Floats
from flocdose.progress import Progress

Method = Callable[[Floats, Floats, Options, Progress], Fit]

# Named as module:function, so that a method's libraries load only when it is used.
METHODS = {
    "auto": "auto:fit",
    "grid": "anfis:fit_grid",
    "subtractive": "anfis:fit_subtractive",
    "fcm": "anfis:fit_fcm",
    "linear": "linear:fit",
    "pnn": "pnn:fit",
    "mlp": "mlp:fit_shallow",
    "deep-mlp": "mlp:fit_deep",
}

_ANFIS = ("grid", "subtractive", "fcm")
_NETWORKS = ("mlp", "deep-mlp")
_USED_BY = {
    "sets": ("grid", "fcm"),
    "rules": ("fcm", "pnn", *_NETWORKS),
    "shape": ("auto", *_ANFIS),
    "epochs": (*_ANFIS, *_NETWORKS),
    "hidden": ("mlp",),
    **dict.fromkeys(("consequents", "tuner", "penalty"), _ANFIS),
    **dict.fromkeys(("radius", "squash", "accept", "reject"), ("subtractive",)),
}


def unused(options: Options) -> list[str]:
    """A note for each option that was set, but means nothing to the chosen method."""
    return [
        f"--{name} had no effect: it is for --method {' or '.join(methods)}."
        for name, methods in _USED_BY.items()
        if options.method not in methods and getattr(options, name) != getattr(Options, name)
    ]


def method(name: str) -> Method:
    if name not in METHODS:
        raise InputError(
            Message("There is no method {0!r}. Choose from {1}.", name, ", ".join(METHODS))
        )
    module, function = METHODS[name].split(":")
    return getattr(import_module(f"flocdose.learn.methods.{module}"), function)

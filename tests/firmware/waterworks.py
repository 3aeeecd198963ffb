"""A made-up plant that knows what its water needs, and sees the controller only from outside."""

import functools
import math
import tempfile
from pathlib import Path

from flocdose.bench.lockstep import Bench
from flocdose.compiler import compile_models
from flocdose.model.sugeno import Input, Output
from flocdose.site import files
from tests.firmware import plant

FLOW = 50.0
L_PER_G = plant.L_PER_G
USUAL, STORM = 12.0, 900.0  # NTU
TRAINED_NTU = 228
_BY_LOG_NTU, _BY_PH, _CONSTANT = 5.9, 1.5, -7.6


def need(turbidity=USUAL, ph=7.0, **_):
    """The dose that the true water needs: 18 mg/L as a rule, and 43 in a storm."""
    return _BY_LOG_NTU * math.log1p(turbidity) + _BY_PH * ph + _CONSTANT


def model(more_mg_l=0):
    """The need itself, but known only up to TRAINED_NTU."""
    inputs = (Input("turbidity", "NTU", 1, TRAINED_NTU, "log1p"), Input("ph", "pH", 6, 8.5))
    output = Output("dose", "mg/L", 5, 38, "dry", 0, rises_with=("turbidity",))
    return plant.plane((_BY_LOG_NTU, _BY_PH), _CONSTANT + more_mg_l, inputs, output)


@functools.cache
def table():
    return compile_models([model()]).data


def bench(changes=None, data=None, **water):
    with tempfile.TemporaryDirectory() as folder:
        toml, compiled = Path(folder, "site.toml"), Path(folder, "table.bin")
        toml.write_text(files.to_toml(plant.site(changes)))
        compiled.write_bytes(data or table())
        return Bench(toml, compiled, **{"turbidity": USUAL, "ph": 7.0, "flow": FLOW} | water)


def fed(bench, seconds, m3_h=FLOW):
    """The mean mg/L that the pins give over the next while."""
    return bench.run(seconds) / L_PER_G / (m3_h * seconds / 3600)

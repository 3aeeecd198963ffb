"""The viper kernel against the same source under CPython."""

import ast
from pathlib import Path

import numpy as np
import pytest

from flocdose.compiler import compile_models
from flocdose.compiler.pack import open_table
from flocdose.installer.build import architecture_for, compile_firmware
from flocdose.site import boards
from tools import sample_models
from tools.chip import Chip, with_files

SCRIPT = Path(__file__).with_name("kernel_integers.py").read_text(encoding="utf-8")
ARCHITECTURES = [boards.load(name).architecture for name in boards.names()]
EXTREMES = [np.nan, np.inf, -np.inf, 0, -1, 1e30, -1e30, 1e-40]


def cases(tables, rows):
    """The files for the script, and the integers that the host gets from them."""
    files, expected = {}, []
    for n in range(tables):
        model = sample_models.anything(n)
        files[f"{n}.bin"] = compile_models([model]).data
        readings = sample_models.readings(model, rows, n).astype("<f4")
        readings[: len(EXTREMES), n % len(model.inputs)] = EXTREMES
        files[f"{n}.rows"] = readings.tobytes()
        output = open_table(files[f"{n}.bin"]).outputs[0]
        given = np.frombuffer(output.readings, "f4")
        expected.append([np.copyto(given, row) or output.counts() for row in readings])
    return files, expected


def parsed(printed):
    return [ast.literal_eval(line) for line in printed.splitlines()]


@pytest.mark.micropython
def test_10_000_inputs_give_the_same_integers_with_the_heap_locked(micropython, tmp_path):
    files, expected = cases(20, 500)
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    assert parsed(micropython(SCRIPT + "run(20)", cwd=tmp_path)) == expected
    assert len({count for counts in expected for count in counts}) > 8000


@pytest.mark.chip
def test_the_emulated_chip_gives_the_same_integers(blank_flash):
    files, expected = cases(8, 40)
    chip = Chip(with_files(blank_flash, files | compile_firmware("armv6m")))
    assert parsed(chip.exec(SCRIPT + "run(8)")) == expected


@pytest.mark.parametrize("architecture", sorted({*ARCHITECTURES, "rv32imc"}))
def test_the_firmware_compiles_for_each_processor(architecture):
    header = compile_firmware(architecture)["flocboard/model/kernel.mpy"]
    assert architecture_for(header[2] >> 2 << 10 | 3 << 8 | header[1], (1, 25, 0)) == architecture

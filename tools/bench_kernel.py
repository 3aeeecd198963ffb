"""Time the kernel against float versions on an emulated RP2040, and the compiler on this machine.

Run `python -m tools.bench_kernel`. It needs the ARM toolchain, or an image in FLOCDOSE_UF2.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np

from flocdose.compiler import checks, compile_models, error_bound
from flocdose.compiler.pack import open_table
from flocdose.installer.build import compile_firmware, compile_module
from flocdose.model.sugeno import Model
from tools import chip_images, sample_models
from tools.chip import ARCHITECTURE, Chip, blank_flash, with_files

BASELINES = ("plain_loop", "shared_sets", "one_exp")
ROWS = 6

# The rows are timed on a collected heap with the collector off, so no pause for garbage counts
# against a float version. What reading the clock costs is taken off every figure.
ON_CHIP = """
import gc, time, float_baselines
from array import array
from flocboard.model.unpack import unpack

def load():
    global table
    with open('table.bin', 'rb') as file:
        buffer = bytearray(file.read())
    start = time.ticks_us()
    table = unpack(buffer)
    return time.ticks_diff(time.ticks_us(), start)

def measure(function, readings, rows, given):
    times, values, ticks_us = [0] * len(rows), [0] * len(rows), time.ticks_us
    gc.collect()
    gc.disable()
    free = gc.mem_free()
    for k in range(len(rows)):
        for i in range(len(readings)):
            readings[i] = rows[k][i]
        idle = ticks_us()
        start = ticks_us()
        value = function(readings) if given else function()
        end = ticks_us()
        times[k] = time.ticks_diff(end, start) - time.ticks_diff(start, idle)
        values[k] = value
    allocated = free - gc.mem_free()
    gc.enable()
    return times, values, allocated / len(rows)
"""


def plain_data(model: Model) -> tuple[list[Any], list[Any], list[Any]]:
    """Ranges, sets and rules as plain numbers, with all that can be worked out beforehand."""
    ranges = [(item.low, item.high, item.transform == "log1p") for item in model.inputs]
    sets = [
        (i, float(item.centre), float(-0.5 / item.width**2))
        for i, own in enumerate(model.rules.sets)
        for item in own
    ]
    first = np.cumsum([0, *map(len, model.rules.sets)])[:-1]
    planes, premises = model.rules.consequents.tolist(), (model.rules.premises + first).tolist()
    rules = [
        (plane[-1], [(i, k, plane[i]) for i, k in enumerate(premise)])
        for plane, premise in zip(planes, premises, strict=True)
    ]
    return ranges, sets, rules


def on_chip(chip: Chip, title: str, model: Model, baselines: tuple[str, ...]) -> None:
    rows = sample_models.readings(model, ROWS)
    chip.put({"table.bin": compile_models([model]).data})
    chip.exec("table = output = None; gc.collect()")
    print(f"{title}: checked and loaded in {chip.eval('load()') / 1000:.1f} ms")
    chip.exec(f"output = table.outputs[0]; rows = {rows.tolist()}")

    def measure(name: str, function: str, is_baseline: bool) -> float:
        readings = "list(output.readings)" if is_baseline else "output.readings"
        found = chip.eval(f"measure({function}, {readings}, rows, {is_baseline})")
        times_us, values, allocated = map(np.array, found)
        error = np.abs(values - model.surface(rows)).max()
        if function != "output.counts" and error > error_bound(model.output):
            raise SystemExit(f"{name} is wrong by {error}")
        print(
            f"  {name:24} {times_us.mean():7,.0f} us, at worst {times_us.max():7,.0f} us, "
            f"{allocated:6,.0f} bytes allocated"
        )
        return times_us.mean()

    kernel_us = measure("kernel", "output.counts", False)
    whole_us = measure("kernel, then to a float", "output.evaluate", False)
    if baselines:
        chip.exec(f"data = {plain_data(model)}")
        best_us = min(measure(name, f"float_baselines.{name}(*data)", True) for name in baselines)
        print(
            f"  {best_us / kernel_us:.1f} times as fast as the best float version; "
            f"{best_us / whole_us:.1f} times with the result as a float"
        )


def on_host(title: str, model: Model) -> None:
    start = time.process_time()
    compiled = compile_models([model])
    compile_s = time.process_time() - start
    output, rows = open_table(compiled.data).outputs[0], sample_models.readings(model, 2000)
    start = time.process_time()
    checks.run(output, rows)
    each_us = (time.process_time() - start) / len(rows) * 1e6
    proof = compiled.proofs[0]
    print(
        f"  {title:32} compiles in {compile_s:.2f} s to {len(compiled.data):6,} bytes, "
        f"error {0.1 * proof.error / proof.bound:.4f}%, {each_us:5.0f} us an evaluation"
    )


def main() -> None:
    shapes = [
        ("3 inputs, 27 grid rules", sample_models.grid(3), BASELINES),
        ("6 inputs, 16 rules", sample_models.clusters(6, 16), BASELINES),
        ("6 inputs, 729 grid rules", sample_models.grid(6), ()),
        ("6 inputs, 729 grid rules, bells", sample_models.grid(6, shape="bell"), ()),
        ("3 inputs, 27 grid rules, bells", sample_models.grid(3, shape="bell"), ()),
        ("3 inputs, 8 rules", sample_models.clusters(3, 8), ()),
        ("4 inputs, 24 rules", sample_models.clusters(4, 24), ()),
        ("4 inputs, 300 narrow rules", sample_models.clusters(4, 300, 0.03, linear=False), ()),
    ]
    print("CPython, in CPU time")
    for title, model, _ in shapes:
        on_host(title, model)

    uf2 = chip_images.stock()
    print("\nEmulated RP2040 at 125 MHz, input scaling included")
    baselines = compile_module(Path(__file__).with_name("float_baselines.py"), ARCHITECTURE)
    files = compile_firmware(ARCHITECTURE) | {"float_baselines.mpy": baselines}
    with Chip(with_files(blank_flash(uf2), files)) as chip:
        chip.exec("import machine; machine.freq(125_000_000)")
        chip.exec(ON_CHIP)
        for shape in shapes:
            on_chip(chip, *shape)


if __name__ == "__main__":
    main()

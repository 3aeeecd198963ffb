"""The main loop's time and the heap on an emulated RP2040, and the flash wear on littlefs.

Run `python -m tools.bench_board [SITE]...`, with --least-heap to search for the smallest heap that
will do. Each boot of the emulator takes a minute or two. The figures are the same on any computer.
"""

import argparse

from flocdose.errors import LinkError
from flocdose.site import heap
from tools import chip_images, chip_probe, unix_port
from tools import chip_plant as plant
from tools.chip import ChipError, blank_flash

SITES = {
    "three": (plant.three_probes, plant.small_table),
    "three-large": (plant.three_probes, plant.large_table),
    "trimmed": (plant.trimmed, plant.small_table),
    "everything": (plant.everything, plant.small_table),
    "everything-large": (plant.everything, plant.full_table),
    "complete": (plant.complete, plant.small_table),
}
FLASH_KIB = {"Pico": 1408, "Pico W": 848}
_WEAR_DAYS = 4
_RATED_ERASES = 100_000


def fits(blank: bytes, name: str, kilobytes: int) -> bool:
    """Whether the site boots in this much heap, and takes a model, a jar test and settings."""
    site, table = SITES[name]
    staged, limit = plant.staged_files(site(), table(1)), chip_probe.heap_limit(kilobytes)
    try:
        plant.change_everything(plant.commissioned(blank, site(), table(0), limit, staged), staged)
    except (ChipError, LinkError):
        return False
    return True


def least_heap_kb(blank: bytes, name: str) -> int:
    """In steps of 5 KB from the estimate that `configure --check` makes."""
    site, table = SITES[name]
    kilobytes = heap.needed_kb(site(), table(0)) // 5 * 5
    if fits(blank, name, kilobytes):
        while fits(blank, name, kilobytes - 5):
            kilobytes -= 5
        return kilobytes
    return next(more for more in range(kilobytes + 5, 245, 5) if fits(blank, name, more))


def report_passes(blank: bytes, name: str) -> None:
    site, table = SITES[name]
    chip = plant.commissioned(blank, site(), table(0), chip_probe.TIMER)
    step_ms = chip_probe.longest_pass_ms(chip)
    client = chip.connect()
    chip.run(1.5)
    request_ms = chip_probe.longest_pass_ms(chip, client.status)
    print(
        f"{name}: the longest pass takes {step_ms:.1f} ms, or {request_ms:.0f} with a status "
        f"request. {chip_probe.heap_in_use(chip) / 1000:.0f} KB of heap are in use between steps.",
        flush=True,
    )


def flash_wear() -> None:
    for name in ("three", "complete"):
        site, table = SITES[name]
        files = plant.installed() | plant.stored(site(), table(0))
        for board, flash_kib in FLASH_KIB.items():
            found = unix_port.with_full_logs(files, flash_kib, _WEAR_DAYS)
            erases = found["erases"] * 365 / _WEAR_DAYS
            # All blocks but the firmware's take their turn, as the logs are written anew.
            sharing = flash_kib // 4 - plant.build_blocks()
            print(
                f"{name} on a {board}: {4 * found['free']} KiB are free, and the logs' files are "
                f"{found['files']}. {erases:,.0f} erases a year, over {sharing} blocks, give "
                f"{_RATED_ERASES * sharing / erases:.0f} years.",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", metavar="SITE", help=", ".join([*SITES, "wear"]))
    parser.add_argument("--least-heap", action="store_true")
    given = parser.parse_args()
    blank = blank_flash(chip_images.stock())
    for name in given.sites or [*SITES, "wear"]:
        if name == "wear":
            flash_wear()
        elif given.least_heap:
            print(f"{name}: the least heap is {least_heap_kb(blank, name)} KB", flush=True)
        else:
            report_passes(blank, name)


if __name__ == "__main__":
    main()

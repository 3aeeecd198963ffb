"""The property test of test_true_water.py, for longer.

python -m tests.firmware.true_water_at_length --help
"""

import argparse
import sys
import time
from collections import Counter

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.firmware.test_true_water import SITES, TrueWater

PLANTS_A_SEED, STEPS = 20, 8


def run(seeds: range, sites: list[str]) -> Counter:
    """Each seed stops at its first failure, which is printed as it was drawn."""
    tally: Counter = Counter()

    class Counted(TrueWater):
        def teardown(self) -> None:
            if works := getattr(self, "works", None):
                tally.update(plants=1, running_s=works.running_s, short=works.short_hours)
                tally.update(judged=works.judged_hours)

    Counted.sites = {name: SITES[name] for name in sites}
    options = settings(
        max_examples=PLANTS_A_SEED,
        stateful_step_count=STEPS,
        phases=[Phase.generate],
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    for number in seeds:
        try:
            run_state_machine_as_test(seed(number)(Counted), settings=options)
        except AssertionError as error:
            tally.update(failed=1)
            print(f"\nSeed {number}: {error}", *error.__notes__, sep="\n", flush=True)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--seeds", type=int, default=100, help=f"of {PLANTS_A_SEED} plants each")
    parser.add_argument("--site", action="append", choices=SITES, help="default: all")
    given = parser.parse_args()
    tally = run(range(given.first, given.first + given.seeds), given.site or list(SITES))
    print(
        f"{tally['failed']} of {given.seeds} seeds failed. {tally['plants']} plants ran for "
        f"{tally['running_s'] // 3600} simulated hours, in {time.process_time():.0f} CPU s. Of "
        f"{tally['judged']} overlapping, unanswered hours, {tally['short']} were short."
    )
    sys.exit(bool(tally["failed"]))


if __name__ == "__main__":
    main()

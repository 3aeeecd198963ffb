"""Weeks of trouble at made-up plants, or a year of none, judged by the four rules.

python -m tests.firmware.weeks --first 1000 --seeds 120     new stories, a plant after another
python -m tests.firmware.weeks --first 7 --seeds 1 --episode wrong_clock     one of them, cut down
python -m tests.firmware.weeks --healthy 365                a year on each plant
python -m tests.firmware.weeks --on DIR                     the same on the source of release 0.2.0
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from flocdose.errors import InputError, LinkError
from flocdose.jobs import backups
from flocdose.logbook import logs
from tests.firmware.weeks.episodes import EPISODES
from tests.firmware.weeks.plants import DAY, PLANTS
from tests.firmware.weeks.story import Story
from tests.firmware.weeks.works import START_UNIX_S

_SINCE_0_2_0 = ("clearwell", "no model", "probe bus", "soft water")


def commissioned(seeds, plant, old_release):
    for seed in seeds:
        name = plant or list(PLANTS)[seed % len(PLANTS)]
        if old_release and name in _SINCE_0_2_0:
            continue
        yield seed, name, Story(name, seed)


def troubled(stories, episodes, diary):
    kinds, count, seconds = Counter(), 0, 0
    for seed, name, story in stories:
        names = [each for each in episodes or story.drawn() if each in story.suited]
        try:
            story.play(names)
        except (InputError, LinkError) as error:
            story.judge.require(False, 4, "a sound request was refused", repr(error))
        if diary:
            print_diary(story)
        count, seconds = count + 1, seconds + story.works.now_s
        kinds.update({f"Rule {each.rule}: {each.what}" for each in story.judge.breaches})
        if story.judge.breaches:
            print(f"\nSeed {seed}, '{name}': {' '.join(names)}")
            print(*(f"  {each}" for each in story.judge.breaches), sep="\n", flush=True)
    print(f"\n{count} stories, {seconds // DAY} simulated days, {time.process_time():.0f} CPU s.")
    for kind, stories_with_it in sorted(kinds.items()):
        print(f"{stories_with_it:4} with {kind}")
    return not kinds


def print_diary(story):
    for row in logs.timed_rows(backups.take(story.staff.connect()), "events"):
        day = f"{(row['time'] - START_UNIX_S) / DAY:.3f}" if row["time"] else "?"
        print(
            f"day {day}, boot {row['boot']} + {row['uptime_s']} s: {row['event']} {row['detail']}"
        )


def healthy(stories, days):
    passed = True
    for seed, name, story in stories:
        judge = story.judge
        calls, notices = judge.new_calls.copy(), judge.new_notices.copy()
        story.live(days * DAY)
        calls, notices = judge.new_calls - calls, judge.new_notices - notices
        print(
            f"Seed {seed}, '{name}': {judge.given_g / judge.needed_g:.0%} of the need, "
            f"{calls.total()} calls {dict(calls)}, {7 * notices.total() / days:.2f} new notices "
            f"a week {dict(notices)}",
            *(f"  {each}" for each in judge.breaches),
            sep="\n",
            flush=True,
        )
        passed &= not judge.breaches and notices.total() <= days / 7
    return passed


def on_old_release(source, arguments):
    """The same files in a copy of that release, with its own firmware, host and test site."""
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        for part in ("host", "firmware", "boards", "tests"):
            shutil.copytree(source / part, Path(folder, part), copy_function=shutil.copyfile)
        subprocess.check_call(["chmod", "-R", "u+w", folder])
        (copy := Path(folder, "tests/firmware/weeks")).mkdir()
        for module in here.glob("*.py"):  # backups and logs were in one package then
            text = re.sub(r"flocdose\.(jobs|logbook)", "flocdose.link", module.read_text())
            (copy / module.name).write_text(text)
        shutil.copy(here.with_name("waterworks.py"), Path(folder, "tests/firmware"))
        paths = os.pathsep.join(str(Path(folder, part)) for part in ("host", "firmware"))
        command = [sys.executable, "-m", __package__, "--old", *arguments]
        return subprocess.call(command, cwd=folder, env=os.environ | {"PYTHONPATH": paths})


def main():
    release = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    release.add_argument("--on", type=Path, metavar="DIR", help="the source of release 0.2.0")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, parents=[release]
    )
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--seeds", type=int, default=len(PLANTS), help="a story for each")
    parser.add_argument("--plant", choices=PLANTS, help="default: by the seed")
    parser.add_argument("--episode", action="append", choices=EPISODES, metavar="NAME")
    parser.add_argument("--diary", action="store_true", help="print the board's events too")
    parser.add_argument("--healthy", type=int, metavar="DAYS")
    parser.add_argument("--old", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.on:
        sys.exit(on_old_release(given.on, release.parse_known_args()[1]))
    stories = commissioned(range(given.first, given.first + given.seeds), given.plant, given.old)
    passed = (
        healthy(stories, given.healthy)
        if given.healthy
        else troubled(stories, given.episode, given.diary)
    )
    sys.exit(not passed)


main()

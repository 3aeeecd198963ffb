"""Put times from several zones, or from a clock that is changed in summer, on one steady clock."""

import re
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from flocdose.errors import InputError
from flocdose.message import Message, flag
from flocdose.wording import counted

NO_ZONE = 9999
# Whose names for summer and winter time are known. Any other name counts as no offset at all.
_PLACES = (
    "UTC Europe/London Europe/Lisbon Europe/Paris Europe/Athens America/St_Johns America/Halifax "
    "America/New_York America/Chicago America/Denver America/Los_Angeles America/Anchorage "
    "Australia/Sydney Australia/Adelaide Pacific/Auckland"
)


@cache
def offset_min(zone: str) -> int:
    """The offset from UTC that '+01:00', 'gmt-5' or 'edt' stands for."""
    if found := re.search(r"([-+])(\d\d??):?(\d\d)?$", zone):
        return int(f"{found[1]}1") * (int(found[2]) * 60 + int(found[3] or 0))
    name = zone.strip(" (").upper()
    name = {"Z": "UTC", "MEZ": "CET", "MESZ": "CEST"}.get(name, name)
    for place in _PLACES.split() if name else ():
        for moment in (datetime(2020, month, 1, tzinfo=ZoneInfo(place)) for month in (1, 7)):
            if moment.tzname() == name:
                return offset_min(f"{moment:%z}")
    return NO_ZONE


def newest_first(times: np.ndarray) -> bool:
    steps = np.diff(times[~np.isnat(times)]).astype(np.int64)
    return bool((steps < 0).sum() > (steps > 0).sum())


def zone_offsets(times: np.ndarray, zone: str) -> np.ndarray:
    """Each local time's offset from UTC, in minutes."""
    if zone not in available_timezones():
        raise InputError(
            Message(
                "{0} {1} is not known. Use a name like Europe/Paris.", flag("--time-zone"), zone
            )
        )
    step = -1 if newest_first(times) else 1
    local = pd.Series(times[::step])
    # In the hour that comes twice, the second time round starts where the clock steps back.
    hours = local.dt.floor("h")
    second = (local.groupby(hours).diff() <= pd.Timedelta(0)).groupby(hours).cummax().eq(True)
    zoned = local.dt.tz_localize(zone, ambiguous=~second.to_numpy(), nonexistent="shift_forward")
    offsets = (local - zoned.dt.tz_convert(None)).dt.total_seconds() / 60
    return offsets.fillna(NO_ZONE).to_numpy(int)[::step]


def steady(
    times: np.ndarray, zones_min: np.ndarray, notes: list[str]
) -> tuple[np.ndarray, int | None]:
    """The times as the clock of the earliest row would show them, and its offset if known."""
    if not (zoned := (zones_min != NO_ZONE) & ~np.isnat(times)).any():
        return times, None
    first = int(zones_min[zoned][np.argmin(times[zoned])])
    if np.ptp(zones_min[zoned]):
        times = times - np.where(zoned, zones_min - first, 0).astype("m8[m]")
        zone = f"UTC{'-' if first < 0 else '+'}{abs(first) // 60:02}:{abs(first) % 60:02}"
        notes.append(
            Message(
                "The clock's offset changes; all times are given in {0}, as at the start.", zone
            )
        )
    return times, first


def describe(times: np.ndarray) -> list[str]:
    known = times[~np.isnat(times)]
    if not len(known):
        return [Message("No row has a time.")]
    start, end = (f"{pd.Timestamp(each):%Y-%m-%d %H:%M}" for each in (known.min(), known.max()))
    notes: list[str] = [
        Message(
            "Times run from {0} to {1}{2}.",
            start,
            end,
            Message(", newest first") if newest_first(known) else "",
        )
    ]
    known = known[::-1] if newest_first(known) else known
    steps = np.diff(known).astype(np.int64)
    if repeats := int((steps == 0).sum()):
        notes.append(Message("{0} had the same time as the row before.", counted(repeats, "row")))
    if len(back := np.flatnonzero(steps < 0)):
        landing = pd.Timestamp(known[back[0] + 1])
        notes.append(
            Message("Time goes back in {0}, first to {1}.", counted(len(back), "place"), landing)
        )
        if landing.hour < 4 and steps[back[0]] >= -3_600_000:
            notes[-1] += Message(" If daylight saving ended then, give {0}.", flag("--time-zone"))
    return notes

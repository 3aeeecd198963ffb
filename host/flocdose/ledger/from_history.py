"""Days under firmware 0.1.0, which counted chemical but kept only a reading every 15 minutes."""

from collections.abc import Iterator, Mapping

from flocboard.contract.settings import FlowSpec, Settings
from flocboard.control.flow import nominal_m3_h
from flocboard.storage.recorder import RECORD_S
from flocdose.jobs.backups import Backup
from flocdose.ledger.amounts import Amounts, Mark, Part, Reading
from flocdose.ledger.calendar import Calendar
from flocdose.logbook.logs import Row, timed_rows

_FIRST_FILE = "history-000000.log"


def history_parts(backup: Backup, settings: Settings, calendar: Calendar) -> Iterator[Part]:
    """A part for each row from before the board counted days, which is when it counted water."""
    rows = [row for row in timed_rows(backup, "history") if "water_m3" not in row]
    if rows:
        rows += _since_last_row(rows[-1], backup.state)
    # The totals start from nothing, unless the oldest rows have made way for new ones.
    before = {"boot": None} if _FIRST_FILE in backup.files else None
    for row in rows:
        if before:
            same_boot = row["boot"] == before["boot"]
            seconds = min(row["uptime_s"] - (before["uptime_s"] if same_boot else 0), RECORD_S)
            amounts = _amounts(row, before, seconds, settings)
            if not row["time"]:
                yield None, amounts
            elif seconds > 0:
                yield from amounts.shared_out(
                    dict(calendar.overlaps(row["time"] - seconds, row["time"]))
                )
        before = row


def _since_last_row(last: Row, state: Mapping) -> list[Row]:
    """The totals as they stood at the backup, with the last row's water."""
    later_s = state["saved_s"] - last["uptime_s"]
    if state["boots"] != last["boot"] or later_s <= 0:
        return []
    totals = {f"{name}_total_ml": total["ml"] for name, total in state["totals"].items()}
    stamp = {"time": last["time"] and last["time"] + later_s, "uptime_s": state["saved_s"]}
    return [last | totals | stamp]


def running_m3_h(row: Row, meter: FlowSpec) -> float:
    """The flow at a row of the history, which is 0 if the plant stood."""
    usual_m3_h, m3_h = nominal_m3_h(meter), row.get("flow")
    if m3_h is None:  # where the board fed all the same, it took the flow to be nominal
        return usual_m3_h if row.get("coagulant_mg_l") else 0.0
    return m3_h if m3_h > usual_m3_h * meter.get("cutoff_percent", 0) / 100 else 0.0


def _amounts(row: Row, before: Mapping, seconds: int, settings: Settings) -> Amounts:
    pumps = settings["pumps"]
    litres = {
        name: max(row[key] - before.get(key, 0), 0) / 1000
        for name in pumps
        if (key := f"{name}_total_ml") in row
    }
    flow_m3_h = running_m3_h(row, settings["flow"])
    running = flow_m3_h > 0
    return Amounts(
        recorded_s=seconds,
        running_s=seconds * running,
        water_m3=flow_m3_h * seconds / 3600,
        litres=litres,
        kg={
            name: used * pumps[name]["specific_gravity"] * pumps[name]["strength_percent"] / 100
            for name, used in litres.items()
        },
        readings={
            name: Reading(value, value, value, seconds)
            for name in settings["inputs"]
            if running and (value := row.get(name)) is not None
        },
        marks=frozenset([Mark.FROM_HISTORY]),
    )

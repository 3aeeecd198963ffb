"""The plant's reports, made in the worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from flocdose.jobs.backups import Backup
from flocdose.progress import Progress
from flocdose.records import ReadOptions

if TYPE_CHECKING:
    from flocdose.shadow.readiness import Readiness


@dataclass(frozen=True)
class Report:
    month: str
    html: str
    csv: str
    simulated: bool
    readings_csv: str  # every four hours


def month_report(backup: Backup, month: str, language: str, _progress: Progress) -> Report:
    from flocdose.ledger.month import month_of
    from flocdose.report.month import month_csv, month_page, readings_csv

    found = month_of(backup, month)
    page = month_page(found, language)
    return Report(month, page, month_csv(found), found.simulated, readings_csv(found))


def shadow_verdict(
    backup: Backup,
    record: tuple[list[Path], str, list[str], ReadOptions] | None,
    _progress: Progress,
) -> "Readiness":
    """`record` has the fields of a DoseRecord."""
    from flocdose.shadow.evidence import DoseRecord
    from flocdose.shadow.readiness import readiness

    return readiness(backup, DoseRecord(*record) if record else None)

"""A new model or new settings, in two steps: send and preview the change, then carry it out.

The board keeps dosing throughout. Until the second step nothing has changed.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from flocboard.contract.settings import Settings
from flocdose.jobs.confirming import Confirm, ask, unconfirmed
from flocdose.link import updating
from flocdose.link.client import Client, id_of
from flocdose.progress import Progress, silent
from flocdose.wording import printable
from flocdose.words import site_units

_NAME_LETTERS = 32
_NAME_BYTES = 58  # as JSON, so that the request fits one frame


@dataclass(frozen=True)
class Change:
    verb: str
    arguments: dict
    # The board's preview: the models' ids `old` and `new`, the calibrations that have `lapsed`,
    # and each pump's dose and feed `before` and `after`, for the water now at the probes.
    report: dict
    seen: int  # the board's revision when it made the preview
    table_id: str | None  # of the model that must be running afterwards
    settings: Settings | None = None
    before: Settings | None = None  # the settings that those replace
    differences: list[str] = field(default_factory=list)  # a line for each setting that changes


def flash(
    client: Client, models: Sequence[Path | str], progress: Progress = silent, name: str = ""
) -> Change:
    """`models` are all the site's model files, or one table. The first gives the default name."""
    return configure(client, None, models, progress, name)


def configure(
    client: Client,
    settings: Settings | None,
    models: Sequence[Path | str] = (),
    progress: Progress = silent,
    name: str = "",
) -> Change:
    """Checked settings, with the models that must go with them in the same swap."""
    table, label = _compiled(models, name) if models else (None, {})
    seen = client.revision_seen()
    present = updating.read_settings(client) if settings else None
    differences = site_units.differences(present, settings) if present and settings else []
    arguments = updating.stage(client, settings, table, progress) | label
    report = client.request("apply", preview=True, **arguments)
    table_id = id_of(table) if table else None
    return Change("apply", arguments, report, seen, table_id, settings, present, differences)


def _compiled(models: Sequence[Path | str], name: str) -> tuple[bytes, dict[str, str]]:
    from flocdose.compiler.files import load_table, split_name

    table, paths = load_table(models), [split_name(model)[1] for model in models]
    name = printable(name or paths[0].stem).strip()[:_NAME_LETTERS]
    while len(json.dumps(name)) > _NAME_BYTES:
        name = name[:-1]
    made = date.fromtimestamp(max(path.stat().st_mtime for path in paths))
    return table.data, {"name": name, "date": made.isoformat()}


def edit(client: Client, texts: dict[str, str], progress: Progress = silent) -> Change:
    """A few settings, by name, as they were typed."""
    from flocdose.site.editing import edited

    with client.as_seen(client.revision_seen()):  # so that another's edit meanwhile is not undone
        return configure(client, edited(updating.require_settings(client), texts), (), progress)


def rollback(client: Client) -> Change:
    seen = client.revision_seen()
    report = client.request("rollback", preview=True)
    return Change("rollback", {}, report, seen, report["new"])


def carry_out(client: Client, change: Change, confirm: Confirm = unconfirmed) -> dict:
    """Swap between two control steps, and read the result back. Returns the board's report."""
    with client.as_seen(change.seen):
        report = ask(client, confirm, change.verb, **change.arguments)
    updating.verify(client, change.settings, change.table_id)
    return report

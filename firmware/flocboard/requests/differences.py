"""How new settings differ from the present ones: what to log, and what to challenge."""

from flocboard.compat import const
from flocboard.control.pump import pumps
from flocboard.station.meanings import hardware_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from flocboard.contract.settings import Settings
    from flocboard.requests.request import Request

_FEW = const(4)


def between(
    old: "Mapping[str, Any]", new: "Mapping[str, Any]", path: str = ""
) -> "Iterator[tuple[str, Any, Any]]":
    """Each setting that differs, with its old and its new value."""
    for key in sorted(set(old) | set(new)):
        was, now = old.get(key), new.get(key)
        if key == "derived" or was == now:
            continue
        if (was and isinstance(was, dict)) or (now and isinstance(now, dict)):
            yield from between(was or {}, now or {}, path + key + ".")
        else:
            yield path + key, was, now


def to_log(old: "Settings", new: "Settings") -> "Iterator[tuple[str, Any, Any]]":
    for path, was, now in between(old, new):
        yield (
            (path, was and "hidden", now and "hidden") if path == "panel.code" else (path, was, now)
        )


def confirm_same_plant(request: "Request", old: "Settings", new: "Settings") -> None:
    """For a board that is dosing, which another plant's file would misread and misfeed."""
    was, now = old["site"]["name"], new["site"]["name"]
    if old["site"]["bench"]:
        return
    if was and was != now:
        request.confirm("other_plant", dosing_at=was, site_for=now)
    changed = [path for path, was, _ in between(old, new) if was is not None]
    moved = [path for path in changed if path.endswith("_pin") or path.endswith(".channel")]
    if moved:
        request.confirm("rewires_while_dosing", setting=moved[0])
    if len(changed) > _FEW:
        request.confirm("many_changes_while_dosing", count=len(changed))


def confirm_curves(request: "Request", old: "Settings", new: "Settings") -> None:
    before = {name: spec for name, _, spec in pumps(old)}
    for name, _, spec in pumps(new):
        was = before.get(name, spec)
        if was["curve"] == spec["curve"] and hardware_of(was) != hardware_of(spec):
            request.confirm("curve_of_old_drive", pump=name)

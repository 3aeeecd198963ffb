"""How new settings differ from the present ones: what to log, and what to challenge."""

from flocboard.compat import const
from flocboard.drivers.devices import pumps
from flocboard.errors import NeedsConfirming
from flocboard.setup.meanings import hardware_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from flocboard.app import App

_FEW = const(4)


def between(old: dict, new: dict, path: str = "") -> "Iterator[tuple[str, Any, Any]]":
    """Each setting that differs, with its old and its new value."""
    for key in sorted(set(old) | set(new)):
        was, now = old.get(key), new.get(key)
        if key == "derived" or was == now:
            continue
        if (was and isinstance(was, dict)) or (now and isinstance(now, dict)):
            yield from between(was or {}, now or {}, path + key + ".")
        else:
            yield path + key, was, now


def audit(app: "App", old: dict, new: dict) -> None:
    for count, (path, was, now) in enumerate(between(old, new)):
        if path == "panel.code":
            was, now = was and "hidden", now and "hidden"
        app.audit("setting", f"{path} {was} to {now}", path, was, now)
        if count % 16 == 15:  # the journal holds only so many in memory
            app.recorder.flush()


def confirm_same_plant(old: dict, new: dict) -> None:
    """For a board that is dosing, which another plant's file would misread and misfeed."""
    was, now = old["site"]["name"], new["site"]["name"]
    if old["site"]["bench"]:
        return
    if was and was != now:
        raise NeedsConfirming(f"This board is dosing at {was}, and the site is for {now or '?'}.")
    changed = [path for path, was, _ in between(old, new) if was is not None]
    moved = [path for path in changed if path.endswith("_pin") or path.endswith(".channel")]
    if moved or len(changed) > _FEW:
        what = f"rewires {moved[0]}" if moved else f"changes {len(changed)} settings"
        raise NeedsConfirming(f"This {what} on a board that is dosing. Is it this plant's site?")


def confirm_curves(old: dict, new: dict) -> None:
    before = {name: spec for name, _, spec in pumps(old)}
    for name, _, spec in pumps(new):
        was = before.get(name, spec)
        if was["curve"] == spec["curve"] and hardware_of(was) != hardware_of(spec):
            raise NeedsConfirming(
                f"The {name} pump's curve was measured with the old drive settings, and holds "
                "only for those."
            )

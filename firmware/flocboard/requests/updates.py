"""Swap to staged settings or a staged table, or back to the previous table, between two steps.

This sets the heap that a board needs. So each phase imports its own modules, and drops them.
"""

from flocboard.app import drop_used_modules
from flocboard.errors import NeedsConfirming, Refused
from flocboard.storage import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App


def apply(
    app: "App",
    settings: str | None = None,
    table: str | None = None,
    name: str | None = None,
    date: str | None = None,
    preview: bool = False,
    sure: bool = False,
) -> dict:
    """Take the staged settings, table or both, each named by its CRC, and the model's label."""
    if settings is None and table is None:
        raise Refused("Nothing was sent to apply.")
    swap = _Swap(app, None if table is None else app.store.staged("table", table))
    swap.label = [each and str(each)[:60] for each in (name, date)]
    if settings is not None:
        swap.read_settings(settings)
    return swap.run(preview, sure)


def rollback(app: "App", preview: bool = False, sure: bool = False) -> dict:
    previous = app.state["previous"]
    if not previous:
        raise Refused("The board has no earlier model to go back to.")
    if previous == app.state["rejected"] and not (preview or sure):
        raise NeedsConfirming(f"This returns to model {previous}, which was rolled back before.")
    swap = _Swap(app, store.table_file(previous))
    swap.changes["rejected"] = app.state["table"]
    return swap.run(preview, sure)


class _Swap:
    def __init__(self, app: "App", table_file: str | None) -> None:
        self.app, self.table_file = app, table_file
        self.new: dict | None = None
        self.crc = ""
        self.label: list = [None, None]
        self.changes: dict = {}

    def read_settings(self, crc: str) -> None:
        from flocboard.setup.loading import read_settings

        self.crc = crc
        self.new = read_settings(self.app.board.files, self.app.store.staged("settings", crc), crc)

    def run(self, preview: bool, sure: bool) -> dict:
        app = self.app
        try:
            report = self._try_out()
            if preview:
                return report
            if not sure:
                self._confirm(report)
            self._next_phase()
            self._keep(report)
        finally:
            self._next_phase()
            app.activate()  # no control step runs until this has put a table back
        app.step_for_person()
        return report

    def _next_phase(self) -> None:
        drop_used_modules()
        self.app.feed_watchdog()  # on a large site the phases together take as long as it allows

    def _try_out(self) -> dict:
        app, state = self.app, self.app.state
        settings, old_id = self.new or app.settings, app.table.id
        before = self._feeds(app.settings, {})
        if self.table_file:
            self._read_table(self.table_file)
        if settings:
            self._check(settings)
        kept = dict(state, **self.changes)
        return {
            "before": before,
            "after": self._feeds(settings, self.changes),
            "old": old_id,
            "new": app.table.id,
            "lapsed": sorted(set(state["calibrations"]) - set(kept["calibrations"])),
            "lapsed_values": sorted(set(state["entered"]) - set(kept["entered"])),
            "lapsed_jars": len(state["jars"]) - len(kept["jars"]),
        }

    def _feeds(self, settings: dict | None, changes: dict) -> dict:
        self._next_phase()
        from flocboard.requests.preview import feeds

        return feeds(self.app, settings, changes)

    def _read_table(self, name: str) -> None:
        self._next_phase()
        from flocboard.setup.loading import read_table

        read_table(self.app, name)

    def _check(self, settings: dict) -> None:
        self._next_phase()
        from flocboard.model.suitability import check_table
        from flocboard.setup.meanings import meanings_of, surviving

        check_table(settings, self.app.table)
        self.changes.update(surviving(self.app.state, meanings_of(settings, self.app.table)))

    def _confirm(self, report: dict) -> None:
        from flocboard.requests import differences
        from flocboard.requests.preview import confirm_feeds

        app, new = self.app, self.new
        if new and app.settings and app.is_dosing():
            differences.confirm_same_plant(app.settings, new)
        if report["old"] or new:  # a first model replaces only the fallback dose
            confirm_feeds(report["before"], report["after"])
        if report["lapsed"]:
            lapsed = " and ".join(report["lapsed"])
            raise NeedsConfirming(f"This discards the calibration of {lapsed}.")
        if new and app.settings:
            differences.confirm_curves(app.settings, new)

    def _keep(self, report: dict) -> None:
        from flocboard.drivers import devices
        from flocboard.requests import differences

        app, new, changes, files = self.app, self.new, self.changes, self.app.board.files
        old, old_id, new_id = app.settings, report["old"], report["new"]
        if new:
            app.connect(new)  # a pin that the chip refuses shows up here, before saving
            files.rename(store.STAGED + "settings", store.settings_file(self.crc))
            changes["settings"], changes["outputs"] = self.crc, devices.output_pins(new)
        if self.table_file:
            if self.table_file.startswith(store.STAGED):
                files.rename(self.table_file, store.table_file(new_id))
            self._name_tables(old_id, new_id)
        app.recorder.commit(changes)
        app.settings = new or old

        detail = f"settings {self.crc or 'unchanged'}, model {new_id or 'none'}"
        detail += "".join(f", {name} calibration lapsed" for name in report["lapsed"])
        detail += ", jar tests lapsed" if report["lapsed_jars"] else ""
        app.audit("update", detail, *(("model", old_id, new_id) if new_id != old_id else ()))
        if old and new:
            differences.audit(app, old, new)
            app.recorder.check_date(new, close=True)
        app.recorder.flush()
        if app.controller and new_id and not old_id:
            for chemical in app.controller.chemicals.values():
                chemical.running = False  # start at the model's dose, rather than ramp from a guess
        if app.controller and report["lapsed_jars"]:
            app.controller.hand = None

    def _name_tables(self, old_id: str, new_id: str) -> None:
        state, changes = self.app.state, self.changes
        previous = state["previous"]
        if new_id != state["table"]:
            previous = old_id if old_id and old_id != new_id else None
            changes["table"], changes["previous"] = new_id, previous
            changes.setdefault("rejected", None)
        labels = {key: state["models"][key] for key in state["models"] if key in (new_id, previous)}
        if self.label[0]:
            labels[new_id] = self.label
        changes["models"] = labels

"""Read stored settings and tables, and put them to work."""

import json
from collections import OrderedDict

from flocboard import features
from flocboard.compat import const
from flocboard.errors import Refused, bounded, need
from flocboard.model.suitability import check_table
from flocboard.model.table import CAPACITY, TableError
from flocboard.quantities import COAGULANT, MOST_MG_L
from flocboard.setup import parts
from flocboard.storage.store import settings_file, table_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App
    from flocboard.storage.folder import Folder

_MOST_SETTINGS_BYTES = const(8192)
_TIMINGS: tuple = ("alarm_delay_s", "answer_s", "settle_s", "hold_s", "nominal_flow_s")
_TIMINGS += ("hand_max_s", "calibration_s", "no_chemical_s")
ADDED_TIMINGS = {"recall_s": 4 * 3600, "start_s": 90}  # which settings of release 0.1.0 lack


def read_settings(files: "Folder", name: str, crc: str) -> dict:
    """The host has checked these. The board holds only to what no dose is safe without."""
    if files.size(name) > _MOST_SETTINGS_BYTES or files.crc(name) != crc:
        raise Refused("The settings are damaged. Send them again.")
    with files.open(name) as file:
        settings = json.load(file)
    timing = settings["timing"]
    for key in _TIMINGS + tuple(ADDED_TIMINGS):
        bounded(timing.setdefault(key, ADDED_TIMINGS.get(key)), 0, 86400, "timing." + key)
    need(
        settings["flow"]["kind"] in ("current", "pulses")
        or "run_permissive_pin" in settings["contacts"],
        "The site has no way to know that water has stopped.",
    )
    need("healthy_pin" in settings["contacts"], "The site has no healthy contact.")
    need(settings["pumps"][COAGULANT]["min_mg_l"] > 0, "No water may go undosed.")
    for pump, spec in settings["pumps"].items():
        bounded(spec["max_mg_l"], spec["min_mg_l"], MOST_MG_L, f"pumps.{pump}.max_mg_l")
    return settings


def load_stored_settings(app: "App") -> dict | None:
    crc = app.state["settings"]
    try:
        if crc:
            settings = read_settings(app.board.files, settings_file(crc), crc)
            app.connect(settings)
            return settings
    except (OSError, ValueError) as error:
        app.journal.event("settings unusable", str(error))
    return None


def read_table(app: "App", name: str) -> None:
    """In place of the present one: a board need not have room for two."""
    from flocboard.model.unpack import unpack

    app.table.clear()
    try:
        buffer = bytearray(min(app.board.files.size(name), CAPACITY + 1))
    except MemoryError:
        raise TableError("it is too large for this board's memory")
    with app.board.files.open(name) as file:
        file.readinto(buffer)
    app.table = unpack(buffer)


def activate(app: "App") -> None:
    settings = app.settings
    _load_best_table(app)
    app.rehearsal = None
    if not settings:
        app.wiring.close()
        return
    app.connect(settings)
    if not app.state["meanings"]:  # as release 0.1.0 stored none
        from flocboard.setup.meanings import meanings_of

        app.state["meanings"] = meanings_of(settings, app.table)
    kinds = [(name, features.load(name)) for name in features.wanted(settings)]
    if app.controller:
        parts.refit(app.controller, settings, app.table)
    else:
        app.controller = parts.new_controller(
            settings, app.table, app.state, app.clock, app.journal.event
        )
    _fit_features(app, kinds)


def _load_best_table(app: "App") -> None:
    for table_id in (app.state["table"], app.state["previous"]):
        try:
            if table_id:
                if app.table.id != table_id:
                    read_table(app, table_file(table_id))
                if app.settings:
                    check_table(app.settings, app.table)
                return
        except (OSError, ValueError) as error:
            app.journal.event("table unusable", f"{table_id}: {error}")
    app.table.clear()


def _fit_features(app: "App", kinds: list[tuple[str, type]]) -> None:
    before, stored = dict(app.features), app.state["features"]
    app.features = OrderedDict()
    for name, kind in kinds:
        feature = before.pop(name, None)
        if not feature:
            feature = kind(app)
            feature.recall(stored.get(name, {}))
        app.features[name] = feature
        feature.configure()
    for name, feature in before.items():
        feature.close()
        stored.pop(name, None)

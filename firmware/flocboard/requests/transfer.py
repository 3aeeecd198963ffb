"""Files to and from the host, a piece at a time, and restoring a backup made of them."""

from binascii import a2b_base64, b2a_base64

from flocboard.compat import const
from flocboard.errors import Refused, bounded
from flocboard.quantities import OFF
from flocboard.storage import store
from flocboard.storage.journal import LOGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App

_GET_BYTES = const(756)
_LARGEST_BYTES = const(65536)
_RESTORING = "restore-"


def put(app: "App", name: str, at: int, data: str) -> None:
    """Closing the file costs a flash erase, so it stays open through `put` and `status`."""
    piece, session = a2b_base64(data), app.session
    if name not in ("table", "settings", "file"):
        raise Refused("Only a table, settings or a file of a backup can be sent.")
    if at == 0:
        if "upload" in session:
            session.pop("upload")[0].close()
        session["upload"] = [app.board.files.open(store.STAGED + name, "wb"), name, 0]
    upload = session.get("upload")
    if not upload or upload[1:] != [name, at] or at >= _LARGEST_BYTES:
        raise Refused(f"The {name} arrived out of order. Send it again.")
    upload[0].write(piece)
    upload[2] += len(piece)


def listing(app: "App") -> dict:
    """The size of each file worth keeping, and the state that refers to them, as of now."""
    app.recorder.flush()  # which never fails, since reading must not need a write
    app.recorder.refresh_state()
    files = app.board.files
    names = [name for name in files.names() if _is_log(name) or name in store.referenced(app.state)]
    return {"files": {name: files.size(name) for name in names}, "state": app.state}


def get(app: "App", name: str, at: int) -> str:
    if name not in app.board.files.names(name):
        raise Refused(f"The board has no file {name}.")
    with app.board.files.open(name) as file:
        file.seek(int(bounded(at, 0, 1e7, "The position")))
        return b2a_base64(file.read(_GET_BYTES)).decode().strip()


def _is_log(name: str) -> bool:
    kind, _, rest = name.partition("-")
    return kind in LOGS and len(rest) == 10 and rest[:6].isdigit() and rest.endswith(".log")


def keep(app: "App", name: str, crc: str) -> None:
    """Set the staged file aside, for `restore` to put in place."""
    app.require_idle("restoring a backup")
    stem = name[name.find("-") + 1 : name.rfind(".")]
    known = (store.table_file(stem), store.settings_file(stem))
    if not (_is_log(name) or (name in known and all(c in "0123456789abcdef" for c in stem))):
        raise Refused(f"{name} is not a file of a backup.")
    _start_clean(app)
    app.board.files.rename(app.store.staged("file", crc), _RESTORING + name)


def _start_clean(app: "App") -> None:
    """Remove what an interrupted restore has left, which may be another plant's."""
    if not app.session.get("restoring"):
        for name in app.board.files.names(_RESTORING):
            app.board.files.remove(name)
        app.session["restoring"] = True


def restore(app: "App", crc: str) -> None:
    """Take the staged state and the files set aside in place of this board's own, and restart."""
    app.require_idle("restoring a backup")
    files = app.board.files
    state = store.unseal(files.read(app.store.staged("file", crc)))
    if state["format"] > store.FORMAT:
        raise Refused("The backup is from newer firmware. Install that first.")
    state = store.upgraded(state)
    _start_clean(app)
    arrived = [name[len(_RESTORING) :] for name in files.names(_RESTORING)]
    if state["settings"]:
        from flocboard.requests.preview import feeds
        from flocboard.setup.loading import read_settings

        name = _RESTORING + store.settings_file(state["settings"])
        settings = read_settings(files, name, state["settings"])
        app.table.clear()  # this board's model need not suit them
        try:
            feeds(app, settings, {"calibrations": state["calibrations"]})  # proves that they run
        finally:
            app.activate()

    app.recorder.flush()
    for name in files.names():
        if _is_log(name):
            files.remove(name)
    for name in arrived:
        files.rename(_RESTORING + name, name)
    # A spare's wiring is unproven, so it is the operator who starts it.
    state["mode"], state["serial"], state["stop"] = OFF, app.state["serial"], "restored"
    state["inputs"] = {}  # nor has it seen this water
    app.store.commit(state["saved_s"], state)
    app.restart, app.replaced = "restored", True

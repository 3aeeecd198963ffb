"""Put settings and tables on a running board, and read them back."""

import json

from flocboard.contract.settings import Settings
from flocboard.contract.status import Status
from flocboard.quantities import OFF, SHADOW
from flocboard.storage.store import settings_file, table_file
from flocdose.errors import InputError, LinkError
from flocdose.link.client import Client, id_of
from flocdose.message import Message, command
from flocdose.progress import Progress
from flocdose.site import boards, heap


def encode_settings(settings: Settings) -> bytes:
    return json.dumps(settings, separators=(",", ":"), ensure_ascii=False).encode()


def read_settings(client: Client) -> Settings | None:
    """The settings that the board runs on, or None if it has none that it can use."""
    listing = client.request("list")
    name = settings_file(listing["state"]["settings"])
    if name not in listing["files"] or not client.status()["configured"]:
        return None
    return json.loads(client.download(name, listing["files"][name]))


def require_settings(client: Client) -> Settings:
    if settings := read_settings(client):
        return settings
    raise InputError(
        Message("The board has no settings yet. Run {0} first.", command("configure", "site.toml"))
    )


def is_dosing(status: Status) -> bool:
    return status["mode"] not in (OFF, SHADOW)


def check_board(client: Client, settings: Settings, table: bytes | None) -> None:
    """Refuse a site that is for another kind of board, or that will not fit this one's heap."""
    meant = boards.load(settings["site"]["board"])
    machine, platform = client.hello.get("machine"), client.hello["platform"]
    found = boards.connected(meant, machine)
    if not found or platform != meant.platform:
        other = boards.identify(machine)
        kind = other.title if other else Message("board of the kind {0}", platform)
        raise InputError(
            Message(
                "The site is for the {0}, and {1} is a {2}. "
                "Change site.board and the pins, or the board.",
                meant.title,
                client.name,
                kind,
            )
        )
    heap.check(settings, table, found, in_image=client.hello.get("image", False))


def read_table(client: Client) -> bytes | None:
    listing = client.request("list")
    name = table_file(listing["state"]["table"])
    return client.download(name, listing["files"][name]) if name in listing["files"] else None


def stage(
    client: Client, settings: Settings | None, table: bytes | None, progress: Progress | None = None
) -> dict[str, str]:
    """Send either or both, changing nothing yet. Returns the arguments of the `apply` request."""
    if not client.hello["simulated"] and (site := settings or read_settings(client)):
        check_board(client, site, table or read_table(client))
    staged = {}
    if settings:
        data = encode_settings(settings)
        staged["settings"] = client.upload("settings", data, None if table else progress)
    if table:
        staged["table"] = client.upload("table", table, progress)
    return staged


def verify(client: Client, settings: Settings | None, table_id: str | None) -> None:
    """Against what this computer sent, never against what the board says that it was sent."""
    if settings and read_settings(client) != settings:
        raise LinkError("The settings read back from the board differ from those sent. Try again.")
    if table_id and client.status()["model"] != table_id:
        raise LinkError("The board is not running the model that was sent. Try again.")


def update(client: Client, settings: Settings | None = None, table: bytes | None = None) -> dict:
    """Stage, swap and read back, asking no one: for simulated boards."""
    report = client.request("apply", sure=True, **stage(client, settings, table))
    verify(client, settings, id_of(table) if table else None)
    return report

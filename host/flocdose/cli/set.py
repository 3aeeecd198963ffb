import re
from typing import Annotated

import typer

from flocboard.quantities import FLOW_UNITS_M3_H
from flocdose.cli.board import Port, Yes, ask, assignments, connect, show_status, update
from flocdose.cli.terminal import number
from flocdose.errors import InputError


def command(
    changes: Annotated[list[str], typer.Argument(metavar="NAME=VALUE...")],
    port: Port = None,
    yes: Yes = False,
) -> None:
    """Enter a lab value or a flow, or change settings, while the board keeps dosing.

    \b
      alkalinity=62                a lab value, which expires
      flow=350gpm                  where no meter is wired; a bare number is in the site's unit
      coagulant.max_mg_l=70        a setting of the site file; =default removes it
    """
    from flocdose.link.updating import require_settings
    from flocdose.site import editing, files

    texts = assignments(changes, "alkalinity=62")
    with connect(port) as client:
        present = require_settings(client)
        entries = {name: texts.pop(name) for name in ("flow", *present["inputs"]) if name in texts}
        if entries and texts:
            raise InputError("Change settings and enter values in separate commands.")
        if texts:
            settings = editing.edited(present, texts)
            print("\n".join(files.differences(present, settings)) or "Those are set already.")
            update(client, yes, settings, None)
            print("Read back and verified. Make the same change in your site file.")
            return
        requests = {name: _request(name, text, present) for name, text in entries.items()}
        for name, (verb, arguments) in requests.items():
            ask(client, yes, verb, **arguments)
            print(f"Entered {name}={entries[name]}.")
        show_status(client)


def _request(name: str, text: str, settings: dict) -> tuple[str, dict]:
    from flocdose.site.editing import flow_unit

    if name != "flow":
        return "value", {"name": name, "value": number(name, text)}
    amount, *spelt = re.split(r"\s*(?=[a-df-zA-DF-Z])", text, maxsplit=1)
    unit = flow_unit(spelt[0]) if spelt else settings["flow"]["unit"]
    if not unit:
        raise InputError(f"Give the flow in {', '.join(FLOW_UNITS_M3_H)}, as in flow=350gpm.")
    return "flow", {"m3_h": number(name, amount) * FLOW_UNITS_M3_H[unit]}

"""Prove an analog input whose scale is in doubt, with a known current."""

from flocboard.features.loop_proof import KNOWN_MA
from flocdose.errors import InputError
from flocdose.link.client import Client
from flocdose.link.updating import require_settings
from flocdose.message import Message
from flocdose.site import boards, labels, terminals
from flocdose.typed import Typed, within


def prove(client: Client, name: str, milliamps: Typed) -> Message:
    """That current must be flowing now, in the loop of that input or of the flow meter."""
    settings, name = require_settings(client), name.strip().lower()
    board = boards.load(settings["site"]["board"])
    doubtful = {
        wire.path.rpartition(".")[2]: wire.terminal.name
        for wire in terminals.wires(settings, board)
        if wire.terminal and wire.terminal.gains
    }
    if not doubtful:
        raise InputError(Message("No input of this site needs proving."))
    name = {terminal.lower(): own for own, terminal in doubtful.items()}.get(name, name)
    if name not in doubtful:
        choices = ", ".join(f"{own} ({terminal})" for own, terminal in doubtful.items())
        raise InputError(Message("{0} is not one of these: {1}.", name, choices), "name")
    known_ma = within(milliamps, *KNOWN_MA, Message("The current"), "mA", "milliamps")
    gain = client.change("prove", name=name, milliamps=known_ma)
    return Message(
        "{0} is proved on {1}: it read {2:.2f} mA for {3:g}, and is corrected. "
        "Put the instrument back into service.",
        *(labels.name(name), doubtful[name], known_ma / gain, known_ma),
    )

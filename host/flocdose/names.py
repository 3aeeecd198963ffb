"""The inputs and the pumps, as they are called in a sentence."""

from flocdose.message import Message

NAMES = {
    "ph": "pH",
    "turbidity": "turbidity",
    "conductivity": "conductivity",
    "temperature": "temperature",
    "flow": "flow",
    "colour": "colour",
    "alkalinity": "alkalinity",
    "do": "dissolved oxygen",
    "uv254": "UV254",
    "settled_turbidity": "settled turbidity",
    "dosed_ph": "dosed-water pH",
    "coagulant": "coagulant",
    "flocculant": "flocculant",
    "ph_correction": "pH correction",
    "hand.dose": "the dose in Hand",
}


def named(name: str) -> Message:
    """A site's own name stays as it is."""
    if name.endswith(".standby"):
        return Message("standby {0}", named(name.removesuffix(".standby")))
    return Message(NAMES[name]) if name in NAMES else Message("{0}", name)

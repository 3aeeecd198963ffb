"""Optional parts of the controller. Each is one module, loaded only where the site asks for it."""

from flocboard.quantities import COAGULANT, PH_PUMP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# In the order of their steps.
NAMES = (
    "probe_bus",
    "loop_proof",
    "clock",
    "standby",
    "trim",
    "learning",
    "ph",
    "tank",
    "modbus",
    "panel",
)


def wanted(settings: "Mapping[str, Any]") -> list[str]:
    """The features whose section the site has, at the top or under a pump, or that it implies."""
    sections = [settings] + list(settings["pumps"].values())
    implied = {
        "learning": settings["pumps"][COAGULANT]["follow"] != "fixed",
        "ph": settings["pumps"].get(PH_PUMP, {}).get("follow") == "ph",
        "loop_proof": bool(settings.get("derived", {}).get("unproven")),
    }
    return [
        name
        for name in NAMES
        if implied.get(name)
        or any(name in each and each[name].get("enabled", True) for each in sections)
    ]


def features_of(settings: "Mapping[str, Any]") -> list[tuple[str, type]]:
    """Each with its class, which is named after its module: `probe_bus` has `ProbeBus`."""
    found = []
    for name in wanted(settings):
        module = __import__("flocboard.features." + name, None, None, ["*"])
        title = "".join(word[0].upper() + word[1:] for word in name.split("_"))
        found.append((name, getattr(module, title)))
    return found

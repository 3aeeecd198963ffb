"""The messages by which Home Assistant discovers a plant, as one device with sensors only."""

import re
from collections.abc import Iterator

from flocboard import VERSION
from flocboard.contract.settings import Settings
from flocboard.contract.status import Status
from flocboard.quantities import DOSE_UNIT, unit_of
from flocdose.console.words import words_in
from flocdose.words.advice import name_of

_LONGEST_STATE = 255  # that Home Assistant accepts
_UNITS = {"C": "\u00b0C", "m3/h": "m\u00b3/h", "uS/cm": "\u03bcS/cm", "pH": ""}
# With its class, Home Assistant shows a reading in its own user's units.
_CLASSES = {"C": "temperature", "m3/h": "volume_flow_rate", "L": "volume_storage"}

Entity = tuple[str, str, dict]  # its component, its key within the plant, and its own settings


def discovery(
    plant_id: str, topic: str, status: Status, settings: Settings | None
) -> dict[str, dict]:
    """Each entity's configuration, by its discovery topic."""
    _ = words_in(status["language"])
    mark = f"[{_('SIMULATED')}] " if status["simulated"] else ""
    device = {"identifiers": [f"flocdose_{plant_id}"], "model": "flocdose", "sw_version": VERSION}
    device["name"] = mark + (status["plant"] or "flocdose")
    shared = {"device": device, "state_topic": f"{topic}/status"}
    shared["availability_topic"] = f"{topic}/online"
    found = {}
    for component, key, own in (*_alarms(topic, status), *_measures(status, settings)):
        unique = re.sub(r"[^A-Za-z0-9_-]", "_", f"flocdose_{plant_id}_{key}")
        found[f"homeassistant/{component}/{unique}/config"] = shared | own | {"unique_id": unique}
    return found


def _alarms(topic: str, status: Status) -> Iterator[Entity]:
    _ = words_in(status["language"])
    yield "sensor", "mode", {"name": _("Mode"), "value_template": "{{ value_json.mode }}"}
    for key, name, wrong in (
        ("calling", _("Call"), "value_json.calling"),
        ("healthy", _("Healthy contact"), "not value_json.healthy"),
    ):
        template = f"{{{{ 'ON' if {wrong} else 'OFF' }}}}"
        own = {"name": name, "device_class": "problem", "value_template": template}
        yield "binary_sensor", key, own
    titles = "value_json | map(attribute='title') | join('; ') or '-'"
    for key, name in (("calls", _("Calls")), ("notices", _("Notices"))):
        template = f"{{{{ ({titles})[:{_LONGEST_STATE}] }}}}"
        own = {"name": name, "state_topic": f"{topic}/{key}", "value_template": template}
        yield "sensor", key, own


def _measures(status: Status, settings: Settings | None) -> Iterator[Entity]:
    language, inputs = status["language"], settings["inputs"] if settings else {}
    _ = words_in(language)
    yield _measure("flow", _("Flow"), "m3/h", "flow_m3_h")
    for name in status["readings"]:
        unit = unit_of(name, inputs.get(name, {}))
        yield _measure(f"reading_{name}", name_of(name, language), unit, "readings", name)
    for name in status["pumps"]:
        title = _("Dose of {chemical}", chemical=name_of(name, language))
        yield _measure(f"dose_{name}", title, DOSE_UNIT, "pumps", name, "dose_mg_l")
    for name in status["stock"]:
        title = _("Stock of {chemical}", chemical=name_of(name, language))
        yield _measure(f"stock_{name}", title, "L", "stock", name, "litres")


def _measure(key: str, name: str, unit: str, *path: str) -> Entity:
    """A lost reading is rendered as None, which Home Assistant shows as unknown."""
    template = "{{ value_json" + "".join(f"[{step!r}]" for step in path) + " }}"
    own = {"name": name, "value_template": template, "state_class": "measurement"}
    own |= {"unit_of_measurement": _UNITS.get(unit, unit), "device_class": _CLASSES.get(unit, "")}
    return "sensor", key, {setting: value for setting, value in own.items() if value}

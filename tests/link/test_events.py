"""What a real board has logged, in an operator's words."""

from flocdose.message import worded
from flocdose.units import Units
from flocdose.words.events import event_text
from tests.firmware.plant import Plant


def test_changes_and_alarms_are_in_the_sites_units_and_the_readers_language():
    plant = Plant({"pumps.coagulant.tank": {"capacity_l": 1000}})
    plant.ask("refill", litres=500)
    plant.ask("mode", mode="hand", dose_mg_l=20, seconds=1200)
    plant.after(120, ph=None)
    rows = [*plant.log("changes"), *plant.log("events")]
    texts = [event_text(row, Units("us")) for row in rows]
    assert "Refill: coagulant 132.1 gal (from a computer)" in texts
    assert {"The board started: the power came on", "Alarm: Probe failed (pH)"} <= set(texts)
    assert "Modo: Manual (desde una computadora)" in [worded(text, "es") for text in texts]
    assert "Hand: 20 mg/L, lasting 20 min (from a computer)" in texts
    assert not any("1200" in text or plant.status()["model"] in text for text in texts)


def test_an_event_that_has_only_its_text_is_shown_as_logged():
    row = {"event": "flow entered", "detail": "50 m3/h\x1b"}
    assert event_text(row, Units("us")) == "Flow entered: 220.1 gpm "
    assert event_text({"event": "novel", "detail": "{0}"}, Units()) == "novel: {0}"

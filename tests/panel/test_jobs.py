"""Each job, by its buttons, read from the display and measured at the pump's pin."""

import pytest
from pytest import approx

from flocboard.contract.alarms import KINDS
from flocboard.drivers.hd44780 import COLUMNS
from flocboard.panel.words import Words
from flocboard.storage.journal import LOGS
from flocdose.language import LANGUAGES, catalogue
from flocdose.link.updating import update
from flocdose.site import editing
from flocdose.site.panel import DRAWN, letters
from flocdose.words import advice, panel_words
from tests.firmware.plant import law
from tests.panel.person import at_panel

SITES = [("en", "metric"), ("es", "us"), ("en", "us"), ("es", "metric")]


@pytest.fixture(params=SITES, ids="-".join)
def anywhere(request):
    language, units = request.param
    return *at_panel({"site.language": language, "site.units": units}), units == "us"


def last_event(plant):
    rows = [*plant.log("changes"), *plant.log("events")]
    row = sorted((row for row in rows if row["origin"]), key=lambda row: row["uptime_s"])[-1]
    return row["event"], row["origin"], row["new"]


def test_the_home_screen_has_the_name_mode_dose_and_each_reading_in_turn():
    plant, person = at_panel()
    readings = set()
    for _ in range(4):
        plant.loop(2000)
        top, dose, reading, alarm = person.lines()
        assert (top, dose, alarm) == (
            "SIM Riverside   AUTO",
            "Dose 18.0 mg/L      ",
            "No alarms           ",
        )
        readings.add(reading)
    assert readings == {
        "Flow       50.0 m3/h",
        "Turbidity   40.0 NTU",
        "pH              7.00",
        "Temp.         18.0 C",
    }


def test_spanish_has_its_accents_and_us_units_their_figures():
    name = "Peñón São ~ Este"
    plant, person = at_panel({"site.language": "es", "site.units": "us", "site.name": name})
    assert person.lines()[:2] == ["SIM Peñón Sao - AUTO", "Dosis 18.0 mg/L     "]
    plant.ask("refill")
    person.start("Readings")
    assert person.sees("Caudal 220 gpm") and person.sees("Temp. 64.4 F")
    person.press("down")
    assert person.sees("Bomba 0.369 gph Coagulante 264 gal días restantes --")
    person.press("back")
    person.pick("Mode: Auto")
    assert person.sees("¿Pasar a Automático? Mantenga Subir+Bajar")


def test_the_worst_alarm_is_in_words_and_each_call_is_acknowledged(anywhere):
    plant, person, _ = anywhere
    plant.after(60, ph=None).loop(1500)
    title = {"en": "Probe failed", "es": catalogue("es")["Probe failed"]}[person.language]
    assert person.sees("!!!") and person.sees("pH")
    plant.set({"coagulant.tank_empty": False})
    plant.after(5).loop(1500)
    shown = set()
    for _ in range(3):
        plant.loop(2000)
        shown.add(person.lines()[3].strip())
    assert shown == {person.word("Tank empty"), person.word("Coagulant") + ":"}

    person.start("Alarms")
    assert person.sees(person.word("Not answered") + " 1/2 " + person.word("Tank empty"))
    person.press("enter")
    person.agree()
    assert plant.status()["calls"] == ["ph.fault"] and person.sees(title + " pH")
    person.press("enter")
    person.agree()
    assert not plant.status()["calling"] and last_event(plant)[:2] == ("acknowledged", "panel")


def test_a_call_whose_cause_has_gone_can_be_answered():
    plant, person = at_panel()
    plant.after(60, ph=None).after(600, ph=7.0).loop(1500)
    assert plant.status()["calls"] == ["ph.fault"] and person.sees("pH: Probe failed")
    person.start("Alarms")
    assert person.sees("Now over")
    person.press("enter")
    person.agree()
    plant.loop(4000)
    assert not plant.status()["calling"] and person.sees("AUTO") and person.sees("No alarms")


def test_off_then_auto_then_a_timed_hand(anywhere):
    plant, person, _ = anywhere
    for job, mode, mg_l in (("Mode: Off", "off", 0), ("Mode: Auto", "auto", law())):
        person.start(job)
        person.agree()
        assert person.sees(person.word("Done.")) and last_event(plant) == ("mode", "panel", mode)
        plant.loop(4000)
        assert plant.fed() == approx(mg_l, rel=0.01) and person.sees(person.word(mode.upper()))
    person.start("Mode: Hand")
    person.type("22.5")
    person.type("010")
    assert person.sees("22.5 mg/L") and person.sees("10 min")
    person.agree()
    plant.loop(4000)
    assert plant.fed() == approx(22.5, rel=0.01) and person.sees(person.word("HAND") + " 10m")
    assert plant.after(900).fed() == approx(law(), rel=0.01)


def test_a_jar_test(anywhere):
    plant, person, _ = anywhere
    person.start("Jar test")
    person.type("24.0")
    person.type("020")
    person.agree()
    jar = plant.status()["jar"]
    assert jar["dose_mg_l"] == 24 and jar["age_s"] == approx(1200, abs=3)
    assert plant.after(300).fed() > law() + 3 and last_event(plant) == ("jar test", "panel", 24)


def test_with_no_model_a_jar_test_is_entered_corrected_and_removed():
    chart = {"pumps.coagulant.follow": "learned", "pumps.coagulant.dose_chart": [[40, 20]]}
    plant, person = at_panel(chart, data=b"")
    assert plant.fed() == approx(20, rel=0.01)
    person.start("Jar test")
    person.type("34.5")
    person.type("000")
    person.agree()
    assert plant.after(900).fed() == approx(34.5, rel=0.02)

    def mend(how):
        person.start("Mend a jar test")
        assert person.sees("Which test? >") and person.sees(" min")
        person.press("enter")
        person.pick(how)

    mend("Correct its dose")
    person.type("24.5")
    person.agree()
    assert plant.after(900).fed() == approx(24.5, rel=0.02)
    mend("Remove it")
    assert person.sees("Remove the test? Dose 24.5 mg/L Sample age 30 min")
    person.agree()
    assert plant.after(900).fed() == approx(20, rel=0.01) and not plant.status()["jar"]


def test_a_lab_value_and_a_refill_are_typed_in_the_sites_units(anywhere):
    plant, person, us = anywhere
    person.start("Lab value")
    person.pick("Temp.")
    person.type("050.0" if us else "+10.00")
    person.agree()
    assert plant.status()["readings"]["temperature"] == approx(10, abs=1e-4)
    person.press("back")
    for typed, litres in (("264.2" if us else "1000", 1000), ("100.0" if us else "0379", 379)):
        person.start("Tank refill")
        person.pick("Coagulant")
        person.type(typed)
        assert person.sees(" gal" if us else " L")
        person.agree()
        assert plant.status()["stock"]["coagulant"]["litres"] == approx(litres, abs=0.5)
        person.press("back")


def test_a_flow_is_entered_where_there_is_no_meter():
    flow = {"kind": "fixed", "unit": "L/s", "nominal": 10}
    plant, person = at_panel({"flow": flow})
    person.start("Plant flow")
    person.type("00.00")
    person.agree()
    assert person.sees("Flow cannot be 0 Nothing has changed")
    person.press("enter")
    person.start("Plant flow")
    person.type("25.00")
    person.agree()
    assert person.sees("More than doubles: from 10.0 L/s to 25.0 L/s")
    person.agree()
    assert plant.fed(90) == approx(law(), rel=0.01)


@pytest.mark.parametrize("job", ["Mode: Hand", "Jar test"])
def test_a_big_change_is_asked_about_twice_as_over_usb(job):
    plant, person = at_panel()
    person.start(job)
    person.type("50.0")
    person.type("005")
    person.agree()
    assert person.sees("More than doubles: from 18.0 mg/L to 50.0 mg/L")
    person.press("back")
    assert plant.after(30).fed() == approx(law(), rel=0.01) and not plant.status()["jar"]


def test_a_dose_outside_the_limits_is_typed_again():
    _, person = at_panel()
    person.start("Mode: Hand")
    person.type("61.0")
    assert person.sees("Out of range 61.0 mg/L 5 - 60")
    person.press("enter", "enter", "back")
    person.type("21.0")
    assert person.sees("For how long?")


def test_a_jar_test_of_water_that_the_board_did_not_see_asks_for_its_turbidity():
    plant, person = at_panel()
    plant.restart()
    plant.after(200).loop(2000)
    person.start("Jar test")
    person.type("20.0")
    person.type("060")
    person.agree()
    assert person.sees("Measure the sample: Turbidity")
    person.press("enter")
    person.type("0055.50")
    person.agree()
    jar = plant.log("jars")[-1]
    assert (jar["dose"], jar["turbidity"]) == (20, 55.5)


def test_the_code_guards_changes_but_never_off_or_acknowledging():
    plant, person = at_panel({"panel.code": "1902"})
    person.start("Mode: Off")
    person.agree()
    plant.after(60).loop(4000)
    person.start("Alarms")
    person.press("enter")
    person.agree()
    assert plant.duty == 0 and not plant.status()["calling"]
    person.press("back")
    for job in ("Mode: Auto", "Mode: Hand", "Jar test", "Lab value", "Tank refill"):
        person.start(job)
        assert person.sees("Code")
        person.type("1900")
        assert person.sees("Wrong code")
        person.press("enter", "back")
    person.start("Mode: Auto")
    assert person.sees("Try again in 5 min") and last_event(plant)[0] == "panel locked"
    plant.after(300).loop(1500)
    person.start("Mode: Auto")
    person.type("1902")
    person.agree()
    assert plant.status()["mode"] == "auto"
    person.press("back")
    person.start("Mode: Hand")
    assert person.sees("Code")


def test_the_code_reaches_no_log():
    plant, person = at_panel()
    for code in ("73915208", "73915209"):
        update(
            plant.client, editing.changed(plant.station.settings, {"panel.code": code}, "the site")
        )
        plant.loop(2000)
        person.start("Mode: Auto")
        person.type("73915208")
        person.press("back", "back")
    assert "panel.code hidden to hidden" in [row["detail"] for row in plant.log("changes")]
    assert "7391520" not in str([plant.status(), *map(plant.log, LOGS)])


def test_a_menu_left_open_closes_and_changes_nothing():
    plant, person = at_panel()
    person.start("Mode: Off")
    person.press("down")
    plant.after(55).loop(1500)
    assert person.sees("Switch to Off?")
    plant.after(5).loop(1500)
    assert person.sees("Riverside AUTO")
    person.press("enter")
    assert plant.duty and person.sees(">Alarms")


def test_a_failed_flash_is_owned_up_to(monkeypatch):
    plant, person = at_panel()

    def fail():
        raise OSError(28)

    monkeypatch.setattr(plant.station.store, "save", fail)
    person.start("Mode: Off")
    person.agree()
    assert plant.duty == 0 and person.sees("Done, but not saved")
    person.press("enter")
    person.start("Lab value")
    person.pick("Temp.")
    person.type("+11.00")
    person.agree()
    assert person.sees("Memory failing Done, but not saved")
    assert plant.status()["readings"]["temperature"] == 11


def test_a_limit_names_its_input_and_its_direction():
    plant, person = at_panel({"limits.ph": {"low": 6.5, "high": 8, "delay_s": 10}})
    plant.after(120, ph=6.2).loop(1500)
    assert person.sees("!!!") and person.sees("pH: Below its limit")
    plant.after(120, ph=8.4).loop(1500)
    assert person.sees("pH: Above its limit")


def test_a_notice_is_shown_and_is_no_call():
    limit = {"high": 8, "delay_s": 10, "action": "notice"}
    plant, person = at_panel({"limits.ph": limit})
    plant.after(120, ph=8.4).loop(1500)
    assert person.lines()[1] == "Dose 18.0 mg/L     !".replace("18.0", f"{law(ph=8.4):.1f}")
    person.start("Alarms")
    assert person.sees("Notice 1/1 Above its limit pH")


def test_a_job_is_refused_if_someone_has_changed_its_subject_meanwhile():
    plant, person = at_panel()
    person.start("Mode: Hand")
    person.type("22.0")
    plant.ask("mode", mode="off")
    person.type("010")
    person.agree()
    assert person.sees("Changed meanwhile Nothing has changed") and plant.duty == 0


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_word_fits_a_line_and_the_displays_letters(language):
    for text in panel_words.english().values():
        said = text if language == "en" else catalogue(language)[text]
        assert len(said) <= COLUMNS and all(c.isascii() or c in DRAWN for c in said), said


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_board_finds_the_title_of_every_kind_of_alarm(language):
    for kind, *_ in KINDS:
        name = f"ph.{kind}" if "." not in kind and "{0}" in str(advice.ADVICE[kind]) else kind
        assert Words(language).alarm(name)[0] == letters(advice.words(name, language).title), kind

"""The live page, in Chromium."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.console.acts import choose, on_screen, tap, until
from tools.cable import Cable

pytestmark = pytest.mark.browser


def test_it_shows_the_dose_and_marks_the_simulator_and_a_name_stays_text(plant):
    name = "<img src=x onerror=alert(1)> {{ 1+1 }} `${x}`"
    board, page = plant(name=name)
    expect(page.get_by_text("SIMULATED plant")).to_be_visible()
    model_mg_l = board.status()["pumps"]["coagulant"]["model_mg_l"]
    expect(page.locator(".why")).to_contain_text(f"{model_mg_l:.3g} for this river")
    expect(page.locator(".gauge").first).to_contain_text("40 NTU")
    expect(page.locator(".tiles")).to_contain_text("40 NTU")
    expect(page.locator("canvas").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_phone_shows_two_calls_the_dose_and_the_water_without_scrolling(plant):
    board, page = plant(speed=20)
    board.request("water", turbidity=None, ph=None)
    expect(page.locator(".line.alarm")).to_have_count(2)
    expect(page.locator(".line.alarm").first).to_contain_text(re.compile(r"\d\d:\d\d"))
    for language in ("Español", "English"):
        for part in (".line.alarm", ".next", ".dose", ".gauge", ".actions"):
            expect(page.locator(part).first).to_be_visible()
            assert all(on_screen(page, each) for each in page.locator(part).all()), part
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        with page.expect_navigation():
            tap(page, language)
    expect(page.locator("canvas").last).to_be_visible()
    page.locator("footer").evaluate("footer => footer.scrollIntoView()")
    expect(page.locator(".headline.alarm")).to_be_in_viewport()


def test_it_is_dark_where_the_phone_is_until_the_reader_chooses(plant, visit):
    plant()[1].close()
    page = visit(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 26)")
    tap(page, "Light or dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(236, 238, 240)")


def test_a_jar_test_is_entered_once_by_a_double_tap_a_reload_and_a_second_browser(plant, visit):
    board, page = plant(speed=20)
    other = visit()
    for each, dose in ((page, "23,5"), (other, "24")):
        tap(each, "Jar test")
        each.get_by_label("Best dose").fill(dose)
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_text("Jar test kept: 23.5 mg/L.")).to_be_visible()
    tap(other, "Save")
    expect(other.get_by_role("dialog")).to_contain_text("Last jar test: 23.5 mg/L")
    page.reload()
    expect(page.locator(".pair", has_text="Last jar test")).to_contain_text("23.5 mg/L")
    assert len(board.events("jar test")) == 1


def test_an_older_form_does_not_override_another_persons_off_unless_they_insist(plant, visit):
    board, page = plant(mode="shadow")
    other = visit()
    for each, mode in ((page, "Auto"), (other, "Off")):
        tap(each, "Mode")
        tap(each, mode)
    tap(other, "Set the mode")
    expect(other.get_by_text("The mode is Off.")).to_be_visible()
    for _ in range(2):
        tap(page, "Set the mode")
        expect(page.get_by_role("dialog")).to_contain_text("The mode is Off.")
        assert board.status()["mode"] == "off"
    tap(page, "Make my change all the same")
    until(lambda: board.status()["mode"] == "auto")


@pytest.mark.parametrize("how", ["Cancel", "Escape"])
def test_hand_that_is_cancelled_while_the_board_is_silent_never_happens(plant, cable, how):
    board, page = plant()
    tap(page, "Mode")
    tap(page, "Hand")
    expect(page.get_by_label("Dose (mg/L)")).to_be_visible()
    cable.flowing.clear()
    tap(page, "Set the mode")
    expect(page.locator(".q-dialog .q-spinner")).to_be_visible()
    tap(page, "Cancel") if how == "Cancel" else page.keyboard.press("Escape")
    expect(page.get_by_text("is not answering")).to_be_visible()
    cable.flowing.set()
    tap(page, "Refill")  # which waits its turn behind anything that is still to be sent
    tap(page, "Save")
    expect(page.get_by_text("The tank holds")).to_be_visible()
    assert board.status()["mode"] == "auto"


def test_a_change_that_met_an_unplugged_board_can_be_tried_again(plant, cable):
    board, page = plant()
    tap(page, "Lab value")
    page.get_by_label("Value (mg/L)").fill("72")
    cable.unplug()
    tap(page, "Save")
    expect(page.get_by_text("nothing was changed")).to_be_visible()
    expect(page.locator(".stale")).to_have_count(1)
    cable.plug(board.url)
    expect(page.locator(".stale")).to_have_count(0)
    tap(page, "Save")
    expect(page.get_by_text("Alkalinity is now 72 mg/L.")).to_be_visible()


def test_a_slip_is_named_at_its_field_and_a_big_change_needs_a_second_yes(plant):
    board, page = plant()
    tap(page, "Mode")
    tap(page, "Hand")
    page.get_by_label("Dose (mg/L)").fill("600")
    tap(page, "Set the mode")
    expect(page.locator(".q-field--error")).to_contain_text("must be from 1 to 60 mg/L")
    page.get_by_label("Dose (mg/L)").fill("59")
    page.get_by_role("button", name="Set the mode").dblclick()
    expect(page.get_by_text("This more than doubles")).to_be_visible()
    assert board.status()["mode"] == "auto"
    tap(page, "Yes, go ahead")
    expect(page.locator(".mode")).to_contain_text(re.compile(r"Hand: .* min left"))
    assert board.status()["pumps"]["coagulant"]["target_mg_l"] == 59


def test_a_lab_value_and_a_refill_are_typed_in_the_sites_units(plant):
    board, page = plant(units="us")
    tap(page, "Lab value")
    page.get_by_label("Value (mg/L)").fill("72")
    tap(page, "Save")
    expect(page.get_by_text("Alkalinity is now 72 mg/L.")).to_be_visible()
    tap(page, "Refill")
    page.get_by_label("What the tank now holds (gal)").fill("100")
    tap(page, "Save")
    expect(page.get_by_text("The tank holds 100 gal.")).to_be_visible()
    status = board.status()
    assert status["readings"]["alkalinity"] == 72
    assert status["stock"]["coagulant"]["litres"] == pytest.approx(378.5, abs=1)


def test_an_alarm_says_what_to_do_and_a_double_tap_acknowledges_only_that_one(plant):
    board, page = plant(speed=20)
    tap(page, "Change the water")
    choose(page, "Measurement", "pH")
    page.get_by_label("Value").fill("99")
    tap(page, "Save")
    expect(page.locator(".q-field--error")).to_contain_text("must be from")
    page.get_by_role("checkbox").click()
    tap(page, "Save")
    board.request("water", turbidity=None)
    expect(page.locator(".line.alarm.unanswered")).to_have_count(2)
    page.locator(".line.alarm", has_text=re.compile("turbidity", re.IGNORECASE)).dblclick()
    expect(page.get_by_role("dialog")).to_contain_text("What to do:")
    page.get_by_role("button", name="Acknowledge").dblclick()
    expect(page.locator(".line.alarm.unanswered")).to_have_count(1)
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert board.status()["calls"] == ["ph.fault"]


def test_a_time_that_the_board_doubts_waits_for_a_person(plant, cable):
    board, page = plant()
    cable.unplug()
    board.request("time", time=int(time.time()) - 30 * 86400, sure=True)
    cable.plug(board.url)
    tap(page, "Check the time")
    assert board.status()["time"] < time.time() - 86400
    tap(page, "The computer is right")
    expect(page.get_by_text("disagree about the time")).to_be_hidden()
    assert board.status()["time"] > time.time() - 3600


@pytest.mark.parametrize("how", ["unplugged", "silent"])
def test_a_lost_board_never_looks_live_and_comes_back_by_itself(plant, cable, how):
    board, page = plant()
    jar, warning = page.get_by_role("button", name="Jar test"), page.get_by_text("is not answering")
    expect(jar).to_be_enabled()
    cable.unplug() if how == "unplugged" else cable.silence()
    expect(warning).to_be_visible()
    expect(jar).to_be_disabled()
    expect(page.locator(".big")).to_have_css("text-decoration-line", "line-through")
    cable.plug(board.url) if how == "unplugged" else setattr(cable, "silent", False)
    expect(warning).to_be_hidden()
    expect(jar).to_be_enabled()


def test_a_lost_connection_never_looks_live_and_a_tap_made_meanwhile_is_dropped(
    plant, visit, console
):
    board, first = plant()
    first.close()
    wifi = Cable()
    wifi.plug(console.url)
    page = visit(url=f"http://127.0.0.1:{wifi.port}")
    tap(page, "Mode")
    tap(page, "Off")
    expect(page.get_by_text("Stops the pumps.")).to_be_visible()
    wifi.unplug()
    page.wait_for_function("!window.socket.connected")
    page.get_by_role("button", name="Set the mode").dispatch_event("click")
    warning = page.get_by_text("No connection to the console")
    expect(warning).to_be_visible()
    expect(page.locator(".big")).to_have_css("text-decoration-line", "line-through")
    wifi.plug(console.url)
    expect(warning).to_be_hidden()
    assert board.status()["mode"] == "auto"
    wifi.close()


def test_spanish_is_one_tap_away_and_says_who_wrote_it(plant):
    _, page = plant(mode="shadow")
    tap(page, "Español")
    expect(page.get_by_text("modelo de lenguaje")).to_be_visible()
    expect(page.get_by_text("Planta SIMULADA")).to_be_visible()
    tap(page, "Modo")
    tap(page, "Manual")
    page.get_by_label("Dosis (mg/L)").fill("600")
    tap(page, "Cambiar el modo")
    expect(page.locator(".q-field--error")).to_contain_text("La dosis debe estar entre 1 y 60 mg/L")

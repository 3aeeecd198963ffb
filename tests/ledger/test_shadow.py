import re

import numpy as np
import pandas as pd
import pytest

from flocdose.jobs import backups
from flocdose.language import catalogue
from flocdose.learn.scoring import verdict
from flocdose.link.updating import update
from flocdose.shadow import readiness as shadow
from tests.firmware import plant
from tests.ledger.works import ZONE, Works

START = "2044-03-05"  # the clocks change on the way
CALM = [20, 35, 15, 45, 25, 50, 18, 40] * 2
STORMY = [*CALM[:6], 200, 260, 120, *CALM[:7]]


def trial(folder, waters, need=plant.law, chart=None):
    """A day in Shadow on each water, with a jar test at noon."""
    works, errors = Works(folder, START), np.random.default_rng(0)
    if chart:
        changes = {"pumps.coagulant.follow": "learned", "pumps.coagulant.dose_chart": chart}
        update(works.rig.connect(), plant.site(changes | {"site.timezone": ZONE}))
        works.request("rollback", sure=True)
    works.request("mode", mode="shadow", sure=True)
    for ntu in waters:
        works.set(turbidity=ntu)
        works.run(4 * 3600)
        works.request("jar", dose_mg_l=need(ntu) * errors.normal(1, 0.02), sure=True)
        works.set(flow=0)
        works.run(20 * 3600)
        works.set(flow=50)
    works.request("ack")
    return works


def saved(works, folder):
    backups.save(works.backup(), folder / "backup.zip")
    return folder / "backup.zip"


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    folder = tmp_path_factory.mktemp("good")
    works = trial(folder, STORMY)
    return works, saved(works, folder)


def record(folder, share, start=START, heading="Alum mg/L"):
    """The plant's own log, on its own clock: it sets the dose at the start of each day."""
    time = pd.date_range(start, periods=len(STORMY), freq="24h", tz=ZONE).tz_localize(None)
    doses = [share(ntu) * plant.law(ntu) for ntu in STORMY]
    pd.DataFrame({"When": time, heading: doses}).to_csv(folder / "fed.csv", index=False)
    return folder / "fed.csv", "--time", "When", "--dose", heading


def test_a_good_model_is_ready_after_a_fortnight_with_a_storm(flocdose, good, tmp_path):
    with good[0].port() as port:
        out = flocdose("shadow", *record(tmp_path, lambda _: 1.1), "--port", port).out
    assert out.splitlines()[-1] == "Ready for Auto." and "from a simulator" in out
    assert out.index("Underdosing") < out.index("Against the jar") < out.index("Against the plant")
    board, fed = map(float, re.search(r"fed ([\d.]+) mg/L .* recorded ([\d.]+)\.", out).groups())
    assert fed / board == pytest.approx(1.1, abs=0.02)


def test_storms_far_below_the_plants_dose_need_a_reason(flocdose, good, tmp_path):
    fed = record(tmp_path, lambda ntu: 1.6 if ntu > 100 else 1)
    out = flocdose("shadow", *fed, "--backup", good[1]).out
    assert "of the plant's: 3 of 16" in out and "It underdoses storms" in out
    assert out.splitlines()[-1].startswith("  - A reason why the plant feeds so much more")


def test_a_record_of_other_days_or_on_another_basis_is_not_used(flocdose, good, tmp_path):
    elsewhen = record(tmp_path, lambda _: 1, start="2043-03-05")
    assert "0 of the 15 doses" in flocdose("shadow", *elsewhen, "--backup", good[1]).out
    as_metal = record(tmp_path, lambda _: 0.09, heading="Dose (mg/L as Al)")
    assert "as metal" in flocdose("shadow", *as_metal, "--backup", good[1], status=2).err


def test_a_model_that_starves_storms_is_not_ready(flocdose, tmp_path):
    works = trial(tmp_path, STORMY, lambda ntu: min(plant.law(ntu) * (1 + (ntu > 100)), 58))
    found = shadow.readiness(works.backup())
    assert [line.key for line in found.missing] == ["underdoses"]
    assert round(found.shortfalls[0].turbidity) in (120, 200)
    out = flocdose("shadow", "--backup", saved(works, tmp_path), "--language", "es").out
    assert "No está listo para Auto" in out and "2044-03-11 04:00" in out


def test_calm_weather_proves_nothing_about_storms_and_a_new_model_starts_again(tmp_path):
    works = trial(tmp_path, CALM)
    assert [line.key for line in shadow.readiness(works.backup()).missing] == ["storm"]
    update(works.rig.connect(), None, plant.table(plus=1.0))
    works.run(3600)
    works.set(turbidity=None)
    works.run(3600)
    found = shadow.readiness(works.backup())
    assert [line.key for line in found.missing] == ["days", "tests", "storm", "blind", "call"]
    assert "left out: 16" in found.about[3].text()
    works.request("rollback", sure=True)
    assert shadow.readiness(works.backup()).about[2].values["days"] == len(CALM)


def test_a_board_with_only_a_chart_is_judged_on_what_it_learns(flocdose, tmp_path):
    works = trial(tmp_path, STORMY, chart=[[20, 16], [250, 36]])
    out = flocdose("shadow", "--backup", saved(works, tmp_path)).out
    assert "the learned dose" in out and "this model" not in out
    assert out.splitlines()[-1].startswith("Ready for Auto, as long as jar tests go on")


def test_a_board_without_a_model_says_so(flocdose, sim):
    assert "no model" in flocdose("shadow", "--port", sim(blank=True).url, status=2).err


def test_every_sentence_has_its_spanish():
    for texts in (shadow.TEXTS, shadow.HEADINGS, verdict.SENTENCES, verdict.NAMES, verdict.ROWS):
        for text in texts.values():
            assert set(re.findall("{.*?}", catalogue("es")[text])) == set(re.findall("{.*?}", text))

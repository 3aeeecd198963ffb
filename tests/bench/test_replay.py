from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from flocboard.clock import Clock
from flocboard.contract.alarms import FAILURE, kind_of
from flocdose.bench import simulated
from flocdose.bench.bench_site import bench_site
from flocdose.bench.plant import river
from flocdose.model import files
from flocdose.site import files as sites
from tests.bench.test_plant import JARS
from tests.bench.test_trim import TRIM
from tests.firmware import plant
from tests.report.pages import Page


@pytest.fixture
def replay(flocdose, tmp_path):
    files.save(plant.model(), tmp_path / "model.json")

    def run(frame, *options, status=0):
        frame.to_csv(tmp_path / "trace.csv", index=False)
        paths = [tmp_path / name for name in ("model.json", "trace.csv", "out.csv")]
        run.said = flocdose("replay", *paths[:2], "-o", paths[2], *options, status=status)
        return (
            None if status else pd.read_csv(paths[2], dtype={"alarms": str}).fillna({"alarms": ""})
        )

    return run


def steady(rows, minutes=15, **columns):
    time = pd.date_range("2025-03-20", periods=rows, freq=f"{minutes}min")
    return pd.DataFrame(
        {"time": time, "turbidity": 40.0 + np.arange(rows) % 2, "ph": 7 + np.arange(rows) % 2 / 100}
        | columns
    )


def test_one_row_for_each_with_the_dose_paced_to_flow(replay):
    out = replay(steady(3, flow=[50, 100, 0]))
    assert list(out) == ["time", "turbidity", "ph", "flow", "dose_mg_l", "duty", "alarms"]
    assert out["dose_mg_l"].tolist() == approx([18, 18.12, 0], abs=0.02)
    assert out["duty"].tolist() == approx(
        list(out["dose_mg_l"] * out["flow"] * plant.L_PER_G / 9.6), 1e-4
    )
    assert out["alarms"].tolist() == ["", "", "no_flow"]


@pytest.mark.parametrize("bad", [None, -9999, 7999, "NULL", -50])
@pytest.mark.parametrize("name", ["turbidity", "ph"])
def test_a_blank_or_a_code_is_a_fault_that_holds_the_dose(replay, name, bad):
    trace = steady(5).astype({name: object})
    trace.loc[2, name] = bad
    out = replay(trace)
    assert out["alarms"].tolist() == ["", "", f"{name}.fault", "", ""]
    # The turbidimeter's loss holds every input. Without the pH, the dose still follows turbidity.
    assert out["dose_mg_l"][2] == approx(18.12 if name == "turbidity" else 18.02, abs=0.005)


def test_a_gap_is_a_dead_probe_and_row_order_does_not_matter(replay):
    trace = steady(40).drop(range(10, 30))
    out = replay(trace)
    assert out["alarms"][9] == "ph.fault turbidity.fault" and "1 gap" in replay.said.out
    assert replay(trace[::-1]).equals(out)


def test_long_steps_give_what_the_real_period_does(replay, monkeypatch):
    day = simulated.storm()[190:340]
    day.loc[200:215, "turbidity"] = np.nan
    day.loc[250:252, "flow"] = 0
    quick = replay(day)
    monkeypatch.setattr(Clock, "strides", lambda self, seconds: iter([1] * seconds))
    slow = replay(day)
    assert {"ph.fault", "turbidity.fault", "no_flow"} <= set(quick["alarms"])
    assert quick["alarms"].tolist() == slow["alarms"].tolist()
    assert quick["dose_mg_l"].tolist() == approx(slow["dose_mg_l"].tolist(), rel=1e-6)


def test_a_jar_test_corrects_later_rows_as_predict_does(replay, flocdose, tmp_path):
    out = replay(steady(6, jar=[None, None, 25, None, None, None]), "--jar", "jar")
    arguments = [tmp_path / "model.json", tmp_path / "trace.csv", "--jar", "jar", "--time", "time"]
    flocdose("predict", *arguments, "-o", tmp_path / "p.csv")
    assert out["dose_mg_l"].tolist() == approx(
        pd.read_csv(tmp_path / "p.csv")["prediction"].tolist(), abs=0.03
    )
    assert out["dose_mg_l"][2] < 18.2 and out["dose_mg_l"][3] > 24.5


def test_the_report_prices_two_models_against_the_recorded_dose(replay, tmp_path):
    other = tmp_path / "a&b.json"
    files.save(plant.model(plus=2), other)
    options = ["--against", other, "--recorded", "<script>", "--price", 0.5]
    out = replay(steady(96, **{"<script>": 30}), *options, "--report", tmp_path / "r.html")
    assert (out["other_dose_mg_l"] - out["dose_mg_l"]).tolist() == approx([2] * 96, abs=0.02)
    page = Page(tmp_path / "r.html")
    kg = 30 * 50 * 24 / 485
    assert page.tables[2][3][:5] == [
        "the recorded dose",
        "30.0",
        f"{kg / 1.33:.1f}",
        f"{kg:.1f}",
        f"{kg / 2:.2f}",
    ]
    assert page.tables[2][1][5] == "-39.8%" and page.tables[2][2][0] == other.name
    assert page.is_self_contained() and "pump duty" in page.figure_text


def test_a_site_limits_the_dose_and_must_suit_the_model(replay, tmp_path):
    site = tmp_path / "site.toml"
    site.write_text(sites.to_toml(plant.site({"pumps.coagulant.max_mg_l": 30})))
    assert replay(steady(2, turbidity=290), "--site", site)["dose_mg_l"].tolist() == [30, 30]
    site.write_text(sites.to_toml(plant.site({"pumps.coagulant.basis": "metal"})))
    replay(steady(2), "--site", site, status=2)
    assert "basis" in replay.said.err


def test_on_a_board_only_while_it_is_not_dosing(replay, flocdose, sim, tmp_path):
    server = sim(settings=plant.site())
    flocdose("flash", tmp_path / "model.json", "--port", server.url)
    replay(steady(5), "--port", server.url, status=2)
    assert "is dosing" in replay.said.err
    flocdose("mode", "shadow", "--yes", "--port", server.url)
    out = replay(simulated.storm()[300:340], "--port", server.url)
    assert out["board_duty"].tolist() == approx(out["duty"].tolist(), rel=1e-4)
    assert server.rig.board.pins[plant.PUMP] == 0


def test_the_logan_rivers_raw_probes(flocdose, data, tmp_path):
    path, model = data / "traces/logan-main-street-2019.csv", tmp_path / "m.json"
    river = pd.read_csv(path, dtype={f"{name}_qual": str for name in ("turb", "ph", "cond")})
    clean = river[["turb_cor", "ph_cor", "cond_cor"]].set_axis(
        ["turbidity", "ph", "conductivity"], axis=1
    )
    clean = clean[(clean > 0).all(axis=1)]
    clean.assign(dose=simulated.dose_mg_l(*clean.to_numpy().T)).to_csv(tmp_path / "clean.csv")
    names = [part for name in clean for part in ("--input", name)]
    flocdose("train", tmp_path / "clean.csv", "--target", "dose", *names, "-o", model)
    raw = ["--input", "turbidity=turb", "--input", "ph", "--input", "conductivity=cond"]
    flocdose("replay", model, path, "--time", "datetime", *raw, "-o", tmp_path / "out.csv")

    out = pd.read_csv(tmp_path / "out.csv", dtype={"alarms": str}).fillna({"alarms": ""})
    dose = out["dose_mg_l"]
    usual = [out["turbidity"].where(out["turbidity"] > 0), *clean[["ph", "conductivity"]].median()]
    assert dose.between(1, 60).all() and (out["duty"] > 0).all()
    for name, bad in (("conductivity", river["cond"] == 7999), ("ph", ~river["ph"].between(2, 12))):
        alarmed = out["alarms"].str.contains(f"{name}.fault")
        assert bad.any() and alarmed[bad].all()
        assert not alarmed[
            bad.shift(fill_value=False) & out[name].between(2, 1000 if name != "ph" else 12)
        ].any()
        assert (dose / simulated.dose_mg_l(*usual))[bad].dropna().between(0.8, 1.25).all()
    failing = out["alarms"].map(lambda text: any(kind_of(n)[1] == FAILURE for n in text.split()))
    assert failing[river[["turb_qual", "ph_qual", "cond_qual"]].isna().all(axis=1)].mean() < 0.005


def test_a_board_leaves_a_replay_when_the_host_goes_away():
    board = plant.Plant(mode="shadow")
    board.ask("replay_start")
    assert "replay" in board.after(9).alarms
    assert "replay" not in board.after(2).alarms
    assert ("replay", "ended, as the host went away") in board.events()


def test_a_site_with_a_trim_is_replayed_on_a_simulated_plant_and_weighed(replay, tmp_path):
    (site := tmp_path / "site.toml").write_text(sites.to_toml(plant.site(TRIM)))
    out = replay(river.trace(8, seed=2), "--site", site, "--report", tmp_path / "r.html")
    assert out["trim_factor"].between(0.9, 2).all() and out["trim_factor"].std() > 0.01
    assert out["simulated_fed_mg_l"].tolist() == approx(out["dose_mg_l"].tolist(), rel=0.01)
    assert "a simulated plant" in replay.said.out
    table = next(t for t in Page(tmp_path / "r.html").tables if t[0][1] == "Time above 2 NTU")
    above = {row[0]: float(row[1].rstrip("%")) for row in table[1:]}
    assert len(above) == 4 and above["The model with the trim"] < above["The model"] / 2


def test_a_trim_follows_recorded_settled_water_and_says_that_it_does_not_answer(replay, tmp_path):
    (site := tmp_path / "site.toml").write_text(sites.to_toml(plant.site(TRIM)))
    out = replay(steady(18, settled_turbidity=4), "--site", site)
    assert (out["trim_factor"][0], out["trim_factor"].max()) == (1, 1.3)
    assert "does not answer" in replay.said.out


def test_a_site_with_no_settled_probe_can_try_the_trim_on_its_own_jar_curves(replay, tmp_path):
    (jars := tmp_path / "jars.csv").write_text(JARS, encoding="utf-8")
    replay(river.trace(3), "--jar-curves", jars)
    assert "on a simulated plant (1 jar curve," in replay.said.out
    assert "The model with the trim" in replay.said.out


def test_underdosed_storms_are_told_before_any_saving(replay, tmp_path):
    trace = simulated.storm()[::3].dropna()
    trace["fed"] = plant.law(trace["turbidity"], trace["ph"]) * (1 + trace["turbidity"] / 300)
    judged = replace(plant.model(), scores={"verdict": "It was <unfit>."})
    files.save(judged, tmp_path / "model.json")
    replay(trace, "--recorded", "fed", "--report", tmp_path / "r.html")
    for text in (replay.said.out, (tmp_path / "r.html").read_text()):
        assert 0 < text.index("It underdoses storms") < text.index("at the recorded dose")
        assert "rows that it had not seen: It was" in text


def test_a_us_site_is_told_gallons_and_pounds(replay, tmp_path):
    (site := tmp_path / "site.toml").write_text(sites.to_toml(plant.site({"site.units": "us"})))
    replay(steady(96, flow=50), "--site", site, "--fixed", 30, "--report", tmp_path / "r.html")
    kg = 30 * 50 * 24 / 485
    assert f"against {kg / 1.33 / 3.7854:.1f} gal at" in replay.said.out
    heads, *_, fixed = Page(tmp_path / "r.html").tables[0]
    assert heads[2:4] == ["gal", "lb"] and float(fixed[3]) == approx(kg / 0.4536, rel=0.01)


def test_a_trace_alone_needs_a_site_that_needs_no_model(flocdose, tmp_path):
    steady(3).to_csv(trace := tmp_path / "trace.csv", index=False)
    said = flocdose("replay", trace, "-o", tmp_path / "out.csv", status=2)
    assert "Give a model before the trace" in said.err


def test_a_site_with_no_model_doses_by_its_chart_and_learns(flocdose, tmp_path):
    site, trace, out = (tmp_path / name for name in ("site.toml", "trace.csv", "out.csv"))
    site.write_text(sites.to_toml(bench_site(["turbidity"], dose_chart=[[40, 20]])))
    steady(24, turbidity=40, jar=[None, 26] + [None] * 22, fed=26).to_csv(trace, index=False)
    options = ["--jar", "jar", "--recorded", "fed", "--report", tmp_path / "r.html", "--plant"]
    said = flocdose("replay", trace, "--site", site, *options, "-o", out)
    assert pd.read_csv(out)["dose_mg_l"].tolist() == approx([20, 20] + [26] * 22, abs=0.1)
    assert "result of the site's own dosing" in said.out


def test_months_that_nobody_tends_raise_no_reminders(replay):
    assert set(replay(steady(400, minutes=12 * 60))["alarms"]) == {""}


@pytest.mark.parametrize("seed", range(3))
def test_rows_that_share_a_step_give_what_the_real_period_does(replay, tmp_path, monkeypatch, seed):
    """Minutes of flickering faults, spikes, stops and bad water, on a site with a trim."""
    random, site = np.random.default_rng(seed), tmp_path / "site.toml"
    site.write_text(sites.to_toml(plant.site(TRIM)))

    def spells(*values):
        return np.repeat(random.choice(values, 300), random.integers(1, 12, 300))[:300]

    trace = steady(300, minutes=1, flow=spells(0, 20, 50, 50, 80, np.nan))
    trace["turbidity"] = spells(20, 40, 40, 45, 400, np.nan) * random.normal(1, 0.02, 300)
    trace["ph"], trace["settled_turbidity"] = (
        spells(7, 7, 7.6, np.nan),
        spells(1, 3, 3.2, 8, np.nan),
    )
    quick, said = replay(trace, "--site", site), replay.said.out
    monkeypatch.setattr(Clock, "strides", lambda self, seconds: iter([1] * seconds))
    slow = replay(trace, "--site", site)
    assert quick["alarms"].nunique() > 8
    pd.testing.assert_frame_equal(quick, slow, rtol=1e-5)
    assert said == replay.said.out

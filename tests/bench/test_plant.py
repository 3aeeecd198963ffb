import random

import numpy as np
import pytest
from pytest import approx

from flocdose.bench.plant import flocculation
from flocdose.bench.plant.basin import Basin
from flocdose.bench.plant.carbonate import Water
from flocdose.bench.plant.curves import read_curves
from flocdose.bench.plant.demo import demo_loop, demo_site
from flocdose.bench.plant.loop import Loop
from flocdose.bench.plant.sizing import fitted
from flocdose.bench.plant.treatment import Design, Plant
from flocdose.bench.rig import Rig
from flocdose.errors import InputError

JARS = "curve,dose,settled\na,10,8\nA\xa0,20,2\n,40,0.5\na,80,3\nb,10,0.4\nb,20,0.3\n"


def settled(design, share, raw_ntu=40):
    plant = Plant(design)
    dose_mg_l = share * design.need_mg_l(raw_ntu, design.humic_mg_l)
    plant.advance(10 * 3600, raw_ntu, 100, dose_mg_l)
    return plant.settled_ntu


@pytest.mark.filterwarnings("ignore")
def test_flocculation_agrees_with_aguaclara():
    from aguaclara.core import physchem
    from aguaclara.core.units import u
    from aguaclara.research import floc_model as floc

    celsius, draw = 20 * u.degC, random.Random(0).uniform
    power = (110 / u.s) ** 2 * physchem.viscosity_kinematic_water(celsius)
    for _ in range(8):
        ntu, al, humic, k = 10 ** draw(0.5, 3), draw(0.3, 5), draw(0, 15), draw(0.03, 0.24)
        waters = (ntu * u.NTU, al * u.mg / u.L, humic * u.mg / u.L)
        kinds = (floc.HumicAcid, floc.PACl, floc.Clay)
        removal = floc.pc_viscous(
            power, celsius, 400 * u.s, 9.525 * u.mm, *waters, *kinds, k, floc.RATIO_HEIGHT_DIAM
        )
        ours = flocculation.settled_ntu(ntu, al, humic, k * 110 * 400)
        assert ours == approx(ntu * 10 ** -float(removal), rel=0.005)


@pytest.mark.parametrize("target", [0.5, 2, 5])
@pytest.mark.parametrize("raw", [6, 40, 900])
def test_the_need_just_meets_the_target_and_an_overdose_loses_it(target, raw):
    design = Design(target, humic_spread=0, overdose=1.8, alkalinity_mg_l=500)
    found = [settled(design, share, raw) / target for share in (0.8, 1, 1.3, 1.8, 2.2)]
    assert found[0] > 1 > found[2] and found[4] > 1
    assert (found[1], found[3]) == approx((1, 1), rel=1e-3)


def test_soft_water_collapses_under_a_dose_that_hard_water_takes():
    hard, soft = (Design(humic_spread=0, alkalinity_mg_l=each) for each in (80, 17))
    assert settled(hard, 1.3) < 2 < settled(soft, 1.3)


def test_the_carbonate_model_agrees_with_the_textbook():
    water = Water.at(7.35, 50)
    assert (water.ph, water.carbon) == approx((7.35, 55), abs=0.1)
    assert water.using(22.5).ph == approx(6.35, abs=0.01)  # half of the carbon is then CO2
    assert Water(0, 0).fed("hydrochloric_acid", 36.46).ph == approx(3, abs=0.01)  # a millimole
    assert Water(0, 0).fed("caustic_soda", 40).ph == approx(11, abs=0.01)
    assert Water(0, 0).fed("soda_ash", 1060).ph == approx(11.13, abs=0.03)


@pytest.mark.parametrize("flow", [25, 100])
def test_the_basins_delay_is_its_volume_over_the_flow(flow):
    basin, leaving = Basin(100, 0), []
    for _ in range(24 * 60):
        basin.take(flow / 60, 1)
        leaving.append(basin.leaving)
    minutes = 60 * 100 / flow
    assert not any(leaving[: int(minutes / 2) - 1])
    assert sum(1 - np.array(leaving)) == approx(minutes, rel=0.02)


def test_still_water_clears_in_the_meter():
    plant = Plant(Design(meter_noise=0))
    plant.advance(6 * 3600, 40, 0, 0)
    assert plant.readings["settled_turbidity"] < 0.4 * plant.settled_ntu


def test_jar_curves_give_the_response(tmp_path):
    (tmp_path / "jars.csv").write_text(JARS, encoding="utf-8")
    design = Design(3, curves=read_curves(tmp_path / "jars.csv", 2), humic_spread=0)
    found = [settled(design, share) for share in (0.5, 1, 2, 4)]
    assert found == approx([8, 2, 0.5, 3], rel=1e-3)
    with pytest.raises(InputError, match=r"passes from above 0\.1 NTU"):
        read_curves(tmp_path / "jars.csv", 0.1)


def test_most_real_jar_curves_can_be_used(data):
    curves = read_curves(data / "jar-curves.csv", 2)
    assert len(curves) > 35
    assert [curve.settled_ntu(1) for curve in curves] == approx([2] * len(curves))


def test_a_plant_is_fitted_to_doses_on_any_basis():
    true, raw = Design(humic_mg_l=16, al_per_mg=1), np.geomspace(3, 300, 50)
    found = fitted(Design(), raw, np.array([true.need_mg_l(ntu, 16) for ntu in raw]))
    assert (found.humic_mg_l, found.al_per_mg) == approx((16, 1))


def test_the_pump_doses_the_plant_and_the_plant_feeds_the_probe():
    loop = Loop.around(Rig.running(demo_site()))
    loop.run(4 * 3600)
    assert loop.rig.controller.inputs["settled_turbidity"].value < 2.2
    loop.rig.connect().request("mode", mode="off")
    loop.run(8 * 3600)
    assert loop.rig.controller.inputs["settled_turbidity"].value > 30


def test_the_demos_river_leaves_alone_what_a_user_has_set():
    loop = demo_loop(days=1)
    loop.rig.set({"turbidity": 250, "settled_turbidity": None})
    before = dict(loop.rig.water)
    loop.run(3600)
    water = loop.rig.water
    assert (water["turbidity"], water["settled_turbidity"]) == (250, None)
    assert water["flow"] != before["flow"]

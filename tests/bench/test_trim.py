"""The trim's law and guards, seen at the pump's pin."""

import math
import random
import struct

import pytest
from pytest import approx

from flocboard.clock import Clock
from flocboard.modbus import registers
from flocdose.link.updating import update
from tests.firmware import plant

VOLUME_S = 7200  # at the test plant's 50 m3/h
WATER = {"turbidity": 40, "ph": 7}
TRIM = {
    "inputs.settled_turbidity": {"kind": "current", "channel": "ads3", "at_4ma": 0, "at_20ma": 20},
    "trim": {"target_ntu": 2, "basin_m3": 100},
}


class Works(plant.Plant):
    def __init__(self, changes=None, **options):
        super().__init__(TRIM | (changes or {}), settled_turbidity=1.4, **options)
        self.noise = random.Random(0)

    def reads(self, ntu, volumes):
        """A live meter, whose reading is given or else comes from the dose a volume earlier."""
        fed = [self.fed() if self.water["flow"] else 0] * 12
        for _ in range(round(12 * volumes)):
            reading = ntu(fed[-12]) if callable(ntu) else ntu
            self.set({"settled_turbidity": reading and reading * self.noise.uniform(0.97, 1.03)})
            self.run(VOLUME_S // 12, records=False)
            fed.append(self.fed() if self.water["flow"] else 0)
        return self

    @property
    def factor(self):
        return self.status()["trim"]["factor"]

    @property
    def state(self):
        return self.status()["trim"]["state"]


def needing(mg_l):
    return lambda fed_mg_l: 2 * (mg_l / fed_mg_l) ** 1.5


def raised():
    return Works().reads(needing(19), 8)


def test_it_waits_for_its_own_water_and_then_finds_the_dose():
    works = Works().reads(3, 0.9)
    assert (works.state, works.fed()) == ("waiting", approx(18, rel=0.01))
    works.reads(needing(19), 12)
    assert works.state == "trimming" and not works.calling
    assert 0.75 * 2 < needing(19)(works.fed()) < 0.95 * 2
    assert works.fed() == approx(18 * works.factor, rel=0.01)


def test_the_delay_follows_the_flow():
    assert Works(flow=25).reads(3, 1.8).factor == 1 < Works(flow=100).reads(3, 0.9).factor


def test_it_is_quicker_up_than_down():
    up, down = (Works().reads(1.32, 1).reads(1.32 * k, 0.5).factor for k in (1.25, 0.8))
    assert up - 1 > 2 * (1 - down) > 0


def test_at_its_limit_it_calls_tries_less_and_goes_back():
    works = Works().reads(3, 2.3)
    assert works.fed() == approx(1.3 * 18, rel=0.01) and not works.calling
    seen = [(works.reads(3, 1 / 12).state, works.factor) for _ in range(36)]
    assert works.calling and works.healthy
    assert ("testing", 1.04) in seen and seen[-1] == ("limit", 1.3)
    assert "trim.limit" in works.alarms and "trim.overdose" not in works.alarms


def test_a_smaller_dose_that_clears_the_water_becomes_its_top():
    works = Works().reads(2.5, 1.6).reads(lambda fed: 5 if fed > 21 else 1.9, 4)
    assert works.state == "backed_off" and works.fed() < 20 and "trim.overdose" in works.alarms
    works.ask("jar", dose_mg_l=17)
    assert "trim.overdose" not in works.after(1).alarms


@pytest.mark.parametrize(
    ("ntu", "state", "alarm"),
    [(0.4, "doubting", "trim.doubt"), (None, "blind", "settled_turbidity.offline")],
)
def test_a_low_or_dead_meter_gets_a_margin(ntu, state, alarm):
    works = Works().reads(ntu, 9)
    assert (works.state, works.factor) == (state, 1.14) and alarm in works.alarms
    assert works.reads(1.2, 3).factor < 1.12 and alarm not in works.alarms


def test_a_frozen_meter_gets_a_margin_unless_it_shows_bad_water():
    works = Works().reads(1.2, 3).after(4 * VOLUME_S, settled_turbidity=1.2)
    assert (works.state, works.factor) == ("blind", 1.14) and "trim.frozen" in works.alarms
    works.after(6 * VOLUME_S, settled_turbidity=25)
    assert (works.state, works.factor) == ("limit", 1.3)


def test_a_jar_test_shows_up_a_meter_that_reads_a_little_low():
    works = Works().reads(lambda fed: 0.55 * needing(18)(fed), 8)
    assert works.fed() < 18
    works.ask("jar", dose_mg_l=18)
    works.reads(lambda fed: 0.55 * needing(18)(fed), 2)
    assert (works.state, works.fed()) == ("doubting", approx(1.14 * 18, rel=0.01))


@pytest.mark.parametrize("hold", ["stop", "hand", "off", "shadow", "empty tank"])
@pytest.mark.parametrize("ntu", [0.3, 9, None])
def test_it_holds_while_it_is_not_dosing_and_for_a_volume_after(hold, ntu):
    works = raised()
    before = works.factor
    if hold in ("stop", "empty tank"):
        works.set({"flow": 0} if hold == "stop" else {"coagulant.tank_empty": False})
    else:
        dose = {"dose_mg_l": 20, "seconds": 2 * VOLUME_S} if hold == "hand" else {}
        works.ask("mode", mode=hold, sure=True, **dose)
    works.reads(ntu, 1.5)
    assert (works.state, works.factor) == ("waiting", before)
    works.after(5, flow=50, settled_turbidity=0.3, **{"coagulant.tank_empty": True})
    works.ask("ack")
    works.ask("mode", mode="auto", sure=True)
    assert works.reads(0.3, 0.9).factor == before > works.reads(1.1, 1).factor


def test_jar_tests_in_shadow_do_not_wind_it_up():
    works = Works(mode="shadow")
    for mg_l in (14, 22, 12):
        works.reads(6, 1).ask("jar", dose_mg_l=mg_l, sure=True)
    assert works.factor == 1 and works.alarms == {"shadow"}


@pytest.mark.parametrize(
    "cap",
    [{"pumps.coagulant.curve": [[0.005, 1], [1, 22]]}, {"pumps.coagulant.max_mg_l": 17}],
    ids=["pump", "max_mg_l"],
)
def test_a_capped_dose_calls_and_does_not_wind_up(cap):
    works = Works(cap | {"pumps.coagulant.fallback_mg_l": 15}).reads(5, 4)
    assert works.factor == 1 and "trim.limit" in works.alarms


@pytest.mark.parametrize("change", ["jar test", "model"])
def test_nothing_is_corrected_twice_even_across_a_power_cut(change):
    works = raised()
    before = works.fed()
    if change == "model":
        update(works.client, table=plant.table(plus=2))
    else:
        works.ask("jar", dose_mg_l=20)
    works.restart()
    assert works.after(600).fed() == approx(before, rel=0.01)
    assert works.factor == approx(before / 20, rel=0.01)


def test_a_jar_test_above_the_trimmed_dose_is_fed_in_full():
    works = raised()
    works.ask("jar", dose_mg_l=30, sure=True)
    assert works.after(600).fed() == approx(30, rel=0.01)


def test_it_is_in_the_history_and_the_registers():
    works = raised().after(900, settled_turbidity=None)
    row = works.log("history")[-1]
    assert (row["trim_factor"], row["trim_state"]) == (approx(works.factor, rel=0.01), "blind")
    address = next(at for at, _, name in registers.input_rows() if name == "trim.factor")
    image = registers.input_image(works.status())
    assert struct.unpack_from(">f", image, 2 * address)[0] == approx(works.factor)


def wander(seed):
    """Its state after each of some random happenings."""
    works, draw, states = Works({"trim.basin_m3": 10}), random.Random(seed), []
    for _ in range(40):
        ntu = draw.choice([None, 0.3, 6, 6, math.exp(draw.gauss(0.5, 0.3))])
        works.set({"settled_turbidity": ntu, "flow": draw.choice([0, 31.7, 50, 80, 120])})
        works.run(draw.randrange(1, 900), records=False)
        if draw.random() < 0.15:
            works.ask("jar", dose_mg_l=draw.uniform(12, 30), readings=WATER, sure=True)
        states.append((works.factor, works.state, works.alarms))
    return states


@pytest.mark.parametrize("seed", range(2))
def test_long_steps_give_what_the_real_period_does_within_its_bounds(seed, monkeypatch):
    quick = wander(seed)
    assert len({state for _, state, _ in quick}) > 2
    assert all(0.9 <= factor <= 1.3 for factor, _, _ in quick)
    monkeypatch.setattr(Clock, "strides", lambda self, seconds: iter([1] * seconds))
    assert wander(seed) == quick

"""What the learner promises, on many bases and histories, of which some tests are wild."""

import json
from functools import partial
from itertools import pairwise
from math import ceil, log1p
from random import Random

import numpy as np
from pytest import approx

from flocboard.learning import fitting, scale, trend
from flocboard.learning.chart import chart_dose
from flocboard.learning.curve import Curve
from flocboard.learning.fitting import Sample, not_outvoted
from flocboard.learning.keeping import MOST_TESTS, first_to_go
from flocboard.learning.scale import KNOTS_NTU, doublings
from tools import unix_port

DAY_S = 86400
WATERS = [0.0] + [0.2 * 1.11**n for n in range(97)]


class Plant:
    """Its base takes a turbidity and a pH. `tests` are (at_s, ntu, ph, mg/L), oldest first."""

    def __init__(self, base, guessed=False):
        self.base, self.guessed, self.tests, self.dose = base, guessed, [], base

    def test(self, ntu, mg_l, ph=7.0, after_s=DAY_S):
        self.tests.append((after_s + (self.tests[-1][0] if self.tests else 0), ntu, ph, mg_l))
        if len(self.tests) > MOST_TESTS:
            del self.tests[first_to_go([test[1] for test in self.tests])]
        base = self.base
        self.samples = [Sample(at, n, mg, base(n, p), base(n, ph)) for at, n, p, mg in self.tests]
        self.bases = [base(knot, ph) for knot in KNOTS_NTU]
        curve = self.curve = Curve(self.samples, self.bases, self.guessed)
        self.dose = lambda ntu, ph=7.0: curve.dose(ntu, base(ntu, ph))
        return self


def usual_dose():
    return Plant(lambda ntu, ph=7.0: chart_dose([[10, 18]], ntu), guessed=True)


def model():
    return Plant(lambda ntu, ph=7.0: 8 + 3.5 * log1p(ntu) + 3 * (ph - 7))


def any_plant(random):
    least, slope = random.uniform(4, 20), random.choice([0, 1, 1]) * random.uniform(0, 8)
    step, by_ph = random.choice([0.01, 0.01, 1]), random.uniform(-0.2, 0.2)

    def trained(ntu, ph=7.0):
        return step * ceil((least + slope * log1p(ntu) * (1 + by_ph * (ph - 7))) / step) + ph - 7

    chart = [[5, least], [50, least + 2 * slope], [400, least + 7 * slope]]
    whiteboard = Plant(lambda ntu, ph=7.0: chart_dose(chart, ntu))
    return random.choice([usual_dose(), whiteboard, Plant(trained), Plant(trained)])


def histories(count=60, phs=(7.0,)):
    """Each plant after each of its tests, with the dose that it gave before that test."""
    random = Random(0)
    for _ in range(count):
        plant, wildness = any_plant(random), random.choice([1.2, 1.6, 3])
        # A wild test that drops out of a full list takes its effect with it.
        for _ in range(random.choice([2, 6, 12, 45 if wildness == 1.2 else MOST_TESTS])):
            ntu, ph, before = 10 ** random.uniform(-0.5, 3.2), random.choice(phs), plant.dose
            mg_l = plant.base(ntu, ph) * wildness ** random.uniform(-1, 1)
            plant.test(ntu, mg_l, ph, int(random.uniform(0.1, 9) * DAY_S))
            yield plant, before, ntu, ph, mg_l


def test_a_fresh_tests_water_gets_its_dose_or_else_more_and_the_conflict_is_known():
    for plant, before, ntu, ph, mg_l in histories(phs=(6, 7, 8)):
        dose = plant.dose(ntu, ph)
        assert dose >= mg_l * 0.9999
        assert plant.curve.in_conflict == (dose > 1.05 * mg_l)
        if dose > 1.001 * mg_l and all(test[2] == ph for test in plant.tests):
            assert before((ntu + 5) / 4 - 5 if ntu > 15 else ntu / 2, ph) > mg_l


def test_the_dose_never_falls_as_turbidity_rises_at_any_ph():
    for plant, *_ in histories(40, phs=(6, 7, 8)):
        for ph in (6, 7.5):
            doses = [plant.dose(ntu, ph) for ntu in WATERS]
            assert all(later >= earlier - 1e-4 for earlier, later in pairwise(doses))


def test_a_model_that_falls_is_made_level_once_there_is_a_test():
    plant = Plant(lambda ntu, ph=7.0: 20 + 2 * abs(doublings(ntu) - 3)).test(10, 25)
    doses = [plant.dose(ntu) for ntu in WATERS]
    assert plant.dose(10) == approx(25)
    assert all(later >= earlier - 1e-4 for earlier, later in pairwise(doses))


def test_a_storm_gets_the_tests_dose_and_four_fifths_of_the_bases_rise():
    for plant, _, ntu, ph, mg_l in histories(phs=(6, 7, 8)):
        if plant.guessed and ntu < max(test[1] for test in plant.tests):
            continue
        for storm_ntu in (2 * ntu, 3 * ntu, 10 * ntu, 5000):
            rise = plant.base(storm_ntu, 7.3) - plant.base(ntu, ph)
            if rise > 0:
                assert plant.dose(storm_ntu, 7.3) >= mg_l + 0.8 * rise


def test_a_storm_far_beyond_every_test_gets_no_less_than_the_base():
    plant = model()
    for _ in range(20):
        plant.test(10, 0.5 * plant.base(10))
    assert all(plant.dose(ntu) >= 0.999 * plant.base(ntu) for ntu in WATERS if ntu > 80)


def test_one_test_moves_very_different_water_down_by_a_tenth_at_most():
    for plant, before, ntu, *_ in histories():
        if len(not_outvoted(plant.samples[-3:])) < len(plant.samples[-3:]):
            continue  # that is the work of two tests
        for other in WATERS:
            if abs(doublings(other) - doublings(ntu)) >= 3:
                assert plant.dose(other) >= 0.9 * before(other)


def test_a_wild_test_is_outvoted_by_the_next_two():
    random = Random(1)
    for _ in range(200):
        plant, ntu = any_plant(random), 10 ** random.uniform(0, 2.7)
        twin, right = Plant(plant.base, plant.guessed), plant.base(ntu) * random.uniform(0.9, 1.3)
        for _ in range(random.choice([0, 1, 8])):
            plant.test(ntu, right), twin.test(ntu, right)
        plant.test(ntu, right * random.choice([0.2, 0.5, 2, 4]))
        for _ in range(2):
            plant.test(ntu, right), twin.test(ntu, right)
        for other in WATERS:
            assert plant.dose(other) == approx(twin.dose(other), rel=0.01)


def test_a_test_of_turbid_water_cannot_cut_the_dose_of_clear_water():
    plant = model().test(4, 20).test(600, 10)
    assert plant.curve.in_conflict and plant.dose(600) >= plant.dose(4) >= 18


def test_a_test_that_agrees_with_a_model_leaves_its_other_inputs_their_say():
    plant = model()
    plant.test(30, plant.base(30))
    for ntu in WATERS:
        for ph in (6, 7, 8):
            assert plant.dose(ntu, ph) == approx(plant.base(ntu, ph), rel=0.13)


def test_a_test_counts_where_the_base_gives_next_to_nothing():
    plant = Plant(lambda ntu, ph=7.0: ph - 7.0).test(1, 5)
    assert plant.dose(1) == approx(5) and plant.dose(1, 7.2) == approx(5.15)


def test_a_storms_test_outlasts_a_year_of_clear_water():
    random, plant = Random(2), usual_dose().test(10, 18).test(700, 90)
    for _ in range(365):
        ntu = random.uniform(2, 40)
        plant.test(ntu, plant.base(ntu) * random.uniform(0.85, 1.15))
    assert len(plant.tests) == MOST_TESTS and plant.dose(700) == approx(90, rel=0.02)


def test_the_band_holds_about_nine_tests_in_ten_at_a_steady_and_at_a_noisy_plant():
    for scatter in (0.05, 0.25):
        random, plant, inside = Random(3), usual_dose().test(10, 18), []
        for _ in range(200):
            ntu = 10 ** random.uniform(0.5, 2)
            mg_l = 1.2 * plant.base(ntu) * random.lognormvariate(0, scatter)
            doubt = plant.curve.doubt(ntu, plant.base(ntu), plant.tests[-1][0] + DAY_S)
            inside.append(1 / doubt <= mg_l / plant.dose(ntu) <= doubt)
            plant.test(ntu, mg_l)
        assert 0.75 <= sum(inside) / len(inside) <= 0.99


ON_MICROPYTHON = """
import json
from flocboard.learning.curve import Curve
from flocboard.learning.fitting import Sample, not_outvoted
samples, bases, waters = json.loads('%s')
curve = Curve([Sample(*each) for each in samples], bases, True)
print(json.dumps([curve.dose(*water) for water in waters]))
"""


def test_after_ten_years_micropython_and_32_bit_floats_give_the_same_doses(monkeypatch):
    random, plant = Random(4), usual_dose()
    for _ in range(261):
        ntu = random.lognormvariate(2.5, 1.3)
        plant.test(ntu, 5 * ntu**0.35 * random.lognormvariate(0, 0.1) + 3, after_s=14 * DAY_S)
    waters = [(ntu, plant.base(ntu)) for ntu in WATERS]
    expected = approx([plant.dose(ntu) for ntu in WATERS], rel=1e-4)
    given = json.dumps([plant.samples, plant.bases, waters])
    assert json.loads(unix_port.run(ON_MICROPYTHON % given)) == expected

    # Whatever meets one of numpy's 32-bit floats is worked out in 32 bits.
    for module in (fitting, scale, trend):
        for name in vars(module).keys() & {"exp", "log", "sqrt"}:
            monkeypatch.setattr(module, name, partial(getattr(np, name), dtype=np.float32))
    samples = [Sample(each.at_s, *np.float32(each[1:])) for each in plant.samples]
    curve = Curve(samples, list(np.float32(plant.bases)), True)
    doses = [curve.dose(*water) for water in np.float32(waters)]
    assert doses == expected and {type(dose) for dose in doses} == {np.float32}


def test_a_fouled_probes_test_never_underdoses_the_true_water():
    for read_ntu in range(8, 200, 3):
        plant = Plant(lambda ntu, ph=7.0: 4.8 * ((ntu + 1) / 9) ** 0.4).test(read_ntu, 4.8)
        assert plant.dose(8) >= 0.93 * 4.8

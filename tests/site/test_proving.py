"""An input whose scale is in doubt is used only once a known current has proved it."""

import pytest
from pytest import approx

from flocdose.bench.rig import Rig
from flocdose.errors import InputError
from flocdose.jobs.proving import prove
from flocdose.link.updating import update
from flocdose.site import editing, guided
from tests.site.test_guided import ANSWERS

SITE = guided.site_from(ANSWERS)


class Iono:
    """A simulated one whose ADC reaches its top at that current."""

    def __init__(self, top_ma):
        self.rig, self.top_ma = Rig(), top_ma
        self.rig.board.has_ideal_inputs = False
        self.client = self.rig.connect()
        update(self.client, SITE, None)

    def send(self, milliamps, seconds=2):
        for pin in (26, 27):
            self.rig.board.sources["adc", pin].signals[0] = min(3.3 * milliamps / self.top_ma, 3.3)
        self.rig.run(seconds)
        return self.rig.status()

    def prove_both(self):
        self.send(12)
        for name in ("flow", "AI2"):
            prove(self.client, name, "12")


@pytest.mark.parametrize("top_ma", [20, 25])
def test_either_scale_reads_true_once_proved_and_nothing_before(top_ma):
    iono = Iono(top_ma)
    status = iono.send(8, 60)
    assert status["readings"]["turbidity"] is None and "flow.unproven" in status["notices"]
    iono.prove_both()
    iono.rig.reboot()
    update(iono.rig.connect(), editing.changed(SITE, {"max_mg_l": 90}, ""), None)
    status = iono.send(8, 600)
    assert (status["unproven"], status["flow_m3_h"]) == ([], approx(50))
    assert status["readings"]["turbidity"] == approx(250)


def test_the_top_of_a_short_scale_is_saturation():
    iono = Iono(20)
    iono.prove_both()
    assert iono.send(20.5, 600)["readings"]["turbidity"] == approx(1031, abs=1)


@pytest.mark.parametrize(
    ("flowing", "typed", "said"),
    [(0, "12", "reads 0"), (12, "13.5", "reads 12"), (20, "20", "from 8 to 16")],
)
def test_a_current_that_fits_neither_scale_proves_nothing(flowing, typed, said):
    iono = Iono(25)
    iono.send(flowing)
    with pytest.raises(InputError, match=said):
        prove(iono.client, "flow", typed)
    assert "flow" in iono.rig.status()["unproven"]


def test_the_dose_never_follows_a_test_current():
    iono = Iono(25)
    iono.client.request("mode", mode="auto", sure=True)
    with pytest.raises(InputError, match="dosing"):
        iono.prove_both()


def test_the_command_says_what_is_left(flocdose, sim):
    port = sim(settings=SITE, water={"turbidity": 500}).url
    flocdose("mode", "off", "--yes", "--port", port)
    assert "Raw turbidity is proved on AI2" in flocdose("prove", "ai2", "12", "--port", port).out
    assert "flow (AI1)" in flocdose("prove", "ph", "12", "--port", port, status=2).err

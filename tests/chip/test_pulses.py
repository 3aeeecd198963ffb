"""The pulse meter's hard interrupt, in which MicroPython allows no allocation."""

import pytest
from pytest import approx

pytestmark = pytest.mark.chip

PIN = 7
# Each level, and how many milliseconds it lasts. It bounces as it closes, and as it opens.
PULSE = [(0, 0.3), (1, 0.7), (0, 16), (1, 1), (0, 2.5), (1, 19.5)]


def test_a_bouncing_contact_counts_once_a_pulse(frozen_chip):
    chip = frozen_chip
    chip.set_pin(PIN, True)
    chip.exec(f"from flocboard.chip.pulses import Pulses\nmeter = Pulses({PIN}, 20)")
    for _ in range(2):
        chip.run(0.001)
        for level, ms in PULSE * 10:
            chip.set_pin(PIN, bool(level))
            chip.run(ms / 1000)
        hz = chip.eval("meter.read(0)")
    assert hz == approx(25, rel=0.05)

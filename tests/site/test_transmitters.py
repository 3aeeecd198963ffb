"""The simulated instruments."""

import pytest

from flocdose.bench.transmitters import transmitter

LOOP = {"kind": "current", "channel": "ads0", "shunt_ohm": 100, "unit": "m3/h"}


@pytest.mark.parametrize(
    ("name", "ends", "reading", "ma"),
    [
        ("flow", (0, 200), 100, 12),
        ("flow", (0, 200), 900, 20.5),
        ("turbidity", (0, 10), 9000, 20.5),
        ("ph", (6, 9), 4.6, 3.8),
        ("ph", (6, 9), None, 0),
    ],
)
def test_beyond_its_range_a_transmitter_saturates(name, ends, reading, ma):
    signal = transmitter(name, LOOP | dict(zip(("at_4ma", "at_20ma"), ends, strict=True)))
    assert 10 * signal({name: reading}) == pytest.approx(ma)

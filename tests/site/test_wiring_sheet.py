"""The page to print."""

import re
from base64 import b64decode
from html import unescape

import pytest

from flocdose import wiring_sheet
from flocdose.site import files
from tests.site.test_boards import PROBE


def rows(page, table):
    body = re.search(rf'(?s)<table id="{table}">(.*?)</table>', page)[1]
    cells = (re.findall(r"<td[^>]*>(?:<b>)?(.*?)<", row) for row in body.split("<tr>"))
    return [[unescape(cell) for cell in row if cell] for row in cells if row]


def drawn(page):
    return "".join(b64decode(each).decode() for each in re.findall(r'base64,([^"]+)', page))


def test_an_ionos_sheet_goes_by_its_terminals(flocdose, filled, tmp_path):
    name = "<script>alert(1)</script>"
    (tmp_path / "site.toml").write_text(filled("iono-rp", "--name", name))
    flocdose("wiring", tmp_path / "site.toml", "-o", tmp_path / "sheet.html")
    page = (tmp_path / "sheet.html").read_text(encoding="utf-8")
    terminals = rows(page, "terminals")
    assert [row[0] for row in terminals] == ["AI1", "AI2", "AI3", "AI4", "AO1", "DI5", "DO1", "DO2"]
    assert terminals[1] == ["AI2", "Raw turbidity", "4-20 mA for 0 to 1000 NTU"]
    assert all(f">{row[0]}<" in drawn(page) for row in terminals)
    assert "GPIO" not in page + drawn(page) and "<script" not in page and "http" not in page
    parts = {row[1]: row[0] for row in rows(page, "parts")}
    assert parts["Loop fuse and holder"] == "4" and "Shunt" not in parts
    assert "known current" in rows(page, "checks")[-1][0] and "run on hardware" in page


@pytest.mark.parametrize(
    ("board", "drive", "part"),
    [
        ("pico", "pwm", "Flyback diode"),
        ("esp32-s3", "current", "PWM to 4-20 mA"),
        ("norvi-x", "strokes", "Solid-state relay"),
        ("iono-rp", "strokes", "Metering pump"),
        ("iono-rp", "pwm", "Isolator"),
    ],
)
def test_a_site_with_every_option_has_each_wire_and_its_parts(filled, board, drive, part):
    text = re.sub(r"(?m)^(# )+(?=\[|\w+ = )", "", filled(board, "--drive", drive))
    page = wiring_sheet.html(files.parse(text, ""))
    wires = re.findall(r"(?m)^(?:\w+_pin|channel) = ", text)
    assert len(rows(page, "terminals")) == len(wires) + 1  # and SCADA, on RS-485
    assert {part, "Terminator", "Autodialler"} <= {row[1] for row in rows(page, "parts")}


def test_the_bench_rig_and_a_modbus_probe_in_spanish(flocdose, tmp_path):
    flocdose("init", "--board", "pico", "--bench", "--language", "es", "-o", tmp_path / "rig.toml")
    bus = PROBE.replace("ph", "colour") + "[probe_bus]\ntx_pin = 4\nrx_pin = 5\n"
    page = wiring_sheet.html(files.parse((tmp_path / "rig.toml").read_text() + bus, ""))
    assert rows(page, "terminals")[-1] == ["RS-485", "Color", "Dirección 1, 9600 baudios"]
    assert "Transceptor" in drawn(page)

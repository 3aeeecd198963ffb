"""Each job under MicroPython, whose text formats, generators and built-ins differ from Python's."""

import itertools
from pathlib import Path

import pytest

from flocdose.bench.i2c.display import Display
from flocdose.site import files
from tests.panel.person import PANEL, buttons
from tools import chip_plant
from tools.unix_port import folder_holding

pytestmark = pytest.mark.micropython

WALKS = [
    ("(no button)", "AUTO Dosis"),
    ("Enter Down Enter", "Caudal 220 gpm Temp. 64.4 F"),
    ("Back*2 Enter*3 Yes", "Alarmas Hecho."),
    ("Back Enter Down*2 Enter Yes", "Modo: Apagado Hecho."),
    ("Back Enter Down*3 Enter Yes", "Modo: Automático Hecho."),
    ("Back Enter Down*4 Enter Up*3 Enter*6 Yes", "Más del doble: de 27.8 mg/L a 57.8 mg/L"),
    ("Yes", "Modo: Manual Hecho."),
    ("Back Enter Down*5 Enter Down Enter*6 Yes", "Prueba de jarras Hecho."),
    ("Back Enter Down*6 Enter*3 Up Enter*3", "¿Guardar el valor? Temp. 74.4 F"),
    ("Yes", "Dato de laboratorio Hecho."),
    ("Back Enter Down*7 Enter*2 Up Enter*3", "Caudal 320 gpm"),
    ("Yes", "Caudal de planta Hecho."),
    ("Back Enter Up Enter*2 Down Enter*4", "Coagulante 164 gal"),
    ("Yes", "Llenado del tanque Hecho."),
]


def test_each_job_in_spanish_and_us_units(micropython):
    site = chip_plant.three_probes() | PANEL
    site |= {"clock": {}, "ads1115": {"sda_pin": 0, "scl_pin": 1}}
    site["site"] |= {"language": "es", "units": "us"}
    site["inputs"]["temperature"] = {"kind": "lab"}
    site["pumps"]["coagulant"]["tank"] = {"capacity_l": 1000}
    held = chip_plant.stored(files.checked(site, "the site"), chip_plant.small_table())
    held["walks"] = "\n".join(" ".join(buttons(walk)) for walk, _ in WALKS).encode()
    with folder_holding(held) as root:
        printed = micropython(Path(__file__).with_name("on_micropython.py"), root, heap_kb=8192)
    display = Display(itertools.count().__next__)  # a second passes at each look at the time
    for (walk, text), sent in zip(WALKS, printed.split(), strict=True):
        for byte in bytes.fromhex(sent):
            display.write(byte)
        assert text in " ".join(" ".join(display.lines()).split()), walk

"""What the installer compiles, and the boards that it will put it on."""

from importlib.metadata import version

import pytest
from packaging.version import Version

from flocboard import features
from flocdose.errors import InputError
from flocdose.installer import build
from flocdose.site import boards, heap
from tools import chip_plant

ARMV6M = 4 << 10 | 3 << 8 | 6


def test_a_micropython_that_cuts_rs485_replies_short_is_refused():
    for release in ((1, 23, 0, ""), (1, 24, 0, "")):
        with pytest.raises(InputError, match=r"1\.24\.1 at least"):
            build.architecture_for(ARMV6M, release)
    assert build.architecture_for(ARMV6M, (1, 24, 1, "")) == "armv6m"


def test_the_compiler_is_one_whose_risc_v_code_is_right():
    assert Version(version("mpy-cross")) >= Version("1.26.1")


@pytest.mark.parametrize(
    ("given", "name"),
    [("pico", "pico"), ("Pico_W", "pico-w"), ("pico-2", "pico-2"), ("esp32", "esp32-devkit")],
)
def test_a_board_goes_by_its_exact_name(given, name):
    assert boards.load(given).name == name


def test_a_part_of_a_name_is_no_board():
    with pytest.raises(InputError, match="pico-2, pico-w"):
        boards.load("esp")


def test_adding_a_board_is_adding_a_file(monkeypatch, tmp_path):
    text = (boards.BOARDS / "pico.toml").read_text()
    for name in ("pico", "pico-clone"):
        (tmp_path / f"{name}.toml").write_text(text)
    monkeypatch.setattr(boards, "BOARDS", tmp_path)
    assert [boards.load(name).name for name in boards.names()] == ["pico", "pico-clone"]


@pytest.mark.parametrize(
    ("machine", "name"),
    [
        ("Raspberry Pi Pico with RP2040", "pico"),
        ("Raspberry Pi Pico W with RP2040", "pico-w"),
        ("Raspberry Pi Pico2 with RP2350-RISCV", "pico-2"),
        ("Generic ESP32 module with ESP32", "esp32-devkit"),
        ("Generic ESP32S3 module with Octal-SPIRAM with ESP32S3", "esp32-s3"),
        ("ESP32C3 module with ESP32C3", None),
    ],
)
def test_a_board_is_known_by_what_micropython_calls_it(machine, name):
    assert getattr(boards.identify(machine), "name", None) == name


@pytest.mark.parametrize("name", boards.names())
def test_each_suggested_pin_can_do_its_job(name):
    board = boards.load(name)
    kinds = {"adc": "adc", "tx": "uart_tx", "rx": "uart_rx"}
    kinds |= dict.fromkeys(("up", "down", "enter", "back"), "button")
    contacts = "run_permissive tank_empty pump_fault chemical_flow pulses standby_fault"
    kinds |= dict.fromkeys(contacts.split(), "input")
    assert board.suggested.keys() == boards.load("pico").suggested.keys()
    for job, pin in board.suggested.items():
        assert pin in board.pins[kinds.get(job, "output")], job


@pytest.mark.parametrize("name", boards.names())
def test_three_probes_and_a_small_model_fit_every_board(name):
    said = heap.check(chip_plant.three_probes(), chip_plant.small_table(), boards.load(name))
    assert "KB of heap" in said


def test_a_site_or_a_model_that_will_not_fit_is_refused_and_a_larger_board_is_named():
    esp32 = boards.load("esp32")
    for site, table in [(chip_plant.complete(), None), (chip_plant.three_probes(), bytes(27_000))]:
        with pytest.raises(InputError, match=r"has 160\. .* another board: .*pico"):
            heap.check(site, table, esp32)


def test_every_feature_has_its_share_of_the_heap():
    site = chip_plant.complete()
    assert features.wanted(site) == list(features.NAMES)
    assert heap.needed_kb(site, None) > heap.needed_kb(chip_plant.everything(), None)

"""The board files, and terminals by their printed names."""

import pytest

from flocdose import Bench
from flocdose.errors import InputError
from flocdose.site import boards, editing, files, terminals


@pytest.mark.parametrize(
    ("given", "name"),
    [("Pico_W", "pico-w"), ("pico-2", "pico-2"), ("esp32", "esp32-devkit"), ("Iono", "iono-rp")],
)
def test_a_board_goes_by_its_exact_name(given, name):
    assert boards.load(given).name == name


def test_a_part_of_a_name_is_no_board():
    with pytest.raises(InputError, match="pico-2, pico-2-w, pico-w"):
        boards.load("esp")


def test_adding_a_board_is_adding_a_file(monkeypatch, tmp_path):
    (tmp_path / "pico.toml").write_text((boards.BOARDS / "pico.toml").read_text())
    (tmp_path / "clone.toml").write_text('like = "pico"\ntitle = "Clone"\n[suggested]\npump = 18')
    monkeypatch.setattr(boards, "BOARDS", tmp_path)
    clone = boards.load("clone")
    assert (clone.title, clone.suggested["pump"], clone.suggested["call"]) == ("Clone", 18, 17)


@pytest.mark.parametrize(
    ("machine", "name"),
    [
        ("Raspberry Pi Pico with RP2040", "pico"),
        ("Raspberry Pi Pico W with RP2040", "pico-w"),
        ("Raspberry Pi Pico2 with RP2350-RISCV", "pico-2"),
        ("Raspberry Pi Pico 2 W with RP2350", "pico-2-w"),
        ("Generic ESP32 module with ESP32", "esp32-devkit"),
        ("Generic ESP32 module with SPIRAM with ESP32", "esp32-psram"),
        ("Generic ESP32S3 module with ESP32S3", "esp32-s3"),
        ("Generic ESP32S3 module with ESP32-S3", "esp32-s3"),
        ("Generic ESP32S3 module with Octal-SPIRAM with ESP32-S3", "esp32-s3-psram"),
        ("ESP32C3 module with ESP32C3", None),
    ],
)
def test_a_board_is_known_by_what_micropython_calls_it(machine, name):
    assert getattr(boards.identify(machine), "name", None) == name


@pytest.mark.parametrize(
    ("meant", "machine", "found"),
    [
        ("iono-rp", "Raspberry Pi Pico with RP2040", "iono-rp"),
        ("iono-rp", "Raspberry Pi Pico W with RP2040", None),
        ("pico", "Raspberry Pi Pico W with RP2040", "pico-w"),
        ("norvi-x", "Generic ESP32S3 module with ESP32-S3", "norvi-x"),
        ("norvi-x", "Generic ESP32S3 module with Octal-SPIRAM with ESP32S3", None),
        ("esp32-devkit", "Generic ESP32S3 module with ESP32-S3", None),
    ],
)
def test_a_site_goes_only_onto_a_chip_that_has_its_pins(meant, machine, found):
    assert getattr(boards.connected(boards.load(meant), machine), "name", None) == found


@pytest.mark.parametrize("board", boards.every(), ids=lambda board: board.name)
def test_each_suggested_terminal_can_do_its_job(board):
    for name, value in board.suggested.items():
        if name == "adc":
            assert board.terminal("voltage", f"gpio{value}")
        else:
            is_pump = name in ("pump", "standby", "flocculant", "ph_correction")
            job = terminals.job_of("", "pump_pin" if is_pump else f"{name}_pin", {})
            assert board.terminal(job, value), name


def test_the_ionos_terminals_become_its_pins_and_come_back_by_name(filled):
    text = filled("iono-rp").replace('"DO2"', '" do2"') + "[modbus]\nenabled = true\n"
    assert "gpio" not in text.replace("such as gpio26", "").lower()
    settings = files.parse(text, "")
    pins = [settings["contacts"][f"{job}_pin"] for job in ("run_permissive", "healthy", "call")]
    assert (pins, settings["flow"]["channel"]) == ([24, 13, 12], "gpio26")
    assert [settings["modbus"][f"{line}_pin"] for line in ("tx", "rx", "direction")] == [16, 17, 25]
    assert settings["derived"]["rs485"] == {"modbus": {"uart": 0, "transmit_level": 0}}
    shown = files.to_toml(settings)
    assert 'pump_pin = "AO1"' in shown and "shunt_ohm" not in shown and "tx_pin" not in shown
    assert files.parse(shown, "") == files.checked(settings, "") == settings
    assert editing.edited(settings, {"call_pin": "DO4"})["contacts"]["call_pin"] == 10


@pytest.mark.parametrize(
    ("board", "old", "new", "message"),
    [
        ("iono-rp", '"DO2"', '"DO1"', "DO1, which contacts.healthy_pin uses too. Free for this "),
        ("iono-rp", '"DI5"', '"DI1"', "DI1, which flow.channel uses too. Free for this job: DI5"),
        ("iono-rp", '"AO1"', '"DO3"', "DO3, which cannot do that on the Sfera Labs Iono RP"),
        ("iono-rp", "[flow]", "[flow]\nshunt_ohm = 100", "is 132 on the Sfera Labs Iono RP"),
        ("iono-rp", "[flow]", "[clock]\n[flow]", "needs an I2C bus"),
        ("norvi-x", '"AI2"', '"AI9"', "AI9, which cannot do that on the NORVI X. Free for this j"),
    ],
)
def test_a_slip_is_told_by_the_terminals_name(filled, check, board, old, new, message):
    said = check(filled(board).replace(old, new, 1))
    assert message in said and "GPIO" not in said and said.count("line") == 1


@pytest.mark.parametrize("board", ["iono-rp", "norvi-x"])
def test_a_ready_made_boards_site_doses_on_the_bench(filled, tmp_path, board):
    (tmp_path / "site.toml").write_text(filled(board))
    bench = Bench(tmp_path / "site.toml", None, turbidity=20, flow=80)
    assert bench.run(3600) == pytest.approx(3.10, abs=0.02)  # 25 mg/L of liquid alum in 80 m3
    bench.set(run_permissive=False)
    bench.run(2)
    assert bench.run(600) == 0


PROBE = '[inputs.ph]\nkind = "modbus"\naddress = 1\nregister = 0\ndata_type = "uint16"\n'


def test_the_server_and_the_probe_bus_each_need_a_port(filled, check):
    both = PROBE + "[probe_bus]\n{}[modbus]\nenabled = true\n{}"
    assert "the one RS-485 port" in check(filled("norvi-x") + both.format("", ""))
    pico, server = filled().replace("run_permissive_pin", "#"), "tx_pin = 4\nrx_pin = 5\n"
    assert "a UART of their own" in check(pico + both.format("tx_pin = 8\nrx_pin = 9\n", server))
    settings = files.parse(pico + both.format("tx_pin = 12\nrx_pin = 13\n", server), "")
    assert [port["uart"] for port in settings["derived"]["rs485"].values()] == [1, 0]

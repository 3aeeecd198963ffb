"""The chip package and the sensor drivers, on stand-ins for the ESP32 and the RP2040."""

import json
import struct
import tempfile
from pathlib import Path

import pytest
from pytest import approx

from flocboard.comms import frames
from flocboard.requests import swap
from flocboard.station.station import Station
from flocboard.storage.recorder import Recorder
from flocdose.site import boards
from tests.firmware.machine_stand_in import Chip
from tests.firmware.plant import CAPACITY_L_H, L_PER_G, Plant, law
from tests.firmware.test_modbus import framed


class Done(BaseException):
    pass


class Board:
    """A commissioned board. `run` takes a generator that yields the seconds to let pass."""

    def __init__(self, name, modbus=True):
        kind = boards.load(name)
        self.pin = pin = kind.suggested
        turbidity = {"kind": "voltage", "channel": f"gpio{pin['adc']}", "compensate": False}
        turbidity |= {"low_v": 0.16, "high_v": 2.16, "at_low_v": 0, "at_high_v": 200}
        rs485 = {f"{job}_pin": pin[job] for job in ("tx", "rx", "direction")}
        self.flash = tempfile.TemporaryDirectory()
        self.plant = Plant(
            {
                "site.board": name,
                "flow": {"kind": "pulses", "unit": "m3/h", "nominal": 80},
                "flow.pulse_pin": pin["pulses"],
                "flow.litres_per_pulse": 10,
                "contacts": {
                    f"{c}_pin": pin[c] for c in ("run_permissive", "healthy", "heartbeat")
                },
                "ads1115": {"sda_pin": pin["sda"], "scl_pin": pin["scl"]},
                "timing.settle_s": 0,
                "modbus": {"enabled": modbus} | (rs485 if modbus else {}),
                "inputs.turbidity": turbidity,
                "inputs.temperature": {"kind": "ds18b20", "onewire_pin": pin["onewire"]},
                "pumps.coagulant.pump_pin": pin["pump"],
                "pumps.coagulant.tank_empty_pin": pin["tank_empty"],
                "pumps.coagulant.pump_fault_pin": None,
                "pumps.coagulant.chemical_flow_pin": None,
            },
            folder=self.flash.name,
        )
        self.chip = chip = Chip(kind.platform, self.flash.name)
        chip.direction_pin = pin["direction"]
        chip.grounded = {pin["run_permissive"], pin["tank_empty"]}
        chip.volts[pin["adc"]] = 0.56  # 40 NTU
        chip.ads.volts[2] = 1.2  # pH 7
        self.pulse_ms, self.sequence = 720, 0  # 50 m3/h

    def run(self, steps):
        chip, wake_ms, pulsed_ms = self.chip, 0, self.chip.now_ms

        def script():
            nonlocal wake_ms, pulsed_ms
            now_ms = chip.now_ms
            while self.pulse_ms and pulsed_ms + self.pulse_ms <= now_ms:
                pulsed_ms += self.pulse_ms
                for after_ms, closed in ((0, True), (1, False), (3, True), (20, False)):
                    chip.now_ms = pulsed_ms - 20 + after_ms
                    chip.ground(self.pin["pulses"], closed)
                chip.now_ms = max(now_ms, chip.now_ms)
            if now_ms >= wake_ms:
                wake_ms = float("inf")
                seconds = next(steps, None)
                if seconds is None:
                    raise Done
                wake_ms = now_ms + 1000 * seconds

        chip.script, chip.error = script, None
        outcome = chip.boot()
        if isinstance(chip.error, Exception) and not isinstance(chip.error, ZeroDivisionError):
            raise chip.error
        return outcome

    def send(self, body):
        self.sequence += 1
        self.chip.usb_out.clear()
        self.chip.usb_in += frames.encode(b"@", self.sequence, body)

    def sample(self, name):
        self.send(b"hello")
        yield 0.1
        self.send(b'sample {"name":"%s"}' % name.encode())
        yield 0.1
        text = frames.decode(bytes(self.chip.usb_out).strip())[2]
        return json.loads(text.removeprefix(b"ok "))["reading"]

    @property
    def duty(self):
        return self.chip.level[self.pin["pump"]]

    @property
    def healthy(self):
        return self.chip.level[self.pin["healthy"]]

    def fed(self, m3_h=50):
        return self.duty * CAPACITY_L_H / L_PER_G / m3_h


@pytest.fixture(params=["esp32-devkit", "pico"])
def board(request):
    return Board(request.param)


def scenario(steps):
    """Make a test of a generator, which must run to its end."""

    def test(board):
        board.run(steps(board))
        assert isinstance(board.chip.error, Done)

    return test


@scenario
def test_probes_and_pulses_become_a_duty_across_a_clock_wrap(board):
    yield 0.5
    assert board.chip.highest[board.pin["pump"]] == 0 and not board.healthy
    for _ in range(8):
        yield 5
        assert board.fed() == approx(law(), rel=0.003) and board.healthy
    assert (yield from board.sample("temperature")) == 12.5
    assert board.chip.interrupt == -1


@scenario
def test_the_pump_stops_when_the_pulses_do(board):
    yield 10
    board.pulse_ms = 0
    yield 3.5
    assert board.duty == 0


@scenario
def test_a_slow_meter_reads_steadily(board):
    board.pulse_ms = 3600
    yield 10
    for _ in range(30):
        yield 0.7
        assert board.fed(10) == approx(law(), rel=0.003)


@scenario
def test_a_dead_probe_is_not_taken_for_the_adcs_floor(board):
    yield 5
    assert (yield from board.sample("turbidity")) == approx(40, abs=0.2)
    board.chip.volts[board.pin["adc"]] = 0
    yield 3
    assert (yield from board.sample("turbidity")) is None


@scenario
def test_a_failed_ads1115_is_a_silent_probe_and_recovers(board):
    for state in ("absent", "stuck", "resetting"):
        board.chip.ads.state = "ok"
        yield 5
        assert (yield from board.sample("ph")) == approx(7, abs=0.001)
        board.chip.ads.state = state
        yield 2
        assert (yield from board.sample("ph")) is None
        assert board.fed() == approx(law(), rel=0.003)


@scenario
def test_ds18b20_faults_are_never_a_temperature(board):
    thermometer = board.chip.ds18b20
    for state, celsius, expected in [
        ("ok", -0.5, -0.5),
        ("absent", 9, None),
        ("shorted", 9, None),
        ("ok", 85, None),
        ("ok", 9, 9),
    ]:
        thermometer.state, thermometer.celsius = state, celsius
        yield 4
        assert (yield from board.sample("temperature")) == expected


@scenario
def test_rs485_is_driven_for_the_reply_and_then_released(board):
    yield 5.2
    board.chip.uart_in += framed(1, struct.pack(">BHH", 4, 0, 1))
    yield 0.025
    assert board.chip.uart_out == framed(1, b"\x04\x02\x00\x01")
    assert not board.chip.level[board.pin["direction"]]


def test_rs485_frees_the_bus_with_no_help_from_the_main_loop(board):
    chip, pin = board.chip, board.pin
    device = chip.load("flocboard.chip.board").Board(str(chip.folder))
    device.open(("uart", 1, pin["tx"], pin["rx"], pin["direction"], 1, 9600, "even", 1)).write(
        bytes(200)
    )
    assert chip.uart_out == bytes(200) and not chip.level[pin["direction"]]
    assert chip.now_ms - chip.sent_at_ms < 2


@pytest.mark.parametrize("hz", [50, 60])
@pytest.mark.parametrize("modbus", [True, False])
@pytest.mark.parametrize("name", ["esp32-devkit", "pico"])
def test_mains_hum_averages_out(name, modbus, hz):
    board = Board(name, modbus)
    board.chip.hum_v, board.chip.hum_hz = 0.2, hz + 0.02
    board.chip.ads.oscillator = 0.95

    def steps():
        yield 3
        for _ in range(15):
            yield 0.8
            # The hum is 20 NTU on the chip's own ADC, and a pH of 1.75 on the ADS1115.
            assert (yield from board.sample("turbidity")) == approx(40, abs=0.1 * 20)
            assert (yield from board.sample("ph")) == approx(7, abs=0.06 * 1.75)

    board.run(steps())
    assert isinstance(board.chip.error, Done)


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_or_ctrl_c_idles_the_pins_and_restarts(board, error):
    def crash():
        yield 5
        assert board.duty > 0
        raise error

    def recovery():
        assert board.duty == 0
        yield 8
        assert board.fed() == approx(law(), rel=0.003)

    assert board.run(crash()) == "reset" and isinstance(board.chip.error, error)
    assert board.chip.function[board.pin["pump"]] == "out"
    assert board.duty == 0 and not board.healthy
    board.run(recovery())
    assert isinstance(board.chip.error, Done)
    assert any(error.__name__ in detail for _, detail in board.plant.events())


def test_pins_left_driven_by_a_restart_are_idled_before_the_firmware_loads(board):
    seen = []
    board.chip.importing = lambda name: seen.append((board.duty, board.healthy))
    board.chip.level.update({board.pin["pump"]: 0.7, board.pin["healthy"]: 1})
    board.chip.cause = 3
    board.run(iter([5]))
    assert seen[0] == (0, 0)


@pytest.mark.parametrize("error", [MemoryError, ValueError, KeyboardInterrupt])
@pytest.mark.parametrize(
    "module", ["flocboard.chip", "flocboard.main_loop", "flocboard.requests.link"]
)
def test_a_boot_that_fails_restarts_with_the_outputs_idle(board, module, error):
    def fail(name):
        if name == module:
            raise error

    board.chip.importing = fail
    board.chip.level[board.pin["pump"]] = 0.7
    assert board.chip.boot() == "reset" and isinstance(board.chip.error, error)
    assert board.duty == 0


def test_a_slow_change_of_settings_does_not_trip_the_watchdog(board, monkeypatch):
    def slowed(phase):
        def slow_phase(*arguments):
            board.chip.now_ms += 2000
            assert board.chip.now_ms - board.chip.fed_ms < board.chip.watchdog_ms
            return phase(*arguments)

        return slow_phase

    def change():
        yield 5
        (settings,) = Path(board.chip.folder).glob("settings-*")
        settings.with_name("new-settings").write_bytes(settings.read_bytes())
        for owner, name in ((swap, "surviving"), (Recorder, "commit"), (Station, "run_on")):
            monkeypatch.setattr(owner, name, slowed(getattr(owner, name)))
        board.send(b"hello")
        yield 0.1
        board.send(b'apply {"settings":"%s"}' % settings.stem[-8:].encode())
        yield 0.1
        assert b" ok " in board.chip.usb_out

    board.run(change())
    assert isinstance(board.chip.error, Done)


def test_an_installer_can_break_into_a_boot_that_always_fails(board):
    def ctrl_c():
        if board.chip.interrupt == 3:
            raise KeyboardInterrupt

    board.chip.importing, board.chip.script = lambda name: 1 / 0, ctrl_c
    with pytest.raises(KeyboardInterrupt):  # which is how main.py ends at the REPL
        board.chip.boot()
    assert board.chip.watchdog_ms is None


def test_maintenance_boots_once_to_the_repl_with_no_watchdog(board):
    def request():
        yield 5
        board.send(b"hello")
        board.send(b"maintenance")
        yield 5

    def dosing():
        yield 10
        assert board.duty > 0

    assert board.run(request()) == "reset"
    assert board.run(iter(())) == "repl"
    assert board.chip.watchdog_ms is None and board.chip.interrupt == 3 and board.duty == 0
    board.run(dosing())
    assert isinstance(board.chip.error, Done)

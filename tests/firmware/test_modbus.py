import math
import random
import struct
import subprocess
import sys

import pytest
from pymodbus import FramerType
from pymodbus.client import ModbusTcpClient
from pymodbus.framer import FramerRTU
from pytest import approx

from flocboard.modbus import registers
from flocdose.link.client import connect
from tests.firmware.plant import HEARTBEAT, Plant, law
from tests.firmware.test_inputs import LAB_PH, UNMETERED

ENABLED = {"modbus": {"enabled": True, "tx_pin": 4, "rx_pin": 5}}
WRITABLE = ENABLED | {"modbus.allow_writes": True}
HOLDING = {name: at for at, _, name in registers.holding_rows()}
CODES = {name: code for _, code, name in registers.holding_rows()}
INPUT = {name: code for _, code, name in registers.input_rows()}
INPUT_WORDS = registers.INPUT_REGISTERS


def framed(unit, pdu):
    body = bytes([unit]) + pdu
    return body + FramerRTU.compute_CRC(body).to_bytes(2, "big")


def exchange(plant, pdu, unit=1):
    """The reply's PDU, or None for silence."""
    plant.board.rs485.incoming += framed(unit, pdu)
    plant.loop(30)
    reply = plant.board.rs485.take()
    assert not reply or reply == framed(unit, reply[1:-2])
    return reply[1:-2] or None


def write(plant, name, value, unit=1):
    """0, or the exception code."""
    words = struct.pack(">" + CODES[name], value)
    head = struct.pack(">BHH", 16, HOLDING[name], len(words) // 2)
    reply = exchange(plant, head + bytes([len(words)]) + words, unit)
    return reply and (0 if reply == head else reply[1])


def decode(data):
    values = struct.unpack(">" + "".join(INPUT.values()), data)
    return dict(zip(INPUT, values, strict=True))


def read_inputs(plant):
    """In two requests, as one holds at most 125 registers."""
    parts = ((0, 100), (100, INPUT_WORDS - 100))
    return decode(b"".join(exchange(plant, struct.pack(">BHH", 4, *part))[2:] for part in parts))


def test_pymodbus_reads_and_writes_the_simulator():
    command = [sys.executable, "-m", "flocdose", "sim", "--modbus"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            usb, rtu = process.stdout.readline().strip(), process.stdout.readline().strip()
            port = int(rtu.removeprefix("socket://127.0.0.1:"))
            with ModbusTcpClient("127.0.0.1", port=port, framer=FramerType.RTU) as master:
                words = master.read_input_registers(0, count=100).registers
                words += master.read_input_registers(100, count=INPUT_WORDS - 100).registers
                found = decode(struct.pack(f">{INPUT_WORDS}H", *words))
                assert (found["mode"], found["turbidity"], found["flow_m3_h"]) == (1, 40, 50)
                assert found["coagulant.dose_mg_l"] == 20 and found["flags"] & 4
                assert not master.write_register(HOLDING["confirm"], 1).isError()
                assert not master.write_register(HOLDING["mode"], 3).isError()
                assert master.read_holding_registers(0, count=1).registers == [3]
                assert master.read_input_registers(INPUT_WORDS, count=1).exception_code == 2
                assert master.read_coils(0, count=1).exception_code == 1
            with connect(usb) as client:
                assert client.status()["mode"] == "shadow"
        finally:
            process.terminate()


def test_input_registers_give_the_status():
    plant = Plant(ENABLED | {"inputs.toc": {"kind": "lab"}})
    plant.ask("value", name="toc", value=4.5)
    plant.after(60, ph=None)
    found = read_inputs(plant)
    status = plant.status()
    assert f"{found['model']:08x}" == status["model"]
    assert found["alarms"] == 1 << 6
    assert found["coagulant.duty"] == approx(plant.duty, rel=1e-4)
    assert found["coagulant.total_ml"] == status["pumps"]["coagulant"]["total_ml"] > 0
    assert math.isnan(found["ph"]) and math.isnan(found["flocculant.duty"])
    assert found["other_1"] == 4.5 and found["flags"] == 0b1111


def test_it_is_off_unless_enabled_and_read_only_unless_allowed():
    assert exchange(Plant(), struct.pack(">BHH", 4, 0, 1)) is None
    plant = Plant(ENABLED)
    assert write(plant, "mode", 0) == 1
    assert write(plant, "mode", 0, unit=0) is None
    assert plant.duty > 0


@pytest.mark.parametrize(
    ("pdu", "code"),
    [
        ("2b0e0100", 1),
        ("0400000000", 3),
        ("040000007e", 3),
        ("04000000", 3),
        ("04ffff0002", 2),
        ("0300ff0001", 2),
        ("0600ff0001", 2),
        ("0600040001", 2),  # half of a float
        ("10000500020400000000", 2),  # across two values
        ("100000000104 00000000", 3),
        ("100000000000", 3),
        ("0600000009", 3),
        ("1000040002047fc00000", 3),  # a jar test of NaN
        ("06", 3),
    ],
)
def test_exception_replies(pdu, code):
    plant, request = Plant(WRITABLE), bytes.fromhex(pdu)
    assert exchange(plant, request) == bytes([request[0] | 0x80, code])
    assert plant.fed() == approx(law(), abs=0.05)


def test_broadcasts_act_silently_and_other_units_and_bad_frames_are_ignored():
    plant = Plant(WRITABLE)
    assert write(plant, "mode", 0, unit=2) is None
    off = framed(1, bytes.fromhex("0600000000"))
    for pieces in ([off[:-1] + b"\0"], [off[:4], off[4:]]):
        for piece in pieces:
            plant.board.rs485.incoming += piece
            plant.loop(30)
    assert plant.duty > 0 and plant.board.rs485.take() == b""
    assert exchange(plant, struct.pack(">BHH", 4, 0, 1), unit=0) is None
    assert write(plant, "mode", 0, unit=0) is None
    assert plant.duty == 0


def test_writes_pass_the_same_checks_as_over_usb():
    plant = Plant(WRITABLE)
    assert write(plant, "jar_mg_l", 300) == 3
    assert write(plant, "jar_mg_l", 50) == 4
    assert write(plant, "confirm", 1) == 0
    assert write(plant.after(11), "jar_mg_l", 50) == 4  # the confirmation has lapsed
    write(plant, "confirm", 1)
    write(plant, "jar_minutes_ago", 20)
    assert write(plant, "jar_mg_l", 50) == 0
    assert plant.status()["jar"] == {"dose_mg_l": 50, "age_s": approx(1200, abs=1)}
    assert write(plant, "flow_m3_h", 40) == write(plant, "ph", 7) == 3  # both are measured here
    plant.contact("tank_empty", False, 5)
    plant.contact("tank_empty", True, 1)
    assert write(plant, "acknowledge", 1) == 0 and plant.duty > 0


def test_written_values_age_and_cyclic_writes_spare_the_flash():
    plant = Plant(WRITABLE | LAB_PH | UNMETERED | {"flow.kind": "entered"})
    assert write(plant, "ph", 8) == write(plant, "flow_m3_h", 60) == 0
    saves = plant.station.state["serial"]
    for n in range(100):
        assert write(plant, "ph", 8 + n / 1e5) == write(plant, "mode", 1) == 0
        assert write(plant.after(2), "flow_m3_h", 60) == 0
    assert plant.station.state["serial"] <= saves + 3
    assert plant.fed(60) == approx(law(ph=8), abs=0.05)
    assert plant.after(9100).alarms >= {"ph.overdue", "flow.lost"}


def test_noise_and_floods_delay_no_control_step():
    plant, dice = Plant(WRITABLE), random.Random(8)
    start_ms, beats = plant.board.now_ms, []
    while plant.board.now_ms - start_ms < 20_000:
        noisy = (plant.board.now_ms - start_ms) // 5000 % 2
        request = framed(1, struct.pack(">BHH", 4, 0, 125))
        plant.board.rs485.incoming += dice.randbytes(500) if noisy else request
        for _ in range(1 if noisy else 6):
            level = plant.board.pins[HEARTBEAT]
            plant.loop(1)
            if plant.board.pins[HEARTBEAT] != level:
                beats.append(plant.board.now_ms - start_ms)
    assert beats == list(range(1000, 20_001, 1000))
    assert len(plant.board.rs485.take()) > 100_000


@pytest.mark.parametrize("gap_ms", [0, 2, 3, 4, 8])
def test_our_request_is_found_right_after_another_units_reply(gap_ms):
    plant, rng = Plant(ENABLED), random.Random(gap_ms)
    for _ in range(30):
        plant.board.rs485.incoming += framed(7, b"\x04\x14" + rng.randbytes(20))
        plant.loop(gap_ms)
        assert exchange(plant, struct.pack(">BHH", 4, 0, 1)) == b"\x04\x02\x00\x01"
        plant.loop(rng.randrange(200))

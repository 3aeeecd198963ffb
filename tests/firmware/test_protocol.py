import copy
import inspect
import json
import random

import pytest

from flocboard.comms import frames
from flocboard.requests.verbs import VERBS
from flocdose.bench.rig import DirectPort
from flocdose.errors import InputError, LinkError
from flocdose.link import client as client_module
from flocdose.link.client import Client
from flocdose.link.updating import stage, update
from tests.firmware.plant import MOST, Plant, site, table


class Unreliable(DirectPort):
    """Corrupts, drops or repeats a share of the frames in each direction, and keeps them all."""

    def __init__(self, rig, share, seed):
        super().__init__(rig)
        self.share, self.dice = share, random.Random(seed)
        self.lines, self.harmed = [], 0

    def harm(self, data):
        self.lines += data.splitlines(keepends=True)
        if not data or self.dice.random() >= self.share:
            return data
        self.harmed += 1
        return self.dice.choice([b"", data + data, mutate(data, self.dice)])

    def write(self, data):
        super().write(self.harm(data))

    def read(self, most):
        return self.harm(super().read(most))


def mutate(data, dice):
    at = dice.randrange(len(data))
    other = bytes([data[at] ^ dice.randrange(1, 256)])
    return data[:at] + dice.choice([b"", other, other + data[at : at + 1]]) + data[at + 1 :]


def snapshot(plant):
    names = [name for name in plant.board.files.names() if not name.startswith(("new-", "events"))]
    stored = {name: plant.board.files.read(name) for name in names}
    return copy.deepcopy(
        (plant.station.state, plant.station.settings, plant.station.table.id, plant.duty, stored)
    )


@pytest.mark.parametrize(("share", "seed"), [(0.05, 1), (0.05, 2), (0.05, 3), (0.3, 4)])
def test_a_flash_completes_on_a_bad_line(share, seed, monkeypatch):
    monkeypatch.setattr(client_module, "_FIRST_WAIT_S", 0.005)
    plant = Plant()
    port = Unreliable(plant, share, seed)
    client = Client(port, "a bad line")
    for plus in (1, 2, 3):
        report = update(client, site({"timing.hold_s": 100 * plus}), table(plus=plus))
        assert plant.station.table.id == report["new"] != report["old"]
    assert port.harmed > 10
    assert sum(event == "update" for event, _ in plant.events()) == 4  # none was done twice
    assert all(len(line) <= 200 and line.strip().decode().isprintable() for line in port.lines)


def test_a_repeated_request_is_answered_again_and_done_once():
    plant = Plant()
    update(plant.client, table=table(plus=1))
    wire, first = plant.plug(), plant.station.state["previous"]
    hello, back = frames.encode(b"@", 7, b"hello"), frames.encode(b"@", 8, b"rollback")
    for line in (hello, back, back, frames.encode(b"@", 9, b"status"), hello, back):
        wire.incoming += line
        plant.poll()
    replies = wire.take().splitlines()
    assert len(replies) == 4 and replies[1] == replies[2]
    assert plant.station.table.id == first


def test_a_board_that_restarted_says_so_rather_than_repeat_a_request():
    plant = Plant()
    plant.reboot()
    with pytest.raises(LinkError, match="restarted"):
        plant.ask("mode", mode="off")


def test_20_000_random_and_mutated_frames_change_nothing():
    plant, dice = Plant(), random.Random(5)
    staged = json.dumps(stage(plant.client, None, table(plus=3))).encode()
    bodies = [b'mode {"mode":"off"}', b"apply " + staged, b'jar {"dose_mg_l":30}', b"maintenance"]
    before, wire = snapshot(plant), plant.plug()
    wire.incoming += frames.encode(b"@", 0, b"hello")
    for n in range(20_000):
        good = frames.encode(b"@", 1, dice.choice(bodies))[:-1]
        bad = mutate(good, dice) if n % 2 else dice.randbytes(dice.randrange(400))
        if good not in bad:  # a byte added at either end may leave the frame itself whole
            wire.incoming += bad + b"\n"
        while wire.incoming:
            plant.poll()
    assert wire.take().count(b"\n") == 1
    assert snapshot(plant) == before
    wire.incoming += frames.encode(b"@", 1, bodies[0])
    plant.loop(100)
    assert plant.duty == 0  # whole, the same frame does act


ODD = [None, True, -1, 0, 0.5, 20, 1e30, float("nan"), "", "ph", "coagulant", "../x", [], {}]
ODD += [[[]], [[1, 2]], [[1, 2, 3]] * 3, {"ph": "x"}, {"ph": 7}, "hand", "table", "state-0.json"]


def test_well_framed_nonsense_is_refused_and_crashes_nothing():
    plant, dice = Plant(), random.Random(6)
    names = {"eval": ["code"]}
    for verb in VERBS.keys() - {"maintenance", "selftest"}:
        names[verb] = [*list(inspect.signature(VERBS[verb]).parameters)[1:], "sure"]
    names["mode"] += ["seen", "until_s"]
    refused = 0
    for _ in range(6000):
        verb = dice.choice(sorted(names))
        arguments = {name: dice.choice(ODD) for name in names[verb] if dice.random() < 0.8}
        plant.station.recorder.refresh_state()
        before = copy.deepcopy(plant.station.state)
        try:
            plant.ask(verb, **arguments)
        except InputError:
            refused += 1
            assert plant.station.state | {"saved_s": 0} == before | {"saved_s": 0}, (
                verb,
                arguments,
            )
        plant.run(1)
        assert plant.fed() <= MOST * 1.0001
    assert refused > 3000
    plant.restart()
    assert plant.after(5).status()["configured"]


def test_damaged_tables_and_settings_change_nothing():
    plant, dice = Plant(), random.Random(7)
    before = snapshot(plant)
    for _ in range(300):
        crc = plant.client.upload("table", mutate(table(plus=2), dice))
        with pytest.raises(InputError, match="cannot use that model"):
            plant.ask("apply", table=crc, sure=True)
    for text in (b"", b"[]", b"{", b'{"site": 3}', json.dumps(site() | {"pumps": {}}).encode()):
        with pytest.raises(InputError):
            plant.ask("apply", settings=plant.client.upload("settings", text), sure=True)
    plant.client.upload("table", table(plus=2))
    with pytest.raises(InputError, match="did not arrive whole"):
        plant.ask("apply", table="00000000", sure=True)
    assert snapshot(plant) == before


def test_the_board_says_nothing_unasked():
    plant = Plant()
    wire = plant.plug()
    plant.after(4000, ph=None).loop(5000)
    assert plant.alarms and wire.take() == b""

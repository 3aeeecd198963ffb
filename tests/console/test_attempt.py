"""A change through a cable that stalls, as a real port does while its board is busy."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from flocdose.console import attempt as module
from flocdose.console.attempt import Attempt
from flocdose.console.board import Board
from flocdose.errors import InputError, LinkError
from flocdose.jobs import operating
from flocdose.link.client import connect
from tests.console.acts import until
from tools.cable import Cable


@pytest.fixture
def linked(sim):
    server, cable = sim(), Cable()
    cable.plug(server.url)
    board = Board(f"socket://127.0.0.1:{cable.port}", lambda _status: None)
    board.start()
    until(lambda: board.live)
    with connect(server.url) as direct, ThreadPoolExecutor() as pool:
        yield board, cable, direct, pool
        cable.flowing.set()
    board.stop()
    cable.close()


def to_hand(attempt):
    operating.set_mode(attempt.client, "hand", 22, 30, lambda _warning: None)


def test_a_change_that_waits_in_the_cable_is_not_carried_out_late(linked, monkeypatch):
    monkeypatch.setattr(module, "DEADLINE_S", 1)
    board, cable, direct, pool = linked
    cable.stall_at = b"until_s"
    outcome = pool.submit(to_hand, Attempt(board, board.status["revision"]))
    until(lambda: not cable.flowing.is_set())
    stalled_s = direct.status()["uptime_s"]
    until(lambda: direct.status()["uptime_s"] > stalled_s + 1)
    cable.flowing.set()
    with pytest.raises(InputError) as refusal:
        outcome.result()
    assert refusal.value.code == "too_late"
    assert direct.status()["mode"] == "auto"


def test_a_change_whose_answer_was_lost_is_not_made_twice(linked):
    board, cable, direct, pool = linked
    seen, cable.stall_at = board.status["revision"], b"until_s"
    attempt = Attempt(board, seen)
    outcome = pool.submit(to_hand, attempt)
    until(lambda: not cable.flowing.is_set())
    direct.request("mode", mode="hand", dose_mg_l=22, sure=True)  # as if it had arrived
    connections = board.connections
    cable.plug(direct.name)
    with pytest.raises(LinkError, match="may have it"):
        outcome.result()
    assert attempt.sent
    until(lambda: board.connections > connections and board.live)
    with pytest.raises(InputError) as refusal:
        to_hand(Attempt(board, seen))
    assert refusal.value.code == "moved"

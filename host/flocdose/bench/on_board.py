"""A trace through a connected board with its pumps held off, beside the host's result."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from flocboard.comms.frames import BODY_BYTES
from flocboard.contract.settings import Settings
from flocboard.drivers.devices import sources
from flocdose.bench import replay
from flocdose.bench.rig import instrument
from flocdose.bench.site_water import Typist
from flocdose.bench.trace import Candidate
from flocdose.errors import InputError, LinkError
from flocdose.link.client import Client
from flocdose.link.updating import is_dosing, require_settings
from flocdose.progress import Progress, silent
from flocdose.site import modbus_plan
from flocdose.words.site_units import differences

TOLERANCE = 0.001  # of the duty
_SMALL_DUTY = 0.05  # below which the tolerance shrinks no further: the ADC's last bit shows there
_SIGNAL_BYTES = BODY_BYTES - len('replay {"signals":{},"seconds":100000000}')


@dataclass(frozen=True, eq=False)
class BoardRun:
    host: replay.Run
    dose_mg_l: np.ndarray
    duty: np.ndarray
    alarms: np.ndarray

    @property
    def duty_error(self) -> np.ndarray:
        """By row, the difference as a share of the host's duty."""
        ours = self.host.columns["duty"]
        return np.abs(self.duty - ours) / np.maximum(ours, _SMALL_DUTY)

    @property
    def differing(self) -> np.ndarray:
        """The rows on which the duty or the alarms are not the host's."""
        return np.flatnonzero(~(self.duty_error <= TOLERANCE) | (self.alarms != self.host.alarms()))

    def columns(self) -> dict[str, np.ndarray]:
        return {
            "board_dose_mg_l": self.dose_mg_l,
            "board_duty": self.duty,
            "board_alarms": self.alarms,
        }


def board_settings(client: Client, candidate: Candidate, site: Settings | None = None) -> Settings:
    """The board's settings, once it is seen to be idle and to hold this table and any such site."""
    status, board = client.status(), f"The board on {client.name}"
    if is_dosing(status):
        raise InputError(
            f"{board} is dosing, so it will not replay. If the plant can spare it, run "
            "`flocdose mode off` or `flocdose mode shadow` first."
        )
    settings = require_settings(client)
    if (status["model"] or "") != candidate.table.id:
        raise InputError(
            f"{board} has {'model ' + status['model'] if status['model'] else 'no model'}, and "
            f"{candidate.name} is {candidate.table.id}. Run `flocdose flash` with it first."
        )
    if site and (changes := differences(settings, site)):
        raise InputError(
            f"{board} has other settings than --site ({changes[0]}). Leave --site out to use the "
            "board's, or run `flocdose configure` first."
        )
    return settings


def replay_on_board(client: Client, host: replay.Run, progress: Progress = silent) -> BoardRun:
    """Repeat a run on a board with the same table and settings, at about a request a row."""
    trace, settings = host.trace, host.settings
    names = [*sources(settings), *modbus_plan.inputs(settings)]
    instruments = {name: instrument(settings, name) for name in names}
    typist, hidden = Typist(settings), replay.artefacts(trace, settings)
    sent: dict[str, Any] = {}
    reply: dict[str, Any] = {}
    rows: list[tuple[float, float, set[str]]] = []
    client.request("replay_start")
    try:
        for row, water, seconds in replay.stretches(trace, settings, host.candidate, progress):
            for piece_s in typist.pieces(seconds):
                signals = {name: _short(signal(water)) for name, signal in instruments.items()}
                changes = {name: v for name, v in signals.items() if (name, v) not in sent.items()}
                reply, sent = _hold(client, changes | typist.entries(water), piece_s), signals
            if row >= 0:
                rows.append((reply["dose_mg_l"], reply["duty"], set(reply["alarms"])))
            elif row == replay.GAP:
                rows[-1][2].update(reply["alarms"])
    except LinkError:
        raise  # there is no one to tell, and the board's lease runs out by itself
    except BaseException:
        with suppress(InputError, LinkError):
            client.request("replay_end")
        raise
    client.request("replay_end")
    doses, duties, alarms = zip(*rows, strict=True)
    texts = np.array([" ".join(sorted(names - hidden)) for names in alarms], object)
    return BoardRun(host, np.array(doses, np.float32), np.array(duties, np.float32), texts)


def _short(signal: Any) -> Any:
    """As many digits as the board's floats hold."""
    return float(f"{signal:.8g}") if isinstance(signal, float) else signal


def _hold(client: Client, changes: dict[str, Any], seconds: int) -> dict[str, Any]:
    batch: dict[str, Any] = {}
    for name, signal in changes.items():
        if len(json.dumps(batch | {name: signal}, separators=(",", ":"))) > _SIGNAL_BYTES:
            client.request("replay", signals=batch, seconds=0)
            batch = {}
        batch[name] = signal
    reply = client.request("replay", signals=batch, seconds=seconds)
    while reply["left_s"]:
        reply = client.request("replay", signals={}, seconds=reply["left_s"])
    return reply

"""Prove a real board, wired or not: run each check, and report what it found."""

import platform
import time
from dataclasses import dataclass

from flocboard import VERSION
from flocboard.contract.settings import Settings
from flocdose.errors import InputError
from flocdose.jobs import selftest_checks as checks
from flocdose.jobs.confirming import Confirm, unconfirmed
from flocdose.jobs.selftest_checks import FAIL, PASS, SKIP, Check
from flocdose.link.client import Client
from flocdose.link.updating import is_dosing, read_settings
from flocdose.message import Message, command, joined
from flocdose.progress import Progress, silent
from flocdose.site import boards

__all__ = ["FAIL", "PASS", "SKIP", "Check", "Report", "run"]


@dataclass(frozen=True)
class Report:
    about: dict[str, str]
    checks: list[Check]
    simulated: bool

    @property
    def passed(self) -> bool:
        return all(check.outcome != FAIL for check in self.checks)

    @property
    def verdict(self) -> str:
        if failed := [check.name for check in self.checks if check.outcome == FAIL]:
            return Message("The self-test failed: {0}.", joined(failed, ", "))
        if self.simulated:
            return Message("The self-test passed on the simulator, which proves no hardware.")
        return Message("The self-test passed.")

    def text(self) -> str:
        about = [f"{title}: {value}" for title, value in self.about.items()]
        return "\n".join(
            ["flocdose self-test", *about, "", *map(str, self.checks), "", self.verdict, ""]
        )


def run(
    client: Client,
    confirm: Confirm = unconfirmed,
    progress: Progress = silent,
    board_name: str | None = None,
) -> Report:
    """Test the board. A real one restarts at the end, so connect to it again afterwards."""
    simulated = client.hello["simulated"]
    _require_ready(client)
    settings = read_settings(client)
    board, python = _board(client, settings, board_name), checks.ask(client, "about")
    if not simulated:
        confirm(
            Message(
                "The self-test restarts the board. That opens the healthy contact and the call "
                "relay for some seconds, which may stop the plant and call someone."
            )
        )
    found = [checks.kernel(client), checks.flash(client)]
    loop = checks.loop(client)  # its step gives readings to a board that has only just started
    if settings:
        found += [*checks.probes(client, settings), *checks.contacts(client, settings)]
    progress(0.5)
    if simulated:
        names = ("heap", "loop", "I2C", "outputs", "watchdog")
        found += [Check(name, SKIP, Message("the simulator has no hardware")) for name in names]
    else:
        found += [checks.heap(client), loop, *checks.i2c(client, board, settings)]
        found += [*checks.outputs(client, settings), checks.watchdog(client)]
    progress(1.0)
    facts = {
        "Date": time.strftime("%Y-%m-%d %H:%M %z"),
        "Board": "simulated" if simulated else f"{board.title} ({client.hello['machine']})",
        "Python": python,
        "Firmware": VERSION,
        "Settings": "the site's" if settings else "none",
        "Computer": platform.platform(),
    }
    return Report(facts, found, simulated)


def _require_ready(client: Client) -> None:
    if (firmware := client.hello["firmware"]) != VERSION:
        raise InputError(
            Message("The board runs firmware {0}. Run {1} first.", firmware, command("install"))
        )
    if is_dosing(client.status()):
        raise InputError(
            Message(
                "The board is dosing, and the self-test restarts it. "
                "Stop the plant or dose by hand, and use {0} first.",
                command("mode", "off"),
            )
        )


def _board(client: Client, settings: Settings | None, name: str | None) -> boards.BoardType:
    if name := settings["site"]["board"] if settings else name:
        return boards.load(name)
    machine = client.hello["machine"]
    if board := boards.load("pico") if client.hello["simulated"] else boards.identify(machine):
        return board
    raise InputError(
        Message(
            "The board calls itself {0}. Say which of these has the same chip and pins: {1}.",
            *(machine, ", ".join(boards.names())),
        ),
        "board",
    )

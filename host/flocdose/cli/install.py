from typing import Annotated

import typer

from flocboard import VERSION
from flocdose.cli.board import Port, Yes
from flocdose.cli.terminal import asking, progress


def command(
    port: Port = None,
    yes: Yes = False,
    bootloader: Annotated[
        bool,
        typer.Option("--bootloader", help="Only open the board as a drive, to take a UF2 image."),
    ] = False,
) -> None:
    """Put the firmware on a board that has MicroPython, or bring it up to date.

    The board keeps its settings, model, calibrations, totals and logs. Its pumps stop meanwhile.
    If this is interrupted, run it again.
    """
    from flocdose.installer.install import install, open_bootloader, stop_firmware
    from flocdose.link.ports import find_port

    name = find_port(port)
    if bootloader:
        open_bootloader(name, asking(yes))
        print("The pumps are off until you copy a UF2 to the new drive, or restart the board.")
        return
    stop_firmware(name, asking(yes))
    with progress("Installing") as advance:
        done = install(name, advance)
    print(
        f"The board on {name} runs firmware {VERSION}, verified "
        f"(MicroPython {done.micropython}, {done.architecture})."
    )
    if done.kept_main:
        print(f"The program that was on it is kept there as {done.kept_main}.")
    if done.status["configured"]:
        print(f"It has kept its settings and totals, and its mode is {done.status['mode']}.")
    else:
        print("It has no settings, so its pumps are off. Next: flocdose init, flocdose configure")

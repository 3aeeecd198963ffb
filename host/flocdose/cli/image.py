from pathlib import Path
from typing import Annotated

import typer

from flocboard import VERSION
from flocdose.cli.terminal import progress
from flocdose.errors import InputError


def command(
    board: Annotated[str, typer.Option(metavar="NAME", help="pico, pico-w, pico-2 or iono-rp.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="IMAGE.uf2")],
    micropython: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A MicroPython checkout. Default: Debian's sources."),
    ] = None,
) -> None:
    """Build MicroPython with the firmware frozen in, for a site too large for `flocdose install`.

    It needs the ARM toolchain, and says what is missing. The first build takes a few minutes.
    """
    from flocdose.installer import image
    from flocdose.saving import replacing
    from flocdose.site import boards

    kind = boards.load(board)
    if not kind.image:
        able = [name for name in boards.names() if boards.load(name).image]
        raise InputError(
            f"`flocdose image` builds for {', '.join(able)}. For the {kind.title}, use "
            "`flocdose install`, or the recipe in docs/engineer/install.md."
        )
    if output.suffix.lower() != ".uf2":
        raise InputError(f"{output} must end in .uf2, or the board will ignore it.")
    with replacing(output) as scratch, progress("Building") as advance:
        scratch.write_bytes(image.make(kind.image, micropython, advance))
    print(
        f"{output} holds firmware {VERSION} for the {kind.title}. Hold BOOTSEL while you plug the "
        "board in, or run `flocdose install --bootloader`, and copy the file to the drive that "
        "appears. The board keeps all that it stores."
    )

from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect, simulated, update


def command(
    site: Annotated[Path, typer.Argument(metavar="[SITE.toml]")] = Path("site.toml"),
    port: Port = None,
    model: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="MODEL.json",
            help="Flash this in the same swap, for a change that needs both. May be repeated.",
        ),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Only check the file.")] = False,
    show: Annotated[
        bool, typer.Option("--show", help="Only print the board's settings, as a site file.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Send a site's settings to a board, which keeps dosing meanwhile, and read them back."""
    from flocdose.link.updating import read_settings, require_settings
    from flocdose.site import files

    if show:
        with connect(port) as client:
            print(files.to_toml(require_settings(client)), end="")
        return

    settings, table = files.load(site), None
    if model:
        from flocdose.compiler import load_table
        from flocdose.compiler.pack import open_table

        table = load_table(model).data
        files.check_fit(settings, open_table(table))
    if check:
        print(f"{site} is valid.")
        return
    with connect(port) as client:
        present = read_settings(client)
        for change in files.differences(present, settings) if present else ():
            print(change)
        update(client, yes, settings, table)
        print(f"The {simulated(client)}board has the settings of {site}, read back and verified.")
        if client.status()["mode"] == "off":
            print("Its mode is Off. Start with `flocdose mode shadow` or `flocdose mode auto`.")

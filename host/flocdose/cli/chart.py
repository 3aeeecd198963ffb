"""flocdose chart"""

from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, connect
from flocdose.cli.reading import named_columns
from flocdose.cli.terminal import number
from flocdose.errors import InputError
from flocdose.saving import refuse_overwrite, save


def command(
    model: Annotated[
        Path | None, typer.Argument(metavar="[MODEL.json]", help="The model to chart.")
    ] = None,
    *,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="CHART.html", help="The page to write.")
    ],
    site: Annotated[
        Path | None,
        typer.Option(metavar="SITE.toml", help="Keep to its dose limits, and add feed rates."),
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Hold an input at one value, for a shorter chart."),
    ] = None,
    port: Port = None,
) -> None:
    """Write a dose chart to print, for dosing by hand while the board is down.

    With no model it charts the dose_chart of --site. With neither, it charts what the board has
    learned from its jar tests.
    """
    from flocdose.jobs import jars
    from flocdose.link.updating import require_settings
    from flocdose.model.files import load
    from flocdose.report import chart
    from flocdose.site import files

    refuse_overwrite([output], [model, site])
    held = {name: number(f"--at {name}", text) for name, text in named_columns(at, "--at").items()}
    if model:
        page = chart.chart_report(load(model), held, files.load(site) if site else None)
    elif held:
        raise InputError("--at holds an input of a model. Give that model, or leave out --at.")
    elif site:
        page = chart.site_chart_report(files.load(site))
    else:
        with connect(port) as client:
            page = chart.learned_chart_report(jars.curve(client), require_settings(client))
    save(output, page)
    print(f"Wrote {output}. Open it in a browser and print it.")

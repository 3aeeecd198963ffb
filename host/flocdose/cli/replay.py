"""flocdose replay"""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flocdose.cli.board import connect, simulated
from flocdose.cli.reading import Inputs, Jar, Time, named_columns, reads_records, show_notes
from flocdose.cli.terminal import progress
from flocdose.cli.water import JarCurves, WithPlant
from flocdose.records.options import ReadOptions
from flocdose.saving import refuse_overwrite, save
from flocdose.wording import duration

if TYPE_CHECKING:
    from flocdose.bench.on_board import BoardRun

Also = Annotated[
    list[Path] | None,
    typer.Option("--with", metavar="MODEL.json", help="The site's other models, such as a pump's."),
]


@reads_records
def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[MODEL.json] TRACE...",
            help="A model or a TABLE.bin, then readings over time, such as a monitor log. A site "
            "that learns its dose needs no model.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT.csv", help="The file to write.")
    ],
    inputs: Inputs = None,
    time: Time = None,
    site: Annotated[
        Path | None, typer.Option(metavar="SITE.toml", help="Default: the built-in bench site.")
    ] = None,
    also: Also = None,
    jar: Jar = None,
    report: Annotated[
        Path | None, typer.Option(metavar="REPORT.html", help="Write a report with plots too.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="OTHER.json", help="A second model, to show beside it.")
    ] = None,
    recorded: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The dose that was really fed, to compare usage with."),
    ] = None,
    fixed: Annotated[
        float | None,
        typer.Option(
            metavar="MG_L",
            min=0.001,
            help="A fixed dose to compare usage with. Default: the site's fallback dose.",
        ),
    ] = None,
    price: Annotated[
        float | None,
        typer.Option(metavar="PER_KG", min=0, help="The price of a kg of coagulant as delivered."),
    ] = None,
    plant: WithPlant = False,
    jar_curves: JarCurves = None,
    port: Annotated[
        str | None,
        typer.Option(
            "--port",
            "-p",
            metavar="PORT",
            help="Also run it on this board, in Off or Shadow, with its own settings and its pumps "
            "held off. Exits with 1 if the board's result differs.",
        ),
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Run a recorded trace through the firmware, and write its dose, duty and alarms by row."""
    from flocdose.bench.replay_job import ReplayJob, needs_model, run_replay
    from flocdose.compiler.files import split_name
    from flocdose.records import write_csv
    from flocdose.site import files

    settings = files.load(site) if site else None
    has_model = len(paths) > 1 and (needs_model(settings) or paths[0].suffix in (".json", ".bin"))
    model, traces = (paths[0], paths[1:]) if has_model else (None, paths)
    models = [split_name(path)[1] for path in (model, against, *(also or ())) if path]
    refuse_overwrite([output, report], [*models, *traces, site, jar_curves])
    job = ReplayJob(
        model,
        traces,
        settings,
        inputs=named_columns(inputs),
        time=time or (),
        also=also or (),
        against=against,
        jar=jar,
        recorded=recorded,
        fixed_mg_l=fixed,
        plant=plant,
        jar_curves=jar_curves,
        for_report=bool(report),
        options=options,
    )
    with connect(port) if port else nullcontext() as client:
        result = run_replay(job, client, progress)
    write_csv(result.frame(), output)

    show_notes(result.notes())
    where = "the board's site" if client else site or "the bench site"
    for summary in result.summaries:
        name, length = summary.name, duration(summary.total_s)
        print(f"\nSimulated result of {name} on {where}, over {length}:")
        show_notes([*(f"  {line}" for line in summary.lines(price)), *summary.warnings()])
    if result.worth:
        print(f"\nIs it worth it? With a jar test a day, on {result.worth.design.description}:")
        show_notes(f"  {line}" for line in result.worth.lines())
    if report:
        from flocdose.report.replay import replay_report

        save(report, replay_report(result, ", ".join(path.name for path in traces), price))
    print(f"Wrote {output}" + (f" and {report}." if report else "."))
    if result.board and client:
        _judge(result.board, f"The {simulated(client)}board")


def _judge(board: "BoardRun", subject: str) -> None:
    rows, worst = board.differing, f"duty differs by at most {board.duty_error.max():.4%}"
    if not len(rows):
        print(f"{subject} agrees with the host on every row: the same alarms, and {worst}.")
        return
    first = board.host.trace.rows["time"][rows[0]]
    print(
        f"{subject} DIFFERS from the host on {len(rows):,} of {len(board.duty):,} rows, first at "
        f"{first}: {worst}. See the board_ columns. `flocdose install` gives it this firmware."
    )
    raise typer.Exit(1)

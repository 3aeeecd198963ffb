"""flocdose replay"""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flocdose.cli.board import connect, simulated
from flocdose.cli.reading import Inputs, Jar, Time, named_columns, reads_records, show_notes
from flocdose.cli.terminal import progress
from flocdose.errors import InputError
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
    model: Annotated[Path, typer.Argument(metavar="MODEL.json", help="A model, or a TABLE.bin.")],
    traces: Annotated[
        list[Path],
        typer.Argument(metavar="TRACE...", help="Readings over time, such as a monitor log."),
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
    from flocdose.bench import on_board
    from flocdose.bench.replay import replay
    from flocdose.bench.summary import Summary
    from flocdose.bench.trace import JAR, RECORDED, Candidate, bench_for, read_trace
    from flocdose.compiler.files import split_name
    from flocdose.records import write_csv
    from flocdose.site import files

    if port and jar:
        raise InputError("A board takes no jar tests during a replay. Leave out --jar or --port.")
    if recorded and fixed:
        raise InputError("Usage is compared with one dose. Give --recorded or --fixed, not both.")
    models = [path for path in (model, against) if path]
    read = [split_name(path)[1] for path in (*models, *(also or ()))]
    refuse_overwrite([output, report], [*read, *traces, site])
    candidates = [Candidate.load([path, *(also or ())]) for path in models]
    settings = files.load(site) if site else None

    with ExitStack() as stack:
        client = stack.enter_context(connect(port)) if port else None
        if client:
            settings = on_board.board_settings(client, candidates[0], settings)
        trace = read_trace(
            traces,
            candidates,
            settings,
            given=named_columns(inputs),
            time=time or (),
            doses={JAR: jar, RECORDED: recorded},
            options=options,
        )
        show_notes(trace.notes)
        where = "the board's site" if client else site or "the bench site"
        settings = settings or bench_for(trace, candidates)
        runs = []
        for candidate in candidates:
            with progress("Replaying") as advance:
                runs.append(replay(trace, candidate, settings, advance))
        board = None
        if client:
            with progress("On the board") as advance:
                board = on_board.replay_on_board(client, runs[0], advance)

    extra = board.columns() if board else {}
    if against:
        other = runs[1].frame()[: len(trace)]
        extra |= {
            f"other_{name}": other[name].to_numpy() for name in ("dose_mg_l", "duty", "alarms")
        }
    write_csv(runs[0].frame(extra), output)
    summaries = [Summary(run) for run in runs]
    show_notes(summaries[0].notes())
    for summary in summaries:
        name, length = summary.run.candidate.name, duration(summary.total_s)
        print()
        print(f"Simulated result of {name} on {where}, over {length}:")
        show_notes([*(f"  {line}" for line in summary.lines(fixed, price)), *summary.warnings()])
    if report:
        from flocdose.report.replay import replay_report

        title = ", ".join(path.name for path in traces)
        save(report, replay_report(summaries, title, fixed, price))
    print(f"Wrote {output}" + (f" and {report}." if report else "."))
    if board and client:
        _judge(board, f"The {simulated(client)}board")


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

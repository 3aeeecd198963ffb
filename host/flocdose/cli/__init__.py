"""The command line. Each command is the function `command` in the module of its name.

Command modules import the numerical libraries inside that function, so help starts quickly.
"""

import io
import sys
from contextvars import copy_context
from difflib import get_close_matches
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from flocboard import VERSION
from flocdose.cli.terminal import said
from flocdose.errors import InputError, LinkError

JOBS = {
    "Try it": {
        "demo": "Try the whole path on simulated data.",
        "console": "Run the plant from a browser.",
        "sim": "Run a simulated board.",
        "water": "Change the simulator's water.",
    },
    "Run the plant": {
        "status": "Show a board's mode, readings, doses and alarms.",
        "monitor": "Watch a board live, and log it.",
        "ack": "Acknowledge alarms.",
        "jar": "Give the board a jar test's result.",
        "set": "Enter a lab value or a flow, or change a setting.",
        "mode": "Set Off, Auto, Hand or Shadow.",
        "refill": "Record a delivery of chemical.",
        "report": "Write a month's report, to print or as CSV.",
        "log": "Download history, events or jar tests as CSV.",
    },
    "Make a model": {
        "train": "Learn the dose from a plant's records.",
        "compare": "Rank every training method on the same rows.",
        "screen": "Find which probes are worth buying.",
        "predict": "Write a model's prediction for each row of a file.",
        "chart": "Write a dose chart for dosing by hand.",
        "grade": "Grade water by a standard's class limits.",
        "import": "Read a model from a MATLAB .fis file.",
        "export": "Write a model as a MATLAB .fis file.",
        "compile": "Compile models to the board's table, with its proof.",
    },
    "Test on a bench": {
        "replay": "Run a recorded trace through the firmware.",
        "scenario": "Inject faults, and check what must hold.",
    },
    "Commission a board": {
        "init": "Write a site file to fill in.",
        "wiring": "Write a wiring sheet to print.",
        "install": "Put the firmware on a board.",
        "image": "Build a UF2 with the firmware frozen in.",
        "selftest": "Check a board and what is wired to it.",
        "configure": "Send a site file to a board.",
        "probes": "Show what answers on the Modbus probe bus.",
        "prove": "Prove an analog input with a known current.",
        "calibrate": "Calibrate a probe or a pump, step by step.",
        "shadow": "Judge whether the model is ready for Auto.",
    },
    "Change or replace a board": {
        "flash": "Put models on a board.",
        "rollback": "Go back to the board's previous model.",
        "backup": "Save all that a board stores to one file.",
        "restore": "Put a backup on a board.",
    },
}
COMMANDS = [name for commands in JOBS.values() for name in commands]


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in COMMANDS:
            near = get_close_matches(args[0], COMMANDS, n=1)
            ctx.fail(f"No such command {args[0]!r}." + "".join(f" Did you mean {n}?" for n in near))
        return super().resolve_command(ctx, args)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"flocdose {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learn a plant's coagulant dose from its records and run it on a dosing controller.

    Start with `flocdose console --demo` or `flocdose demo`, which need no hardware or files.
    """


def main(args: list[str] | None = None) -> None:
    args = sys.argv[1:] if args is None else args
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may lack a heading's letters
    app = typer.Typer(
        cls=_ByJob,
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    if args and args[0] in COMMANDS:
        app.command(args[0])(import_module(f"flocdose.cli.{args[0]}").command)
    copy_context().run(_run, app, args)  # so that no command inherits another's language


def _run(app: typer.Typer, args: list[str]) -> None:
    try:
        app(args, prog_name="flocdose")
    except InputError as error:
        _fail(said(error), 2)
    except LinkError as error:
        _fail(said(error), 3)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 2)


def _fail(message: str, status: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    raise SystemExit(status)

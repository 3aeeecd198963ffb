"""The command line. Each command is the function `command` in the module of its name.

Command modules import the numerical libraries inside that function, so help starts quickly.
"""

import sys
from importlib import import_module
from typing import Annotated

import typer

from flocboard import VERSION
from flocdose.errors import InputError, LinkError

COMMANDS = (
    *("demo", "train", "predict", "compare", "screen", "grade", "chart"),
    *("compile", "import", "export", "replay", "scenario", "sim", "water"),
    *("init", "install", "configure", "flash", "rollback", "status", "monitor"),
    *("mode", "set", "ack", "jar", "calibrate", "log", "backup", "restore"),
)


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

    Start with `flocdose demo`, which needs no hardware or files.
    """


def main(args: list[str] | None = None) -> None:
    args = sys.argv[1:] if args is None else args
    app = typer.Typer(
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in args[:1] if args and args[0] in COMMANDS else COMMANDS:
        app.command(name)(import_module(f"flocdose.cli.{name}").command)
    try:
        app(args, prog_name="flocdose")
    except InputError as error:
        _fail(str(error), 2)
    except LinkError as error:
        _fail(str(error), 3)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 2)


def _fail(message: str, status: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    raise SystemExit(status)

import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from flocdose.cli.reading import Data, named_column, named_columns, reads_records
from flocdose.errors import InputError
from flocdose.records import ReadOptions


def test_a_command_receives_the_shared_options_as_one_value():
    received, app = [], typer.Typer()

    @app.command()
    @reads_records
    def command(data: Data, *, options: ReadOptions):
        received.append(options)

    given = "a.csv --date-order DMY --decimal comma --unit Flow=L/s --sheet Jan --time-zone UTC"
    assert CliRunner().invoke(app, given).exit_code == 0
    assert received == [ReadOptions("dmy", "comma", {"flow": "L/s"}, ("Jan",), "UTC")]


def test_names_and_columns():
    assert named_columns(["pH", "Color = CLR", "x=a=b"]) == {
        "ph": "pH",
        "colour": "CLR",
        "x": "a=b",
    }
    assert named_column("Alum", "dose") == ("dose", "Alum")
    for wrong in (["ph="], ["=x"], ["ph", "PH=b"]):
        with pytest.raises(InputError):
            named_columns(wrong)


def test_the_options_load_without_the_numerical_libraries():
    check = "import sys, flocdose.cli.reading; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0

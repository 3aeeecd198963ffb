"""The table that a command's file arguments stand for."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from flocboard.model import table, unpack
from flocboard.quantities import DOSE
from flocdose.compiler.build import Compiled, compile_models
from flocdose.compiler.pack import open_table
from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.model import files
from flocdose.model.sugeno import Model


def split_name(argument: Path | str) -> tuple[str, Path]:
    """NAME=MODEL.json as a name and a path. The name is empty for a plain path."""
    name, equals, rest = str(argument).partition("=")
    if equals and name.isidentifier() and not Path(argument).exists():
        return name, Path(rest).expanduser()
    return "", Path(argument)


def load_table(paths: Sequence[Path | str], *, allow_falling: bool = False) -> Compiled:
    """Compile [NAME=]MODEL.json..., or check one TABLE.bin."""
    models = []
    for name, path in map(split_name, paths):
        with path.open("rb") as file:
            data = file.read(table.CAPACITY + 1)
        if data.startswith(unpack.MAGIC) or (path.suffix == ".bin" and not data.startswith(b"{")):
            if len(paths) > 1 or name:
                raise InputError(
                    Message(
                        "{0} is a compiled table, which cannot be joined or renamed. Give it "
                        "alone, or give the MODEL.json files.",
                        path,
                    )
                )
            try:
                return Compiled(data, open_table(data).id)
            except table.TableError as error:
                raise InputError(
                    Message("{0}: {1}. Compile it again from its models.", path, error)
                ) from None
        models.append(_adjusted(files.load(path), name, allow_falling))
    try:
        return compile_models(models)
    except InputError as error:
        raise InputError(Message("{0}: {1}", ", ".join(map(str, paths)), error)) from None


def _adjusted(model: Model, name: str, allow_falling: bool) -> Model:
    rises_with = model.output.rises_with
    if allow_falling:
        rises_with = ()
    elif name == DOSE != model.output.name and "turbidity" in model.input_names:
        rises_with = tuple(dict.fromkeys((*rises_with, "turbidity")))
    output = replace(model.output, name=name or model.output.name, rises_with=rises_with)
    return replace(model, output=output)

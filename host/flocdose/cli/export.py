"""flocdose export"""

from pathlib import Path
from typing import Annotated

import typer

from flocdose.saving import refuse_overwrite, save


def command(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL.json")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE.fis", help="The .fis file.")],
) -> None:
    """Write a model as a MATLAB .fis file."""
    from flocdose.model import files, fis_export

    refuse_overwrite([out], [model_file])
    model = files.load(model_file)
    save(out, fis_export.dumps(model))
    print(f"Wrote {out}. In MATLAB, evalfis alone does not give this model's results:")
    for note in fis_export.caveats(model):
        print(f"  - {note}")
    print(f"For readings x, with the columns {', '.join(model.input_names)}:")
    for statement in fis_export.matlab_code(model):
        print(f"  {statement}")
    print("The file's opening comments say the same.")

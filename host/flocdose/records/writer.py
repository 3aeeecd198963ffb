"""Write CSV that a spreadsheet can open safely."""

from pathlib import Path

import pandas as pd

from flocdose.saving import replacing


def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    safe = frame.map(lambda cell: inert(cell) if isinstance(cell, str) else cell)
    with replacing(path) as scratch:
        safe.rename(columns=inert).to_csv(scratch, index=False)

"""Users' files in, clean columns in known units out.

The names that need pandas load on first use, so that commands can name ReadOptions cheaply.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from flocdose.records.options import ReadOptions

if TYPE_CHECKING:
    from flocdose.records.reader import read
    from flocdose.records.rows import Records
    from flocdose.records.writer import write_csv

__all__ = ["ReadOptions", "Records", "read", "write_csv"]

_MODULES = {"read": "reader", "Records": "rows", "write_csv": "writer"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

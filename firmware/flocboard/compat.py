"""MicroPython's compiler built-ins, with stand-ins so that the same source runs under CPython.

Write `const(...)`, `@micropython.viper` and `ptr32(...)` exactly so: MicroPython's compiler knows
them by their spelling, not by what is imported. Under CPython a pointer is the buffer itself, so
give `ptr8` a bytearray, `ptr16` an array('H') and `ptr32` an array('i'). `view` makes those from
one buffer.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias, TypeVar

    _Function = TypeVar("_Function")

    ptr8: TypeAlias = Any
    ptr16: TypeAlias = Any
    ptr32: TypeAlias = Any

ON_MICROPYTHON = sys.implementation.name == "micropython"

if not TYPE_CHECKING:
    ptr8 = ptr16 = ptr32 = lambda buffer: buffer

if ON_MICROPYTHON and not TYPE_CHECKING:
    import micropython
    from micropython import const
else:

    def const(value: int) -> int:
        return value

    class micropython:
        @staticmethod
        def viper(function: "_Function") -> "_Function":
            return function

        native = viper


def view(buffer: "Any", code: str) -> "Any":
    """The buffer's own bytes, to pass as a ptr16 (code "H") or a ptr32 (code "i")."""
    return buffer if ON_MICROPYTHON else memoryview(buffer).cast("B").cast(code)  # type: ignore[call-overload]

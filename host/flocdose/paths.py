"""Where the board descriptions and the firmware source are, installed or in a checkout."""

from pathlib import Path

import flocboard

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "boards").is_dir() else _PACKAGE.parents[1]

BOARDS = _ROOT / "boards"
FIRMWARE_MAIN = _ROOT / "firmware" / "main.py"
FIRMWARE_PACKAGE = Path(flocboard.__file__).parent

"""Type-check the firmware against MicroPython's own modules, for each port that it runs on.

The ports' stubs have the same module names, so pip puts each set in its own cache folder.
"""

import os
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

PORTS = ("rp2", "esp32")
STUBS_RELEASE = "1.29.0"
_FIRMWARE = Path(__file__).parents[1] / "firmware"


def check(port: str) -> int:
    stubs = user_cache_path("flocdose") / f"stubs-{port}-{STUBS_RELEASE}"
    if not stubs.is_dir():
        package = f"micropython-{port}-stubs=={STUBS_RELEASE}.*"
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target"]
        subprocess.run([*pip, stubs, package], check=True)
    options = ["--config-file=", "--no-site-packages", "--disallow-untyped-defs"]
    options += [f"--custom-typeshed-dir={stubs}", f"--cache-dir={stubs / 'cache'}"]
    done = subprocess.run(
        [sys.executable, "-m", "mypy", *options, f"--platform={port}", "."],
        cwd=_FIRMWARE,
        env=os.environ | {"MYPYPATH": str(stubs)},
        capture_output=True,
        text=True,
    )
    if done.returncode > 1 or "source files" not in done.stdout:
        sys.exit(done.stdout + done.stderr)
    # The stubs have errors of their own.
    errors = [line for line in done.stdout.splitlines() if line.startswith(("flocboard", "main"))]
    print(*errors, f"{port}: {len(errors)} errors in the firmware", sep="\n")
    return len(errors)


if __name__ == "__main__":
    sys.exit(sum(map(check, PORTS)) > 0)

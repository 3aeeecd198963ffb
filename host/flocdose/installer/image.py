"""Build MicroPython with the firmware frozen in, as a UF2 for an RP2040 or an RP2350.

The build works on its own copy of the sources, in the user's cache. A checkout is left as it was,
and a second build takes seconds.
"""

import os
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from flocdose.errors import InputError
from flocdose.installer import build, debian, toolchain
from flocdose.installer.toolchain import run
from flocdose.paths import BOARDS, FIRMWARE_MAIN, FIRMWARE_PACKAGE
from flocdose.progress import Progress, silent

CACHE = user_cache_path("flocdose") / "images"
_FLASH_BASE = "0x10000000"
_BUILT_FROM = ("drivers", "extmod", "mpy-cross", "ports/rp2", "py", "shared", "tools")
_SUBMODULES = ("mbedtls", "micropython-lib", "pico-sdk", "tinyusb")


@dataclass(frozen=True)
class Target:
    family: str  # of the chip, as a UF2 names it
    code_kib: int  # of flash. The board's files start here, in stock MicroPython too
    radio_submodules: tuple[str, ...] = ()  # which Debian's sources lack


TARGETS = {
    "RPI_PICO": Target("0xe48bff56", 640),
    "RPI_PICO_W": Target("0xe48bff56", 1200, ("btstack", "cyw43-driver", "lwip")),
    "RPI_PICO2": Target("0xe48bff59", 1024),
}


def make(
    target: str, checkout: Path | None = None, progress: Progress = silent, frozen: bool = True
) -> bytes:
    """The UF2, from that checkout or else Debian's sources. Not `frozen`, it is stock."""
    if checkout:
        _check_checkout(checkout, target)
    elif TARGETS[target].radio_submodules:
        raise InputError(
            "Debian's sources lack this board's radio driver. Name a MicroPython checkout with "
            f"--micropython, after `make -C ports/rp2 BOARD={target} submodules` there."
        )
    toolchain.require(debian_sources=not checkout)
    home = CACHE / (_fingerprint(checkout) if checkout else debian.SUITE)
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        progress(0.0)
        top = _sources(home, checkout)
        progress(0.2)
        stock = top / "ports/rp2/boards/manifest.py"
        built = _compile(top, target, _staged_manifest(home) if frozen else stock, progress)
        return _as_uf2(top, built, TARGETS[target])


def _check_checkout(checkout: Path, target: str) -> None:
    if not all((checkout / folder).is_dir() for folder in _BUILT_FROM):
        raise InputError(f"{checkout} is not the top folder of MicroPython's sources.")
    needed = _SUBMODULES + TARGETS[target].radio_submodules
    if empty := [name for name in needed if not any(checkout.glob(f"lib/{name}/*"))]:
        raise InputError(
            f"{checkout} lacks the submodules {', '.join(empty)}. In that folder, run "
            f"`make -C ports/rp2 BOARD={target} submodules`."
        )
    config = (checkout / "py/mpconfig.h").read_text(encoding="utf-8")
    version = tuple(map(int, re.findall(r"#define MICROPY_VERSION_M\w+ +\(?(\d+)", config)))
    if version < build.LEAST_RELEASE:
        raise InputError(
            f"{checkout} is MicroPython {build.release_name(version)}, and the firmware needs "
            f"{build.release_name(build.LEAST_RELEASE)} at least."
        )


def _fingerprint(checkout: Path) -> str:
    """It changes when the checkout moves to another release, or is edited."""
    files = (path for folder in _BUILT_FROM for path in sorted((checkout / folder).rglob("*")))
    stamps = [(path.resolve(), path.stat().st_mtime_ns) for path in files if path.is_file()]
    return sha256(repr(stamps).encode()).hexdigest()[:12]


def _sources(home: Path, checkout: Path | None) -> Path:
    top = home / "micropython"
    if not top.is_dir():
        with tempfile.TemporaryDirectory(dir=home) as work:
            fresh = (
                _copy(checkout, Path(work)) if checkout else debian.fetch_micropython(Path(work))
            )
            _align_machine_code(fresh / "tools/mpy-tool.py")
            fresh.rename(top)
    return top


def _copy(checkout: Path, work: Path) -> Path:
    top = work / "micropython"
    for folder in checkout.iterdir():
        if folder.is_dir() and not folder.name.startswith((".", "build", "lib")):
            built_there = shutil.ignore_patterns("build", "build-*")
            shutil.copytree(folder, top / folder.name, symlinks=True, ignore=built_there)
    (top / "lib").symlink_to(checkout.resolve() / "lib")  # gigabytes, and only read
    return top


def _align_machine_code(mpy_tool: Path) -> None:
    """MicroPython aligns frozen Thumb code to 2 bytes, but viper's constants are loaded by 4."""
    text = mpy_tool.read_text(encoding="utf-8")
    mpy_tool.write_text(text.replace("aligned (2)", "aligned (4)"), encoding="utf-8")


def _staged_manifest(home: Path) -> Path:
    """The manifest with the firmware beside it, as in a checkout but not in an installed wheel."""
    stage = home / "flocdose"
    shutil.rmtree(stage, ignore_errors=True)
    places = {path: path.relative_to(FIRMWARE_PACKAGE.parent) for path in build.sources()}
    copies = {path: stage / "firmware" / place for path, place in places.items()}
    copies[FIRMWARE_MAIN] = stage / "firmware/main.py"
    manifest = copies[BOARDS / "manifest.py"] = stage / "boards/manifest.py"
    for path, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return manifest


def _compile(top: Path, target: str, manifest: Path, progress: Progress) -> Path:
    jobs, folder = f"-j{os.cpu_count()}", top / f"build-{target}"
    python = Path(sys.executable).resolve()  # under another of its names, all would be built again
    run("make", jobs, "-C", "mpy-cross", "COPT=-O0", cwd=top)
    progress(0.3)
    run(
        *("cmake", "-S", "ports/rp2", "-B", folder, f"-DMICROPY_BOARD={target}"),
        *(f"-DMICROPY_FROZEN_MANIFEST={manifest}", f"-DPython3_EXECUTABLE={python}"),
        *("-DPICO_NO_PICOTOOL=1", "-DPICO_BUILD_DOCS=0"),
        cwd=top,
    )
    progress(0.4)
    (folder / "frozen_content.c").unlink(missing_ok=True)  # it is not made again for a new manifest
    run("cmake", "--build", folder, jobs, cwd=top)
    return folder / "firmware.bin"


def _as_uf2(top: Path, built: Path, target: Target) -> bytes:
    if (kib := built.stat().st_size / 1024) > target.code_kib:
        raise InputError(
            f"The image takes {kib:.0f} KiB, and beyond {target.code_kib} it would overwrite what "
            "the board stores. Build it from another release of MicroPython."
        )
    uf2 = built.with_suffix(".uf2")
    run(
        *(sys.executable, "tools/uf2conv.py", "--convert", "--base", _FLASH_BASE),
        *("--family", target.family, "--output", uf2, built),
        cwd=top,
    )
    return uf2.read_bytes()

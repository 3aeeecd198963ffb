"""Build MicroPython for the Pico from Debian's sources, cache the UF2 and print its path.

No package ships a UF2, so this is for machines that cannot fetch the official one. It needs
Debian 12 or later with the packages in TOOLCHAIN, and leaves the machine's apt settings alone.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

SUITE = "trixie"
CACHED_UF2 = user_cache_path("flocdose") / f"RPI_PICO-{SUITE}.uf2"
TOOLCHAIN = (
    *("build-essential", "cmake", "dpkg-dev", "gcc-arm-none-eabi"),
    *("libnewlib-arm-none-eabi", "libstdc++-arm-none-eabi-newlib"),
)
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
_FLASH_BASE, _RP2040_FAMILY = "0x10000000", "0xe48bff56"


def find_image() -> Path | None:
    """The UF2 that FLOCDOSE_UF2 names, else the cached one if it has been built."""
    if named := os.environ.get("FLOCDOSE_UF2"):
        return Path(named)
    return CACHED_UF2 if CACHED_UF2.is_file() else None


def require_image() -> Path:
    return find_image() or sys.exit("Set FLOCDOSE_UF2 to a MicroPython UF2 for the Pico.")


def _run(*command: str | Path, cwd: Path) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout[-3000:]}{done.stderr}")
    return done.stdout


def _fetch_sources(work: Path) -> Path:
    """Unpack MicroPython with the libraries that upstream keeps as submodules."""
    mirrors = _run(
        *("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"),
        cwd=work,
    ).split()
    if not mirrors:
        sys.exit("apt knows no Debian mirror. Run `apt-get update` first.")
    sources = work / "sources.list"
    entry = f"[signed-by={_KEYRING}] {mirrors[0]} {SUITE} main"
    sources.write_text(f"deb {entry}\ndeb-src {entry}\n", encoding="utf-8")
    for folder in ("lists/partial", "cache/archives/partial"):
        (work / folder).mkdir(parents=True)
    apt = (
        *("apt-get", "-qq", "-o", f"Dir::Etc::SourceList={sources}"),
        *("-o", "Dir::Etc::SourceParts=-", "-o", f"Dir::State::Lists={work / 'lists'}"),
        *("-o", f"Dir::Cache={work / 'cache'}"),
    )
    _run(*apt, "update", "--error-on=any", cwd=work)
    _run(*apt, "source", "micropython", "pico-sdk", "mbedtls", cwd=work)
    _run(*apt, "download", "tinyusb-source", cwd=work)
    _run("dpkg-deb", "--extract", next(work.glob("tinyusb-source_*.deb")), "tinyusb", cwd=work)

    top = next(work.glob("micropython-*"))
    for name, unpacked in (
        ("pico-sdk", next(work.glob("pico-sdk-*"))),
        ("mbedtls", next(work.glob("mbedtls-*"))),
        ("tinyusb", work / "tinyusb/usr/src/tinyusb"),
    ):
        shutil.rmtree(top / "lib" / name)
        unpacked.rename(top / "lib" / name)

    # Debian strips micropython-lib, so nothing can be frozen in from it.
    (top / "lib/micropython-lib/README.md").touch()
    manifest = top / "ports/rp2/boards/manifest.py"
    lines = manifest.read_text(encoding="utf-8").splitlines(keepends=True)
    manifest.write_text("".join(x for x in lines if not x.startswith("require")), encoding="utf-8")
    return top


def _compile(top: Path) -> Path:
    jobs = f"-j{os.cpu_count()}"
    _run("make", jobs, "-C", "mpy-cross", "COPT=-O0", cwd=top)
    _run(
        *("cmake", "-S", "ports/rp2", "-B", "build", "-DMICROPY_BOARD=RPI_PICO"),
        *("-DPICO_NO_PICOTOOL=1", "-DPICO_BUILD_DOCS=0"),
        cwd=top,
    )
    _run("cmake", "--build", "build", jobs, cwd=top)
    _run(
        *(sys.executable, "tools/uf2conv.py", "--convert", "--base", _FLASH_BASE),
        *("--family", _RP2040_FAMILY, "--output", "pico.uf2", "build/firmware.bin"),
        cwd=top,
    )
    return top / "pico.uf2"


def main() -> None:
    if not CACHED_UF2.is_file():
        if not all(map(shutil.which, ("apt-get", "arm-none-eabi-gcc", "cmake", "dpkg-source"))):
            sys.exit(f"This needs Debian and: apt-get install {' '.join(TOOLCHAIN)}")
        CACHED_UF2.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHED_UF2.parent) as work:
            _compile(_fetch_sources(Path(work))).replace(CACHED_UF2)
    print(CACHED_UF2)


if __name__ == "__main__":
    main()

"""MicroPython's sources from Debian, for a computer that has no checkout of its own.

This needs Debian 12 or later, and leaves the computer's apt settings alone.
"""

import shutil
from pathlib import Path

from flocdose.errors import InputError
from flocdose.installer.toolchain import run

SUITE = "trixie"
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def fetch_micropython(work: Path) -> Path:
    """Unpack it in that folder, with the libraries that upstream keeps as submodules."""
    mirrors = run(
        *("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"),
        cwd=work,
    ).split()
    if not mirrors:
        raise InputError("apt knows no Debian mirror. Run `apt-get update` first.")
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
    run(*apt, "update", "--error-on=any", cwd=work)
    run(*apt, "source", "micropython", "pico-sdk", "mbedtls", cwd=work)
    run(*apt, "download", "tinyusb-source", cwd=work)
    run("dpkg-deb", "--extract", next(work.glob("tinyusb-source_*.deb")), "tinyusb", cwd=work)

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

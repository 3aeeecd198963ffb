"""Fixtures that run real MicroPython: its unix port, and its rp2 port on an emulated RP2040."""

import shutil

import pytest

from flocdose.installer import toolchain
from tools import chip_images, unix_port


@pytest.fixture(scope="session")
def micropython():
    """micropython(source_or_path, *args, heap_kb=2048, cwd=None) returns what was printed."""
    if not shutil.which("micropython"):
        pytest.skip("MicroPython's unix port is not on PATH")
    return unix_port.run


@pytest.fixture(scope="session")
def blank_flash(micropython):
    """The flash of a Pico that holds MicroPython and no files."""
    from tools.chip import blank_flash

    return blank_flash(_built(chip_images.stock))


@pytest.fixture(scope="session")
def image_flash(blank_flash):
    """The same Pico, once it has been given the image with the firmware frozen in."""
    from tools.chip import with_image

    return with_image(blank_flash, _built(chip_images.frozen))


@pytest.fixture
def frozen_chip(image_flash):
    """A tools.chip.Chip at the REPL, where the firmware's modules can be imported."""
    from tools.chip import Chip, with_files

    no_start = b"from flocboard.chip import boot\nboot.start = lambda: None"
    return Chip(with_files(image_flash, {"boot.py": no_start}))


def _built(uf2):
    try:
        return uf2()
    except toolchain.Missing as error:
        pytest.skip(str(error))


@pytest.fixture
def chip(blank_flash):
    """A tools.chip.Chip at the REPL."""
    from tools.chip import Chip

    with Chip(blank_flash) as chip:
        yield chip

"""What the installer compiles, and the boards that it will put it on."""

import re
from importlib.metadata import version

import pytest
from packaging.version import Version

from flocboard import features
from flocdose.errors import InputError
from flocdose.installer import build
from flocdose.installer.shrinking import shrunk
from flocdose.site import boards, heap
from tools import chip_plant

ARMV6M = 4 << 10 | 3 << 8 | 6


def test_a_micropython_that_cuts_rs485_replies_short_is_refused():
    for release in ((1, 23, 0, ""), (1, 24, 0, "")):
        with pytest.raises(InputError, match=r"1\.24\.1 at least"):
            build.architecture_for(ARMV6M, release)
    assert build.architecture_for(ARMV6M, (1, 24, 1, "")) == "armv6m"


def test_the_compiler_is_one_whose_risc_v_code_is_right():
    assert Version(version("mpy-cross")) >= Version("1.26.1")


def test_private_names_are_shortened_and_those_that_could_meet_stay_apart():
    base = "class Base:\n def __init__(self): self._one = 1\n def one(self): return self._one\n"
    child = "class Child(Base):\n def two(self): self._two = 2; return self._two\n"
    other = "TYPE_CHECKING = False\nif TYPE_CHECKING: import none\n_three, _kept = 3, 4\n"
    other += "found = f'{_three}', globals()['_kept']\n"
    texts, space = shrunk(dict(enumerate((base, child, other)))).values(), {}
    for text in texts:
        exec(text, space)
    both = space["Child"]()
    assert (both.two(), both.one(), space["found"]) == (2, 1, ("3", 4))
    assert not re.search("_one|_two|_three|TYPE", "".join(texts))


@pytest.mark.parametrize("name", ["pico-2", "pico-2-w", "esp32-psram", "esp32-s3-psram", "norvi-x"])
def test_a_large_board_takes_any_site_on_stock_micropython(name):
    site = chip_plant.complete()
    site["inputs"] |= {f"extra_{n}": {"kind": "lab"} for n in range(12 - len(site["inputs"]))}
    assert "Stock MicroPython" in heap.check(site, bytes(32768), boards.load(name), in_image=False)


def test_a_pico_takes_a_small_site_from_files_and_a_large_one_only_from_an_image():
    pico, table = boards.load("pico"), chip_plant.small_table()
    assert "Stock MicroPython" in heap.check(chip_plant.three_probes(), table, pico, in_image=False)
    for in_image in (None, True):
        said = heap.check(chip_plant.complete(), table, pico, in_image)
        assert "needs an image, from `flocdose image --board pico`" in said
    with pytest.raises(InputError, match=r"needs an image.* another board: .*pico-2"):
        heap.check(chip_plant.complete(), table, pico, in_image=False)


def test_what_fits_in_neither_way_is_refused_and_a_larger_board_is_named():
    with pytest.raises(InputError, match=r"has 160\. You could .* another board: .*psram"):
        heap.check(chip_plant.complete(), bytes(32768), boards.load("esp32"))


def test_the_complete_site_has_every_feature():
    only_on_an_iono = {"loop_proof"}
    assert set(features.wanted(chip_plant.complete())) == set(features.NAMES) - only_on_an_iono


def test_all_that_the_toolchain_lacks_is_named_at_once(flocdose, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    said = flocdose("image", "--board", "pico", "-o", tmp_path / "a.uf2", status=2).err
    assert "make, cc, cmake, arm-none-eabi-gcc" in said and "libnewlib-arm-none-eabi" in said
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--board esp32 -o a.uf2", "builds for iono-rp, pico, pico-2"),
        ("--board pico-w -o a.uf2", "Name a MicroPython checkout"),
        ("--board pico -o site.toml", "must end in .uf2"),
        ("--board pico -o a.uf2 --micropython .", "not the top folder"),
    ],
)
def test_an_image_that_cannot_be_built_is_refused(flocdose, monkeypatch, tmp_path, options, said):
    monkeypatch.chdir(tmp_path)
    assert said in flocdose("image", *options.split(), status=2).err

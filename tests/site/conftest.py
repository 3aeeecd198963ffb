import re

import pytest


@pytest.fixture
def filled(flocdose, tmp_path):
    """A new site file, with each blank given the example beside it."""

    def write(board="pico", *options):
        (tmp_path / f"{board}.toml").unlink(missing_ok=True)
        flocdose("init", "--board", board, "-o", tmp_path / f"{board}.toml", *options)
        text = (tmp_path / f"{board}.toml").read_text()
        return re.sub(r'= "\?"(.*Such as (.*))', r"= \2\1", text)

    return write


@pytest.fixture
def check(flocdose, tmp_path):
    def run(text, status=2):
        (tmp_path / "site.toml").write_text(text)
        result = flocdose("configure", tmp_path / "site.toml", "--check", status=status)
        return result.err if status else result.out

    return run

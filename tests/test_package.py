import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["records", "model", "compiler", "learn", "site", "link", "bench", "report", "cli"]


def imports(path):
    text = path.read_text(encoding="utf-8")
    return re.findall(r"(?m)^\s*(?:from|import) ([\w.]+)", text) + [
        f"flocdose.{name}" for name in re.findall(r"from flocdose import (\w+)", text)
    ]


def test_imports_run_one_way():
    for at, layer in enumerate(LAYERS):
        for path in (ROOT / "host/flocdose" / layer).glob("*.py"):
            used = {name.split(".")[1] for name in imports(path) if name.startswith("flocdose.")}
            assert not used & set(LAYERS[at + 1 :]), path
    for path in (ROOT / "firmware").rglob("*.py"):
        used = {name.split(".")[0] for name in imports(path)}
        assert "flocdose" not in used and ("machine" in used) == (path.name == "board.py"), path


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable]
        return subprocess.check_output(
            [*command, *arguments], cwd=tmp_path, env=environment, text=True
        )

    assert "demo-storm.png" in run("-m", "flocdose", "demo")
    assert str(tmp_path / "site") in run("-m", "flocdose", "scenario")
    files = "copying.layout(build.compile_firmware('xtensawin'))[1]"
    assert "kernel.mpy" in run("-c", f"from flocdose.link import build, copying; print(*{files})")

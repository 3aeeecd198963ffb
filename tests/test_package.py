import ast
import os
import subprocess
import sys
import zipfile
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["records", "model", "compiler", "learn", "site", "words", "link", "installer", "jobs"]
LAYERS += ["logbook", "bench", "ledger", "shadow", "report", "console", "cli"]
MODULES = {
    ".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__init__"): path
    for top in (ROOT / "host", ROOT / "firmware")
    for path in top.rglob("*.py")
}


def imports(node):
    """All that it imports when it runs, inside functions too."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        yield from (name if name in MODULES else node.module for name in names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


IMPORTS = {name: set(imports(ast.parse(path.read_bytes()))) for name, path in MODULES.items()}


def layer(module):
    parts = [*module.split("."), ""]
    return LAYERS.index(parts[1]) if parts[0] == "flocdose" and parts[1] in LAYERS else None


def test_imports_run_one_way():
    for module, used in IMPORTS.items():
        if layer(module) is not None:
            assert not [name for name in used if (layer(name) or 0) > layer(module)], module
        if not module.startswith("flocdose"):
            assert not [name for name in used if name.startswith("flocdose")], module
        assert "machine" not in used or module.startswith("flocboard.chip."), module


def test_no_imports_run_in_a_circle():
    order = list(TopologicalSorter(IMPORTS).static_order())  # which raises at a circle
    assert order.index("flocboard.model.kernel") < order.index("flocboard.main_loop")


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
    assert "/modules" in run(
        "-c", f"from flocdose.installer import build, copying; print(*{files})"
    )

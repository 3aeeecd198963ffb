import os
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

# Tests run side by side, where BLAS threads only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever of our modules have been imported so far, which
# would make its examples depend on the order of the tests.
providers.is_local_module_file = lambda path: False

pytest_plugins = ["tests.fixtures_micropython"]

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real plant records, which may not be redistributed."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real plant records in ../shared/data are absent")
    return SHARED_DATA


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def flocdose(capsys):
    """Run a command as the shell would, and check its exit status."""
    from flocdose.cli import main

    def run(*args, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        result = Result(stop.value.code or 0, *capsys.readouterr())
        assert result.status == status, result.out + result.err
        return result

    return run


@pytest.fixture
def sim():
    """Start simulators in threads. Each call takes `prepared_rig`'s arguments and a speed."""
    from flocdose.bench.server import Server, prepared_rig

    running = []

    def start(speed=1.0, port=0, **options):
        server = Server(prepared_rig(**options), port, options.get("modbus", False), speed)
        thread = threading.Thread(target=server.serve)
        thread.start()
        running.append((server, thread))
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that the workers finish together."""
    items.sort(key=lambda item: (item.path.name != "test_field.py", "chip" not in item.keywords))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skipped test is a failure in CI: {report.longrepr}"
    return report

"""A flash through a pseudo-terminal that vanishes, as a USB port does when it is pulled out."""

import os
import select
import socket
import threading
import tty
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from flocdose.bench import simulated
from flocdose.compiler import compile_models
from flocdose.link.client import connect
from flocdose.link.updating import update
from flocdose.model import files
from tests.console.acts import tap, until, upload
from tools import console_driver

pytestmark = pytest.mark.browser


class Usb:
    """A serial port at `path`, joined to a simulator."""

    def __init__(self, path):
        self.path, self.pull_after = path, None
        self._relay = None

    def plug(self, url):
        near, port = os.openpty()
        tty.setraw(port)
        self.path.symlink_to(os.ttyname(port))
        far = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))
        self.pull_after, self._pulled = None, False
        self._relay = threading.Thread(target=self._carry, args=(near, port, far))
        self._relay.start()

    def pull(self):
        self._pulled = True
        self._relay.join()

    def _carry(self, near, port, far):
        while not self._pulled:
            ready = select.select([near, far], [], [], 0.05)[0]
            if near in ready:
                far.sendall(request := os.read(near, 4096))
                if self.pull_after and self.pull_after in request:
                    far.recv(4096)  # the board has carried it out, and its answer is lost
                    break
            if far in ready:
                os.write(near, far.recv(4096))
        self.path.unlink()
        for each in (near, port, far.detach()):
            os.close(each)


@pytest.fixture(scope="module")
def usb(tmp_path_factory):
    return Usb(tmp_path_factory.mktemp("dev") / "ttyACM0")


@pytest.fixture(scope="module")
def console(usb, tmp_path_factory):
    with console_driver.console(tmp_path_factory.mktemp("pty"), "--port", str(usb.path)) as running:
        yield running


def test_a_flash_that_is_unplugged_at_each_stage_ends_with_one_whole_model(
    sim, usb, visit, tmp_path, request
):
    def replug():
        usb.pull()
        expect(page.locator(".stale")).to_have_count(1)
        usb.plug(server.url)
        expect(page.locator(".stale")).to_have_count(0)

    server, law = sim(), simulated.plain_model()
    richer = replace(law, rules=replace(law.rules, consequents=1.2 * law.rules.consequents))
    files.save(richer, path := tmp_path / "richer.json")
    with connect(server.url) as board:
        first = update(board, table=compile_models([law]).data)["new"]
        usb.plug(server.url)
        request.addfinalizer(usb.pull)
        upload(page := visit("/model"), "Open a model file", path)

        usb.pull_after = b'"at":96'
        tap(page, "Put it on the board")
        expect(page.get_by_text("nothing was changed")).to_be_visible()
        assert board.status()["model"] == first
        until(lambda: board.status()["duty"] > 0)
        replug()

        tap(page, "Send it again")
        expect(page.get_by_text("Nothing has changed yet.")).to_be_visible()
        usb.pull_after = b"until_s"
        tap(page, "Make the change")
        expect(page.get_by_text("so it may have it")).to_be_visible()
        replug()
        expect(page.locator(".pair", has_text="On the board")).to_contain_text("richer")
        tap(page, "Make the change")
        expect(page.get_by_role("dialog").get_by_role("alert")).not_to_contain_text("may have it")
        assert board.request("rollback", preview=True)["new"] == first

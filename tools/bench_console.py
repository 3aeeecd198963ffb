"""Measure the console in Chromium, for docs/figures/console.md: python -m tools.bench_console"""

import argparse
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page

from flocdose.bench.plant.demo import demo_loop
from flocdose.bench.server import Server
from tools import console_driver
from tools.cable import Cable

RUNS, DAYS = 5, 30
_LIVE = "window.socket?.connected && document.querySelector('.big')"
# The first chart's data spans more than that many days, and a frame has been drawn since.
_SPANS = """(days) => {
  const chart = Object.values(mounted_app.elements).find((each) => each.props?.data);
  const times = chart?.props.data[0] ?? [];
  return times.length > 10 && times.at(-1) - times[0] > days * 86400
    && document.querySelector("canvas") && new Promise(requestAnimationFrame);
}"""
_TIME_SILENCES = """() => {
  window.longestMs = 0;
  setInterval(() => (longestMs = Math.max(longestMs, Date.now() - heardAt)), 20);
}"""


def timed(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def show(what: str, seconds: list[float]) -> None:
    print(f"{what}: {median(seconds):.2f} s, longest {max(seconds):.2f}", flush=True)


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1200, "height": 824})
    page.set_default_timeout(120_000)
    return page


def tap(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def open_live(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_function(_LIVE)


def open_month(page: Page, url: str) -> None:
    page.goto(f"{url}/history")
    page.wait_for_function("window.socket?.connected")
    tap(page, "Month")
    page.wait_for_function(_SPANS, arg=DAYS)


def photograph(browser: Browser, url: str, picture: Path) -> None:
    """Three phones, side by side."""
    views = (("/", ".gauge .band", "light"), ("/model", ".curve", "light"), ("/", ".why", "dark"))
    whole = Image.new("RGB", (400 * len(views) - 10, 720), "white")
    for at, (path, drawn, scheme) in enumerate(views):
        with browser.new_page(viewport={"width": 390, "height": 720}, color_scheme=scheme) as page:  # type: ignore[arg-type]
            page.goto(url + path)
            page.locator(drawn).first.wait_for()
            page.evaluate("document.fonts.ready")
            whole.paste(Image.open(BytesIO(page.screenshot())), (400 * at, 0))
    whole.save(picture, optimize=True)


def pages(browser: Browser, folder: Path, picture: Path | None) -> None:
    start = time.perf_counter()
    with console_driver.console(folder, "--demo") as console:
        show("the demo's address", [time.perf_counter() - start])
        open_live(page := new_page(browser), console.url)
        show("the demo's first page", [time.perf_counter() - start])
        if picture:
            photograph(browser, console.url, picture)
        cold = []
        for _ in range(RUNS):
            with new_page(browser) as fresh:
                cold.append(timed(partial(open_live, fresh, console.url)))
        show("the live page, nothing cached", cold)
        for what, opens in (("the live page", open_live), ("a month's trends", open_month)):
            show(what, [timed(partial(opens, page, console.url)) for _ in range(RUNS)])

        open_live(page, console.url)
        page.evaluate(_TIME_SILENCES)
        with new_page(browser) as other:
            other.goto(f"{console.url}/model")
            other.wait_for_function("window.socket?.connected")
            tap(other, "Use the sample records")
            tap(other, "Train")
            show("training", [timed(other.get_by_text("Put it on the board").wait_for)])
        show("the live page's longest silence meanwhile", [page.evaluate("longestMs") / 1000])
        page.close()


def losses(browser: Browser, folder: Path) -> None:
    usb, wifi = Cable(), Cable()
    usb.plug((server := plant(1)).url)
    with console_driver.console(folder, "--port", f"socket://127.0.0.1:{usb.port}") as console:
        wifi.plug(console.url)
        open_live(page := new_page(browser), f"http://127.0.0.1:{wifi.port}")
        for what, cable, url, mark in (
            ("board", usb, server.url, ".stale"),
            ("connection", wifi, console.url, ".lost"),
        ):
            for how, cut in (("unplugged", cable.unplug), ("silent", cable.silence)):
                noticed, back = [], []
                for _ in range(RUNS):
                    cut()
                    marked = f"document.querySelector('{mark}')"
                    noticed.append(timed(partial(page.wait_for_function, marked)))
                    cable.plug(url)
                    back.append(timed(partial(page.wait_for_function, f"{_LIVE} && !{marked}")))
                show(f"{what} {how}, until it shows", noticed)
                show("  mended, until it is live", back)
        page.close()
    server.stop()


def memory(browser: Browser, folder: Path, days: int, day_s: float) -> None:
    """One live page stays open, and each simulated day another looks at the month and closes."""
    server = plant(86400 / day_s)
    with console_driver.console(folder, "--port", server.url) as console:
        open_live(new_page(browser), console.url)
        start = time.monotonic()
        for day in range(1, days + 1):
            with new_page(browser) as page:
                open_month(page, console.url)
            time.sleep(max(0, start + day * day_s - time.monotonic()))
            if day == 1 or day % 10 == 0:
                kb = subprocess.check_output(["ps", "-o", "rss=", "-p", str(console.pid)])
                print(f"resident after visit {day}: {int(kb) / 1000:.1f} MB", flush=True)
        print(f"simulated days: {(time.monotonic() - start) / day_s:.0f}")
    server.stop()


def plant(speed: float) -> Server:
    loop = demo_loop()
    server = Server(loop.rig, speed=speed, loop=loop)
    threading.Thread(target=server.serve, daemon=True).start()
    return server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("pages", "losses", "memory"))
    parser.add_argument("--days", type=int, default=DAYS, help="simulated, for the memory")
    parser.add_argument("--day-s", type=float, default=10, help="real seconds to a simulated day")
    parser.add_argument("--picture", type=Path, help="save the manual's picture as this PNG file")
    given = parser.parse_args()
    parts: dict[str, Callable[[Browser, Path], None]] = {
        "pages": partial(pages, picture=given.picture),
        "losses": losses,
        "memory": partial(memory, days=given.days, day_s=given.day_s),
    }
    with console_driver.chromium(shutil.which("chromium") or "chromium") as browser:
        for name in [given.only] if given.only else parts:
            with TemporaryDirectory() as folder:
                parts[name](browser, Path(folder))


if __name__ == "__main__":
    main()

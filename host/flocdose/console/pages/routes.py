"""The addresses that the console answers at."""

from pathlib import Path

from nicegui import app, ui
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from flocdose.console.console import Console
from flocdose.console.pages import (
    commissioning,
    first_run,
    history,
    model,
    notifications,
    now,
    site,
)
from flocdose.console.pages.frame import frame
from flocdose.console.words import language_of, words_in

_STATIC = Path(__file__).parents[1] / "static"
_PAGES = {
    "/": now,
    "/history": history,
    "/model": model,
    "/commissioning": commissioning,
    "/commissioning/start": first_run,
    "/commissioning/site": site,
    "/notifications": notifications,
}
# A report holds users' text, so it gets an origin of its own, from which the console is foreign.
_SANDBOX = "sandbox allow-scripts allow-modals; default-src 'unsafe-inline' data:"


def add(console: Console, signs_in: bool) -> None:
    ui.add_head_html(
        f"<style>{(_STATIC / 'console.css').read_text('utf-8')}</style>"
        f"<script>{(_STATIC / 'console.js').read_text('utf-8')}</script>",
        shared=True,
    )

    def page(request: Request) -> None:
        with frame(console, request, signs_in):
            _PAGES[request.url.path].page(console)

    for path in _PAGES:
        ui.page(path)(page)

    @app.get("/alive")
    def alive() -> Response:
        return Response(status_code=204)

    @app.get("/documents/{key}")
    def document(key: str, request: Request) -> Response:
        if html := console.documents.get(key):
            headers = {"Content-Security-Policy": _SANDBOX, "Cache-Control": "no-store"}
            return HTMLResponse(html, headers=headers)
        _ = words_in(language_of(request))
        return PlainTextResponse(_("This report is no longer kept. Make it again."), 404)

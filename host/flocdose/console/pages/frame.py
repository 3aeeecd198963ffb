"""What surrounds every page: the way to the others, its language and its theme."""

from collections.abc import Iterator
from contextlib import contextmanager

from nicegui import context, ui
from starlette.requests import Request

from flocdose.console.console import Console
from flocdose.console.pages import strips
from flocdose.console.pages.parts import _, box, each_tick, heading, hint, language
from flocdose.console.words import LANGUAGE_COOKIE, language_of, later
from flocdose.language import LANGUAGES

_THEME_COOKIE = "flocdose-theme"
_TABS = (
    ("/", later("Now"), "water_drop"),
    ("/history", later("History"), "timeline"),
    ("/model", later("Learning"), "model_training"),
    ("/commissioning", later("Commissioning"), "build"),
    ("/notifications", later("Notifications"), "notifications"),
)


@contextmanager
def frame(console: Console, request: Request, signs_in: bool) -> Iterator[None]:
    board, client = console.board, context.client
    client.storage["language"] = language_of(request, board.status.get("language") or "en")
    client.storage["uploads"] = console.uploads
    ui.query("html").props(f"lang={language()}")
    with box("strip alarm no-console").props("role=alert"):
        ui.icon("wifi_off")
        ui.label(_("No connection to the console. These values are old. Reconnecting."))
    ui.dark_mode({"dark": True, "light": False}.get(request.cookies.get(_THEME_COOKIE, "")))
    with box("top", "header"):
        _bar(console, request.url.path)
        strips.show(console, at_home=request.url.path == "/")
    with box("stack sheet") as main:
        yield
        _footer(signs_in)

    def beat() -> None:
        stale = not board.live
        if stale != ("stale" in main.classes):
            main.classes(toggle="stale")
        if client.has_socket_connection:
            client.run_javascript("heard()")

    each_tick(beat)


def _bar(console: Console, path: str) -> None:
    with box("bar"):
        name = heading("", "h1").classes("grow")
        each_tick(lambda: name.set_text(console.board.status.get("plant") or "flocdose"))
        with box("", "nav"):
            for target, text, icon in _TABS:
                with ui.link(target=target) as link:
                    ui.icon(icon)
                    ui.label(_(text))
                if target == "/" + path.split("/")[1]:
                    link.props("aria-current=page")
        for code, title in LANGUAGES.items():
            if code != language():
                choose = f"() => remember('{LANGUAGE_COOKIE}', '{code}')"
                ui.button(title, color=None).props("flat").on("click", js_handler=choose)
        theme = ui.button(icon="contrast", color=None).props("flat")
        theme.props["aria-label"] = _("Light or dark")
        turn = f"() => remember('{_THEME_COOKIE}', Quasar.Dark.isActive ? 'light' : 'dark')"
        theme.on("click", js_handler=turn)


def _footer(signs_in: bool) -> None:
    with box("inline-row", "footer"):
        if language() != "en":
            hint(_("This translation was written by a language model. Report any doubt."))
        if signs_in:
            with box("", "form").props("method=post action=/sign-out"):
                ui.button(_("Sign out")).props("flat type=submit")

"""Serves the pages behind the guard, until Ctrl-C."""

import socket
from collections.abc import Iterable

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from flocdose.console.console import Console
from flocdose.console.guard import Guard
from flocdose.console.pages import routes
from flocdose.console.password import Password

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<path d="M8 1 3.7 8.5a5 5 0 1 0 8.6 0z" fill="#3d4852"/></svg>'
)


def serve(
    console: Console, listener: socket.socket, password: Password | None, names: Iterable[str]
) -> None:
    routes.add(console, signs_in=password is not None)
    app.on_startup(console.start)
    app.on_shutdown(console.stop)
    site = FastAPI(openapi_url=None)
    ui.run_with(
        site,
        title="flocdose",
        favicon=_ICON,
        tailwind=False,  # it would be compiled in the browser at every load
        gzip_middleware_factory=None,  # on a local network, it takes longer than it saves
        binding_refresh_interval=None,
        reconnect_timeout=30,  # a phone drops its socket while its file chooser is open
        show_welcome_message=False,
    )
    config = uvicorn.Config(
        Guard(site, password, names),
        # Windows' default loop stops listening for good if a phone drops off as it connects.
        loop="asyncio:SelectorEventLoop",
        log_level="warning",
        proxy_headers=False,  # or a client could choose the address that its attempts count against
        server_header=False,
        ws_max_size=1_000_000,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])

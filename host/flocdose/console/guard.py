"""What every request and socket must satisfy before any page, file or upload route sees it.

It wraps the whole application, because NiceGUI's own socket accepts any origin and its upload
limits are checked only in the browser.
"""

from collections.abc import Iterable
from functools import partial
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from flocdose.console import sign_in
from flocdose.console.password import PASS_S, Password

UPLOAD_BYTES = 50_000_000
_FORM_BYTES = 2000  # a password, or what a browser wraps around an upload
_PASS_COOKIE = "flocdose-pass"
_HEADERS = {
    # Vue compiles its templates in the page, which needs the two "unsafe" sources.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, password: Password | None, names: Iterable[str] = ()) -> None:
        """`names` are this computer's own, besides localhost and the address that was dialled."""
        self._app, self._password = app, password
        self._names = {"localhost", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer: ASGIApp = self._app
        if scope["type"] == "websocket":
            socket = HTTPConnection(scope)
            if "origin" in socket.headers and self._ours(socket) and self._signed_in(socket):
                receive = partial(self._while_signed_in, socket, receive)
            else:
                answer = WebSocketClose()
        elif scope["type"] == "http":
            answer = await self._own_answer(Request(scope, receive)) or self._app
        await answer(scope, receive, send_with_headers)

    def _ours(self, request: HTTPConnection) -> bool:
        """Whether it was addressed to this computer, and not by another site's page."""
        headers, host = request.headers, request.headers.get("host", "").lower()
        # A name that anyone else controls can be pointed here, which makes their page same-origin.
        if host.partition(":")[0] not in {*self._names, request.scope["server"][0]}:
            return False
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return False
        follows_link = headers.get("sec-fetch-dest") == "document"
        return follows_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")

    def _signed_in(self, request: HTTPConnection) -> bool:
        return not self._password or self._password.admits(request.cookies.get(_PASS_COOKIE, ""))

    async def _while_signed_in(self, socket: HTTPConnection, receive: Receive) -> Message:
        """A socket that is open ends with its pass, before it can carry another tap."""
        message = await receive()
        return message if self._signed_in(socket) else {"type": "websocket.disconnect"}

    async def _own_answer(self, request: Request) -> Response | None:
        if not self._ours(request):
            return PlainTextResponse("Open the console at the address that it printed.", 403)
        signed_in = self._signed_in(request)
        # The server reads no more than the stated length, so this bounds every body.
        if "transfer-encoding" in request.headers:
            return PlainTextResponse("State the length.", 411)
        signing_in = request.url.path == "/sign-in" and request.method == "POST"
        most_bytes = _FORM_BYTES + (UPLOAD_BYTES if signed_in and not signing_in else 0)
        if int(request.headers.get("content-length", 0)) > most_bytes:
            return PlainTextResponse("That is too large.", 413)
        if self._password and signing_in:
            return await _sign_in(request, self._password)
        if self._password and request.url.path == "/sign-out" and request.method == "POST":
            self._password.sign_out(request.cookies.get(_PASS_COOKIE, ""))
            response = RedirectResponse("/", 303)
            response.delete_cookie(_PASS_COOKIE)
            return response
        return None if signed_in else HTMLResponse(sign_in.page(request), 401)


async def _sign_in(request: Request, password: Password) -> Response:
    address = request.client.host if request.client else ""
    form = parse_qs((await request.body()).decode(errors="replace"))
    if given_pass := password.attempt(address, form.get("password", [""])[0]):
        response = RedirectResponse("/", 303)
        response.set_cookie(_PASS_COOKIE, given_pass, PASS_S, httponly=True, samesite="lax")
        return response
    if password.locked_out(address):
        return HTMLResponse(sign_in.page(request, sign_in.LOCKED_OUT), 429)
    return HTMLResponse(sign_in.page(request, sign_in.WRONG), 401)

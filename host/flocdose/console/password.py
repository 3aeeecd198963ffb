"""The password of a console on the plant's network, and the pass that a browser gets for it."""

import hashlib
import hmac
import secrets
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from itsdangerous import TimestampSigner

from flocdose.errors import InputError
from flocdose.saving import replacing

SHORTEST = 8
PASS_S = 30 * 86400
WINDOW_S = 15 * 60
TRIES_EACH, TRIES_IN_ALL = 5, 30  # wrong ones in a window: from one address, and from all


def _kept_secret(path: Path) -> bytes:
    if not path.exists():
        with replacing(path) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_bytes(secrets.token_bytes(32))
    return path.read_bytes()


class Password:
    def __init__(self, text: str, folder: Path, now: Callable[[], float] = time.monotonic) -> None:
        """Passes outlive a restart in the same `folder`, and end when the password changes."""
        if len(text) < SHORTEST:
            raise InputError(f"The password needs at least {SHORTEST} characters.")
        self._text, self._now = text.encode(), now
        secret = _kept_secret(folder / "secret")
        self._signer = TimestampSigner(hmac.digest(secret, self._text, "sha256"))
        self._ended_path = folder / "signed-out"
        self._ended_path.touch(mode=0o600)
        self._ended = set(self._ended_path.read_bytes().split())
        self._wrong: deque[tuple[float, str]] = deque(maxlen=TRIES_IN_ALL)

    def locked_out(self, address: str) -> bool:
        recent = [who for at_s, who in self._wrong if at_s > self._now() - WINDOW_S]
        return len(recent) >= TRIES_IN_ALL or recent.count(address) >= TRIES_EACH

    def attempt(self, address: str, text: str) -> str | None:
        """A pass for the right password. While an address is locked out, none is right."""
        if self.locked_out(address):
            return None
        if hmac.compare_digest(text.encode(), self._text):
            return self._signer.sign(secrets.token_hex(8)).decode()
        self._wrong.append((self._now(), address))
        return None

    def admits(self, given_pass: str) -> bool:
        signed = self._signer.validate(given_pass, max_age=PASS_S)
        return signed and _fingerprint(given_pass) not in self._ended

    def sign_out(self, given_pass: str) -> None:
        """End a pass, in every tab and copy that holds it."""
        if self.admits(given_pass):
            self._ended.add(fingerprint := _fingerprint(given_pass))
            with self._ended_path.open("ab") as file:
                file.write(b"\n" + fingerprint)


def _fingerprint(given_pass: str) -> bytes:
    """Of the part that is signed, since the signature itself can be spelled in several ways."""
    return hashlib.sha256(given_pass.rpartition(".")[0].encode()).hexdigest().encode()

"""The panel's words in the site's language, looked up in flocboard.panel.texts."""

from flocboard.panel.texts import LANGUAGES, TEXTS

# A key is an English phrase, or one of these and then a name, a kind of alarm or a refusal's code.
NAME, ALARM, REFUSAL = "@", "!", "?"


class Words:
    def __init__(self, language: str) -> None:
        self._column = 1 + LANGUAGES.index(language)

    def _find(self, key: str) -> str:
        """Empty if there is no such key, or if its text is the key itself."""
        start = TEXTS.find(b"\n" + key.encode() + b"|") + 1
        if not start:
            return ""
        return TEXTS[start : TEXTS.find(b"\n", start)].split(b"|")[self._column].decode()

    def say(self, phrase: str) -> str:
        """Write the phrase out in the call, which is how the host finds what to translate."""
        return self._find(phrase) or phrase

    def name(self, name: str) -> str:
        return self._find(NAME + name) or name

    def refusal(self, code: str) -> str:
        return self._find(REFUSAL + code) or self.say("Not allowed")

    def alarm(self, name: str, side: str = "") -> tuple[str, str]:
        """Its title, and the input or the pump that it is about where the title does not say.

        A limit's `side` is "high" or "low".
        """
        subject, _, kind = name.rpartition(".")
        if side:
            return self._find(ALARM + kind + ":" + side), self.name(subject)
        title = self._find(ALARM + name)
        if title or not subject:
            return title or name, ""
        return self._find(ALARM + kind) or kind, self.name(subject)

"""The encoding of a user's text file."""

from charset_normalizer import from_bytes

# Among all code pages, a file with nothing but a degree sign to go by is often misjudged.
_LIKELY = ["utf_8", "utf_16", "cp1252"]


def encoding_of(start: bytes) -> str:
    """UTF-8 wherever that fits, since other text is seldom valid in it by chance."""
    fitting = [match.encoding for match in from_bytes(start, cp_isolation=_LIKELY, threshold=10)]
    return "utf_8" if "utf_8" in fitting or not fitting else fitting[0]


def decoded(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")

"""Make the source smaller in a board's heap, which holds every name in the files that it loads.

Imports for the type checker go, and private names become numbers that each module uses anew. So a
traceback from installed files shows `_7` for a private function. An image keeps every name.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

_PRIVATE = re.compile(r"\b_[A-Za-z]\w*")


def shrunk(sources: Mapping[Path, str]) -> dict[Path, str]:
    short = _short_names(sources)

    def shrink(text: str) -> str:
        text = text.replace("TYPE_CHECKING = False\n", "\n").replace("TYPE_CHECKING", "False")
        return _PRIVATE.sub(lambda name: short.get(name[0], name[0]), text)

    return {path: shrink(text) for path, text in sources.items()}


def _short_names(sources: Mapping[Path, str]) -> dict[str, str]:
    """Names differ where they could meet: in one module, or in a base class and any other."""
    modules = [list(ast.walk(ast.parse(text))) for text in sources.values()]
    nodes = [node for module in modules for node in module]
    used = [set(_PRIVATE.findall(text)) for text in sources.values()]
    classes = [[node for node in module if isinstance(node, ast.ClassDef)] for module in modules]
    bases = {ast.unparse(base) for each in classes for kind in each for base in kind.bases}
    inherited: set[str] = set()
    for own, names in zip(classes, used, strict=True):
        if any(base.endswith(kind.name) for kind in own for base in bases):
            inherited |= names
    # A name that is also a string may be looked up by it.
    spelt = {name for text in _strings(nodes) for name in _PRIVATE.findall(text)}

    short: dict[str, str] = {}
    for name in sorted(set(_defined(nodes)) - spelt):
        met = short if name in inherited else inherited.union(*(s for s in used if name in s))
        taken = {short.get(other) for other in met}
        short[name] = next(f"_{number}" for number in count() if f"_{number}" not in taken)
    return short


def _defined(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield from _PRIVATE.findall(node.name)
        elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield from _PRIVATE.findall(node.id if isinstance(node, ast.Name) else node.attr)


def _strings(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            yield str(node.value)

"""Another program's file as plain data, and the notes on what could not be carried over from it."""

import json
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, Final

from rootway.config.credentials import exposure
from rootway.config.document import Items, Node, Scalar, parse
from rootway.config.files import read_text
from rootway.config.loader import MAX_CONFIG_BYTES
from rootway.config.problems import FileProblemsError, Problems, quoted
from rootway.contracts.text import well_formed

_EMPTY: Final[tuple[object, ...]] = (None, "", [], {})


class Source:
    """Every scalar of `data` is text or None. A note names a setting, and never gives its value."""

    def __init__(self, path: Path) -> None:
        self._path, self._problems = path, Problems(path)
        self.notes: list[str] = []
        self.data = self._read(read_text(path, limit=MAX_CONFIG_BYTES))

    def note(self, message: str) -> None:
        self.notes.append(f"{self._path}: {message}")

    def leave(self, place: str, settings: Mapping[str, Any], used: Container[str], why: str = "") -> None:
        if left := [shown(key) for key, value in settings.items() if key not in used and value not in _EMPTY]:
            self.note(f"{place}: not carried over: {', '.join(left)}{why}")

    def refusal(self, message: str) -> FileProblemsError:
        return self._problems.fatal(0, message)

    def mapping(self, value: object, place: str) -> dict[str, Any]:
        if not isinstance(value, dict | None):
            raise self.refusal(f"{place} must be a mapping")
        return value or {}

    def items(self, value: object, place: str) -> list[Any]:
        if not isinstance(value, list | None):
            raise self.refusal(f"{place} must be a list")
        return value or []

    def text(self, value: object, place: str) -> str:
        if not isinstance(value, str | None):
            raise self.refusal(f"{place} must be text")
        return well_formed(value or "").strip()

    def _read(self, text: str) -> Any:
        if not text.lstrip().startswith(("{", "[")):
            root = parse(text, self._problems)
            self._problems.raise_any()
            return root and _plain(root)
        try:  # YAML would refuse the escapes in which JSON writes an emoji.
            return _as_text(json.loads(text, parse_int=str, parse_float=str, parse_constant=str))
        except json.JSONDecodeError as error:
            raise self._problems.fatal(error.lineno, f"not valid JSON ({error.msg})") from None
        except RecursionError:
            raise self.refusal("is nested too deeply") from None


def holds_secret(text: str) -> bool:
    return exposure("", text, prose=False) is not None


def shown(name: str) -> str:
    return "(a secret)" if holds_secret(name) else quoted(name)[1:-1]


def _plain(node: Node) -> Any:
    if isinstance(node, Scalar):
        return None if node.is_null else node.text
    if isinstance(node, Items):
        return list(map(_plain, node.items))
    return {key: _plain(value) for key, (_, value) in node.entries.items()}


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    return json.dumps(value) if isinstance(value, bool) else value

"""YAML as a tree of untyped text, in which every value knows its line.

The tree is built from the parser's events, so that nothing is constructed from a tag, no scalar is given a type
by its looks, and nesting and aliases are bounded before they cost anything.
"""

import re
from typing import Any

import yaml
from msgspec import Struct

from rootway.config.problems import Problems, quoted

MAX_DEPTH = 32
MAX_VALUES = 500_000
MAX_CHARACTERS = 32_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_STANDARD_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")}
_QUOTE_IT = "put the whole text in quotes"


class Scalar(Struct, frozen=True, gc=False):
    """`plain` is true without quotes. `rest` is what follows a plain value on its line."""

    line: int
    text: str
    plain: bool
    rest: str = ""

    @property
    def is_null(self) -> bool:
        return self.plain and self.text in ("", "~", "null", "Null", "NULL")


class Items(Struct, frozen=True):
    line: int
    items: "list[Node]"


class Section(Struct, frozen=True):
    """`entries` gives each key's line and value."""

    line: int
    entries: "dict[str, tuple[int, Node]]"


Node = Scalar | Items | Section


def parse(text: str, problems: Problems) -> Node | None:
    """The one document in `text`, or None if it is empty."""
    if character := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, character.start()) + 1
        raise problems.fatal(line, f"YAML does not allow the character U+{ord(character[0]):04X}; delete it")
    composer = _Composer(text, problems)
    try:
        documents = composer.documents()
    except yaml.MarkedYAMLError as error:
        raise problems.fatal(*_explain(error, composer.lines)) from None
    if len(documents) > 1:
        raise problems.fatal(documents[1].line, "a second YAML document starts here; remove the '---' above it")
    return documents[0] if documents else None


class _Composer:
    def __init__(self, text: str, problems: Problems) -> None:
        self.lines = _LINE_BREAK.split(text)
        self._events = yaml.parse(text, Loader=_LOADER)
        self._problems = problems
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._values = self._characters = 0

    def documents(self) -> list[Node]:
        roots = [self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        return [root for root in roots if not (isinstance(root, Scalar) and root.is_null)]

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), line)
        if depth > MAX_DEPTH:
            raise self._problems.fatal(line, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if event.tag is not None and event.tag not in _STANDARD_TAGS:
            self._problems.add(line, f"YAML reads a leading '!' as a tag, and rootway has none; {_QUOTE_IT}")
        values, characters = self._values, self._characters
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, line)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Items(line, self._children(depth))
        else:
            node = self._section(self._children(depth), line)
        self._count(1, len(node.text) if isinstance(node, Scalar) else 0, line)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._values - values, self._characters - characters)
        return node

    def _scalar(self, event: Any, line: int) -> Scalar:
        end = event.end_mark
        plain = not event.style
        rest = self.lines[end.line][end.column : end.column + 16] if plain and end.line < len(self.lines) else ""
        return Scalar(line, event.value, plain, rest)

    def _children(self, depth: int) -> list[Node]:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        return children

    def _section(self, children: list[Node], line: int) -> Section:
        entries: dict[str, tuple[int, Node]] = {}
        merged: dict[str, tuple[int, Node]] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                self._problems.add(key.line, f"YAML reads a list or a mapping where a key belongs; {_QUOTE_IT}")
            elif key.plain and key.text == "<<":
                self._merge(value, merged, key.line)
            elif key.text in entries:
                first = entries[key.text][0]
                self._problems.add(
                    key.line,
                    f"duplicate {quoted(key.text)}, first written on line {first}; merge the two or rename one",
                )
            else:
                entries[key.text] = (key.line, value)
        return Section(line, merged | entries)

    def _merge(self, value: Node, merged: dict[str, tuple[int, Node]], line: int) -> None:
        for source in value.items if isinstance(value, Items) else [value]:
            if isinstance(source, Section):
                merged.update({key: entry for key, entry in source.entries.items() if key not in merged})
            else:
                self._problems.add(line, "'<<' merges only mappings; give it an alias of one")

    def _alias(self, anchor: str, line: int) -> Node:
        if anchor not in self._anchors:
            raise self._problems.fatal(
                line, f"YAML reads a leading '*' as an alias, and no finished anchor has that name; {_QUOTE_IT}"
            )
        node, values, characters = self._anchors[anchor]
        self._count(values, characters, line)
        return node

    def _count(self, values: int, characters: int, line: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise self._problems.fatal(
                line,
                f"past the limit of {MAX_VALUES:,} values and {MAX_CHARACTERS:,} characters, with aliases expanded",
            )


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    """The line and fix of a syntax error. The line's text is left out, because it could hold a key."""
    cause = f"{error.context or ''} {error.problem or ''}"
    opened_earlier = any(words in cause for words in ("quoted scalar", "flow", "simple key"))
    mark = error.context_mark if opened_earlier and error.context_mark else error.problem_mark
    index = min(mark.line, len(lines) - 1) if mark else 0
    if re.match(r"[ -]*\t", lines[index]):
        return index + 1, "a tab is used for indentation, which YAML does not allow; indent with spaces"
    if lines[index].startswith("```"):
        return index + 1, "a Markdown code fence is not YAML; delete this line and the one that closes it"
    for near in (index, max(index - 1, 0)):
        if re.match(r"[ -]*\xa0|[^:]*:\xa0", lines[near]):
            return near + 1, "a no-break space, as web pages use, stands where YAML needs a space; type it again"
    fixes = {
        "escape": "use single quotes, inside which a backslash is ordinary text",
        "quoted scalar": "close the quote that opens on this line",
        "flow": f"close the bracket that opens on this line, or {_QUOTE_IT}",
        "simple key": "a key needs ': ' after it, and a list item '- ' before it",
        "mapping values": f"if a text holds ': ', {_QUOTE_IT}; otherwise check this line and the one above",
        "cannot start any token": f"if a text starts with @, ` or %, {_QUOTE_IT}",
    }
    otherwise = f"line it up with its neighbours, or if a text starts with a quote or a symbol, {_QUOTE_IT}"
    fix = next((fix for words, fix in fixes.items() if words in cause), otherwise)
    return index + 1, f"not valid YAML ({error.problem}); {fix}"

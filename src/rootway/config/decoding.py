"""From the YAML tree to typed values. The target type, never a scalar's looks, says how it is read."""

import functools
import math
import re
from collections.abc import Mapping
from typing import Any, Final

import msgspec
from msgspec import inspect

from rootway.config.credentials import KEY_ADVICE, exposure, names_a_secret
from rootway.config.document import Items, Node, Scalar, Section
from rootway.config.problems import Problems, quoted, suggest

KeyPath = tuple[str | int, ...]

_INVALID: Final = object()
_EXAMPLES = ("examples", "out_of_scope")
_PROSE = (*_EXAMPLES, "description", "instructions")
_CUT_BY_HASH = re.compile(r" #(?:[^\s#]| \d)")
BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SHAPES: dict[type[inspect.Type], type[Node]] = {
    inspect.StructType: Section,
    inspect.DictType: Section,
    inspect.VarTupleType: Items,
    inspect.TupleType: Items,
    inspect.ListType: Items,
    inspect.FrozenSetType: Items,
}
_SHAPE_NAMES = {Scalar: "a single value", Items: "a list", Section: "a mapping of keys to values"}
_KNOWN_ELSEWHERE_AS = {
    "missions": ("routes", "intents"),
    "examples": ("utterances", "phrases", "samples"),
    "instructions": ("prompt", "system", "system_prompt"),
    "url": ("base_url", "api_base", "endpoint"),
}


class Decoder:
    """Reads as much as it can, so that one run reports every problem. A value at fault is left out."""

    def __init__(self, problems: Problems) -> None:
        self.lines: dict[KeyPath, int] = {}
        self.faulty: set[KeyPath] = set()
        """The paths at or under which something was left out."""
        self._problems = problems

    def decode(self, root: Node, target: type[msgspec.Struct]) -> Any:
        """An instance of `target`, or None if too little of it could be read."""
        self.lines[()] = root.line
        value = self._value(root, inspect.type_info(target), ())
        return None if value is _INVALID else value

    def _refuse(self, path: KeyPath, message: str, line: int | None = None) -> object:
        self.faulty.update(path[:length] for length in range(len(path) + 1))
        self._problems.add(line or self.lines[path], message)
        return _INVALID

    def _value(self, node: Node, kind: inspect.Type, path: KeyPath) -> Any:
        if isinstance(kind, inspect.Metadata):
            return self._value(node, kind.type, path)
        if isinstance(kind, inspect.UnionType):
            return self._union(node, kind, path)
        if isinstance(kind, inspect.AnyType):
            return self._untyped(node, path)
        shape = _shape(kind)
        if shape is not Scalar and isinstance(node, Scalar) and node.is_null:
            node = Items(node.line, []) if shape is Items else Section(node.line, {})
        if not isinstance(node, shape):
            return self._refuse(path, _wrong_shape(node, kind, path))
        if isinstance(node, Scalar):
            return self._scalar(node, kind, path)
        if isinstance(node, Items):
            return self._items(node, kind, path)
        if isinstance(kind, inspect.StructType):
            return self._struct(node, kind, path)
        return self._mapping(node, getattr(kind, "value_type", inspect.AnyType()), path)

    def _union(self, node: Node, kind: inspect.UnionType, path: KeyPath) -> Any:
        if isinstance(node, Scalar) and node.is_null and kind.includes_none:
            return None
        members = [member for member in kind.types if not isinstance(member, inspect.NoneType)]
        fitting = [member for member in members if isinstance(node, _shape(member))] or members
        if isinstance(node, Scalar):
            fitting.sort(key=lambda member: (_read(node.text, member) is _INVALID, isinstance(member, inspect.StrType)))
        return self._value(node, fitting[0], path)

    def _untyped(self, node: Node, path: KeyPath) -> Any:
        """A value that is passed on as it is, such as a JSON Schema. Scalars are read as JSON would read them."""
        if isinstance(node, Section):
            return self._mapping(node, inspect.AnyType(), path)
        if isinstance(node, Items):
            return self._items(node, inspect.ListType(inspect.AnyType()), path)
        if node.is_null:
            return None
        if node.plain and re.fullmatch(r"true|false|-?(0|[1-9]\d{0,17})(\.\d+)?([eE][-+]?\d{1,2})?", node.text):
            return msgspec.json.decode(node.text)
        return self._scalar(node, inspect.StrType(), path)

    def _scalar(self, node: Scalar, kind: inspect.Type, path: KeyPath) -> Any:
        key = _last_key(path)
        if key in _PROSE and _CUT_BY_HASH.match(node.rest):
            return self._refuse(
                path,
                f"{_named(path)} is cut off at ' #', which starts a YAML comment; "
                "put the whole text in quotes, or two spaces before a real comment",
                node.line,
            )
        if key not in _EXAMPLES and (exposed := exposure(key, node.text, prose=key in _PROSE)):
            return self._refuse(path, f"{_named(path)} {exposed}")
        value = _read(node.text, kind)
        if value is _INVALID:
            return self._refuse(path, f"{_named(path)} cannot be {quoted(node.text)}; {_expected(node.text, kind)}")
        return value

    def _items(self, node: Items, kind: inspect.Type, path: KeyPath) -> list[Any]:
        values: list[Any] = []
        for item in node.items:
            if isinstance(item, Scalar) and not item.text.strip() and not _CUT_BY_HASH.match(item.rest):
                continue
            place = (*path, len(values))
            self.lines[place] = item.line
            value = self._value(item, _item_type(kind, len(values)), place)
            if value is not _INVALID:
                values.append(value)
        return values

    def _mapping(self, node: Section, kind: inspect.Type, path: KeyPath) -> dict[str, Any]:
        values = {}
        for key, (line, child) in node.entries.items():
            self.lines[*path, key] = line
            if (value := self._value(child, kind, (*path, key))) is not _INVALID:
                values[key] = value
        return values

    def _struct(self, node: Section, kind: inspect.StructType, path: KeyPath) -> Any:
        fields = {field.encode_name: field for field in kind.fields}
        values = {}
        for key, (line, child) in node.entries.items():
            self.lines[*path, key] = line
            if key not in fields:
                self._refuse((*path, key), _unknown_key(key, list(fields), path))
            elif (value := self._field(child, kind.cls, fields[key], (*path, key))) is not _INVALID:
                values[fields[key].name] = value
        missing = [key for key, field in fields.items() if field.required and field.name not in values]
        if not missing:
            return self._build(kind.cls, values, path)
        if path not in self.faulty:
            self._refuse(path, f"{_named(path)} has no {' and no '.join(map(quoted, missing))}; add what is missing")
        return _INVALID

    def _field(self, node: Node, owner: type[msgspec.Struct], field: inspect.Field, path: KeyPath) -> Any:
        """The field's value, or nothing where it is left to its default."""
        if isinstance(node, Scalar) and node.is_null and not _CUT_BY_HASH.match(node.rest):
            members = field.type.types if isinstance(field.type, inspect.UnionType) else (field.type,)
            # A forgotten `access:` or `data:` must not quietly mean the lenient default.
            forgotten_choice = not node.text and any(isinstance(member, inspect.LiteralType) for member in members)
            if forgotten_choice or (field.required and _shape(field.type) is Scalar):
                return self._refuse(path, f"{_named(path)} is empty; give it a value")
            if inspect.NoneType() in members:
                return None
            if not field.required:
                return _INVALID
        value = self._value(node, field.type, path)
        try:
            return value if value is _INVALID else msgspec.convert(value, _annotations(owner)[field.name])
        except msgspec.ValidationError as error:
            wanted = str(error).replace("`", "").replace("Expected", "expected")
            return _INVALID if path in self.faulty else self._refuse(path, f"{_named(path)} is not allowed; {wanted}")

    def _build(self, owner: type[msgspec.Struct], values: dict[str, Any], path: KeyPath) -> Any:
        try:
            return owner(**values)
        except ValueError as error:
            # What was left out may be the very thing that the type now misses.
            if path in self.faulty:
                return _INVALID
            line = nearest_line(self.lines, (*path, *getattr(error, "at", ())))
            return self._refuse(path, f"{_named(path)}: {error}" if path else str(error), line)


def nearest_line(lines: Mapping[KeyPath, int], path: KeyPath) -> int:
    """The line of a key, or else of the nearest one above it that was written."""
    return next(lines[path[:end]] for end in range(len(path), -1, -1) if path[:end] in lines)


@functools.cache
def _annotations(owner: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(owner)}


def _shape(kind: inspect.Type) -> type[Node]:
    return _shape(kind.type) if isinstance(kind, inspect.Metadata) else _SHAPES.get(type(kind), Scalar)


def _item_type(kind: inspect.Type, index: int) -> inspect.Type:
    if isinstance(kind, inspect.TupleType):
        return kind.item_types[min(index, len(kind.item_types) - 1)]
    return kind.item_type if isinstance(kind, inspect.CollectionType) else inspect.AnyType()


def _read(text: str, kind: inspect.Type) -> Any:
    if isinstance(kind, inspect.BoolType):
        return BOOLEANS.get(text.lower(), _INVALID)
    if isinstance(kind, inspect.LiteralType):
        return next((choice for choice in kind.values if str(choice) == text.lower()), _INVALID)
    if not isinstance(kind, inspect.IntType | inspect.FloatType):
        return text
    try:
        number = float(text)
    except ValueError:
        return _INVALID
    if isinstance(kind, inspect.IntType):
        return int(number) if number.is_integer() else _INVALID
    return number if math.isfinite(number) else _INVALID


def _expected(text: str, kind: inspect.Type) -> str:
    if isinstance(kind, inspect.LiteralType):
        choices = [str(choice) for choice in kind.values]
        hint = suggest(text, choices)
        return f"{hint} The choices are {', '.join(choices)}" if hint.endswith("?") else hint
    if isinstance(kind, inspect.BoolType):
        return "write true or false"
    return "write a whole number, such as 4096" if isinstance(kind, inspect.IntType) else "write a number, such as 0.5"


def _last_key(path: KeyPath) -> str:
    return next((part for part in reversed(path) if isinstance(part, str)), "")


def _named(path: KeyPath) -> str:
    keys = ".".join(part for part in path if isinstance(part, str))
    return f"an item of {keys}" if path and isinstance(path[-1], int) else keys or "the file"


def _wrong_shape(node: Node, kind: inspect.Type, path: KeyPath) -> str:
    shape = _shape(kind)
    if shape is Scalar and isinstance(node, Section) and _last_key(path) in _PROSE:
        return f"{_named(path)} is read as a mapping, because of a ': ' or braces in it; put the whole text in quotes"
    return f"{_named(path)} must be {_SHAPE_NAMES[shape]}, not {_SHAPE_NAMES[type(node)]}; {_shape_fix(kind)}"


def _shape_fix(kind: inspect.Type) -> str:
    if isinstance(kind, inspect.StructType):
        keys = [field.encode_name for field in kind.fields]
        if "description" in keys:
            return "indent its keys under it, such as 'description: …'"
        defaults = "" if any(field.required for field in kind.fields) else ", or write {} for the defaults"
        return f"indent its keys under it, such as '{keys[0]}: …'{defaults}"
    if isinstance(kind, inspect.DictType):
        return "write each as 'NAME:' on a line of its own, indented and without '- '"
    if _shape(kind) is Items:
        return "write [a, b], or each item on its own line after '- '"
    return "write one value after the colon, in quotes if it starts with a bracket"


def _unknown_key(key: str, known: list[str], path: KeyPath) -> str:
    if names_a_secret(key):
        return f"{quoted(key)} would put a secret in this file; {KEY_ADVICE}"
    if ":" in key:
        return f"unknown key {quoted(key.partition(':')[0] + ':…')} in {_named(path)}; put a space after the colon"
    return f"unknown key {quoted(key)} in {_named(path)}; {_key_hint(key, known)}"


def _key_hint(key: str, known: list[str]) -> str:
    if ours := next((ours for ours in known if key in _KNOWN_ELSEWHERE_AS.get(ours, ())), None):
        return f"rootway calls it {quoted(ours)}"
    if key == "model" and "needs" in known:
        return "it names a tier with 'needs', and the models are listed under 'providers'"
    hint = suggest(key, known)
    return hint if hint.endswith("?") else f"{hint}, or check its indent"

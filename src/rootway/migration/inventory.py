"""What the legacy router is made of, what is to become of each piece, and how much of it has gone."""

import os
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Final, get_args

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.text import well_formed
from rootway.contracts.turn import OPERATOR, Principal
from rootway.learning.controller import MAX_REASON, Controller
from rootway.migration.plan import Fate
from rootway.migration.source import Size, measure, name_of
from rootway.runtime.checks import check_id

File = str | os.PathLike[str]

INVENTORY: Final = "migration-inventory"
_TOPICS: Final = {
    "callers": "What calls the router, and what does it expect back?",
    "commands": "Where are control commands detected?",
    "selector": "What does the selector return besides a name, and what does it cost?",
    "threads": "What does it remember from one turn to the next?",
    "metadata": "Where are its routes and their settings defined?",
    "permissions": "What does it refuse, or hold for approval?",
    "ties": "How does it break a tie?",
    "providers": "What happens when a model fails?",
    "receipts": "What keeps an effect from happening twice?",
    "latency": "How fast is it? `rootway migrate characterize` measures that.",
    "misroutes": "Which misroutes and corrections are known?",
}
"""What no list of functions shows, and a wrapper that passes on only the text could lose."""


class Item(Struct, frozen=True):
    """A function as `FILE::NAME`, the rest of a file as `FILE`, a topic as `topic:NAME`, or anything entered."""

    name: str
    fate: Fate = "investigate"
    note: str = ""
    critical: bool = True
    """Whether turns depend on it."""
    size: Size | None = None
    """None for what is not code."""

    @property
    def holds_back(self) -> bool:
        return self.critical and self.fate == "investigate"


class Stock(Struct, frozen=True):
    """Paths are relative to the roster's folder. It holds names and counts, and none of the code."""

    paths: tuple[str, ...] = ()
    files: dict[str, Size] = {}
    """Each as it was when its path was first scanned, so one that was written later has no size."""
    items: tuple[Item, ...] = ()


class Complexity(Struct, frozen=True):
    before: Size
    now: Size
    roster_lines: int
    """What rootway needs in its place, examples and all."""
    lingering: list[str]
    """The code that was to be replaced or retired, and is still there."""
    debts: list[str]
    reduced: bool
    """There is less code, it has no more branches, and nothing lingers or is owed."""


class Inventory:
    """Every method waits for the store. Relative paths that it is given start at the working directory."""

    def __init__(self, controller: Controller, folder: Path) -> None:
        self._controller, self._folder = controller, folder.absolute()

    def stock(self) -> Stock:
        return self._controller.value(INVENTORY, Stock) or Stock()

    def items(self) -> list[Item]:
        return list(self.stock().items)

    def scan(self, *paths: File, by: Principal = OPERATOR) -> list[Item]:
        """Enter the code at these paths, and at the earlier ones, for investigation. What was decided stays."""
        version, stock = self._controller.version(INVENTORY), self.stock()
        added = [name for name in self._names(paths) if name not in stock.paths]
        known, new = measure(self._folder, stock.paths), measure(self._folder, added)
        if not new and (added or not stock.paths):
            raise InputError("no source code was found; name the legacy router's files or folders")
        first = {file: Size.of(sizes.values()) for file, sizes in new.items()} | dict.fromkeys(known, Size())
        found = _by_item(known | new)
        items = {} if stock.paths else {f"topic:{name}": Item(f"topic:{name}", note=q) for name, q in _TOPICS.items()}
        items |= {item.name: item for item in stock.items if item.size is None or item.fate != "investigate"}
        earlier = {item.name: item for item in stock.items}
        items |= {name: replace(earlier.get(name) or Item(name), size=size) for name, size in found.items()}
        self._store(Stock((*stock.paths, *added), first | stock.files, tuple(items.values())), version, by)
        return list(items.values())

    def add(self, name: str, *, by: Principal = OPERATOR) -> None:
        """Enter something that is not in the code, such as a scheduled job or a dashboard."""
        check_id(name, "an item's name")
        version, stock = self._controller.version(INVENTORY), self.stock()
        if all(item.name != name for item in stock.items):
            self._store(replace(stock, items=(*stock.items, Item(name))), version, by)

    def decide(
        self, fate: Fate, *patterns: str, note: str | None = None, critical: bool = True, by: Principal = OPERATOR
    ) -> list[Item]:
        """Give one fate to the items that have these names, or match them with `*` and `?`. Returns those items."""
        if fate not in get_args(Fate):
            raise InputError(f"a fate is one of {', '.join(get_args(Fate))}")
        if note and len(note := well_formed(note)) > MAX_REASON:
            raise InputError(f"a note may have {MAX_REASON:,} characters at most")
        version, stock = self._controller.version(INVENTORY), self.stock()
        decided = {
            item.name: replace(item, fate=fate, critical=critical, note=item.note if note is None else note)
            for pattern in patterns
            for item in _matching(stock.items, pattern)
        }
        self._store(replace(stock, items=tuple(decided.get(item.name, item) for item in stock.items)), version, by)
        return list(decided.values())

    def complexity(self, also: Sequence[File], roster: str, debts: list[str]) -> Complexity:
        if not (stock := self.stock()).paths:
            raise NotFoundError("there is nothing to compare with; `rootway migrate inventory --scan PATH` comes first")
        found = _by_item(measure(self._folder, [*stock.paths, *self._names(also)]))
        before, now = Size.of(stock.files.values()), Size.of(found.values())
        lingering = [item.name for item in stock.items if item.fate in ("replace", "retire") and item.name in found]
        reduced = now.lines < before.lines and now.branches <= before.branches and not (lingering or debts)
        roster_lines = sum(line.strip()[:1] not in ("", "#") for line in roster.splitlines())
        return Complexity(before, now, roster_lines, lingering, debts, reduced)

    def _names(self, paths: Iterable[File]) -> list[str]:
        if missing := [path for path in paths if not os.path.exists(path)]:  # noqa: PTH110
            raise NotFoundError(f"{missing[0]}: no such file or folder")
        return list(dict.fromkeys(name_of(Path(path), self._folder) for path in paths))

    def _store(self, stock: Stock, version: int, by: Principal) -> None:
        self._controller.restrict(INVENTORY, stock, against=version, by=by)


def _by_item(files: Mapping[str, Mapping[str, Size]]) -> dict[str, Size]:
    return {f"{file}::{name}" if name else file: size for file, sizes in files.items() for name, size in sizes.items()}


def _matching(items: Sequence[Item], pattern: str) -> list[Item]:
    literal_brackets = pattern.replace("[", "[[]")
    if matching := [item for item in items if fnmatchcase(item.name, literal_brackets)]:
        return matching
    raise NotFoundError(f"nothing in the inventory matches {pattern!r}; `rootway migrate inventory` lists it")

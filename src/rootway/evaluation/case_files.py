"""Cases as people keep them: JSON Lines, or a spreadsheet saved as CSV."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from rootway.config.files import MEGABYTE, read_text
from rootway.config.problems import Problems, quoted, suggest
from rootway.contracts.config import Config
from rootway.contracts.terms import TIERS, Consequence
from rootway.contracts.text import well_formed
from rootway.evaluation.corpus import PARTITIONS, Case, Corpus, EmptyCorpusError, Observability, Partition
from rootway.evaluation.exposure import is_sealed
from rootway.routing.directives import name_key

MAX_FILE_BYTES = 128 * MEGABYTE
MAX_CASES = 500_000
SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv")

Row = Mapping[str, Any]

_HEADER_SEARCH_LINES = 20
_TEXT_FIELDS = ("text", "mission", "not_mission", "thread", "reply", "kind", "model")
_CHOICES = {
    "severity": get_args(Consequence),
    "observed": get_args(Observability),
    "needs": TIERS,
    "known_failure": ("true", "false", "yes", "no", "1", "0"),
}
_FIELD_BY_KEY = {name_key(field): field for field in (*_TEXT_FIELDS, *_CHOICES)}
_NO_MISSION = ("null", "none", "nomatch", "outofscope", "general")
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")


def load_corpora(
    cases: Iterable[Path], holdouts: Iterable[Path], config: Config, encoding: str | None = None
) -> list[Corpus]:
    """Files and folders of cases. Each file is read once, and is sealed if it is among the `holdouts`."""
    sealed = {file.resolve(): file for path in holdouts for file in _case_files(path)}
    readable = {file.resolve(): file for path in cases for file in _case_files(path) if file.resolve() not in sealed}
    return [
        *(load_cases(file, config, None, encoding) for file in readable.values()),
        *(load_cases(file, config, "holdout", encoding) for file in sealed.values()),
    ]


def _case_files(path: Path) -> list[Path]:
    """The file itself, or the case files in a folder."""
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and not file.name.startswith("."))
    if not files:
        raise EmptyCorpusError(f"{path}: empty corpus: the folder has no {', '.join(SUFFIXES)} file")
    return files


def load_cases(path: Path, config: Config, partition: Partition | None = None, encoding: str | None = None) -> Corpus:
    """Read a file of cases. Its partition is the one given, else the one that its name ends with.

    A file that was once used as a holdout stays one. A label may be any spelling or alias of a mission's name.
    """
    text = read_text(path, limit=MAX_FILE_BYTES, encoding=encoding)
    problems = Problems(path)
    is_json = path.suffix.lower() not in (".csv", ".tsv") and (
        path.suffix.lower() in SUFFIXES or text.lstrip().startswith(("{", "["))
    )
    names = {name_key(alias): name for name, mission in config.missions.items() for alias in (name, *mission.aliases)}
    labels = {**dict.fromkeys(_NO_MISSION), **names}
    cases: list[Case] = []
    for line, row in _json_rows(text, problems) if is_json else _csv_rows(text, problems):
        if len(cases) == MAX_CASES:
            raise problems.fatal(line, f"more cases than the limit of {MAX_CASES:,}; split the file")
        try:
            cases.append(_case(row, labels, f"{path}:{line}", line))
        except ValueError as error:
            problems.add(line, str(error))
    problems.raise_any()
    named: Partition = next((name for name in PARTITIONS if path.stem.lower().endswith(name)), "development")
    return Corpus(str(path), tuple(cases), "holdout" if is_sealed(path) else partition or named, path)


def _json_rows(text: str, problems: Problems) -> Iterator[tuple[int, Row]]:
    """Each object of JSON Lines or of one JSON array. Numbers stay as they were written, since all values are text."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_fields)
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            row, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise problems.fatal(line, "nested too deeply; a case is one flat object") from None
        except ValueError as error:
            cause = f"not valid JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
            raise problems.fatal(line, f'{cause}; write {{"text": "…", "mission": "…"}} on each line') from None
        if not isinstance(row, dict):
            raise problems.fatal(line, 'not a JSON object; write {"text": "…", "mission": "…"} on each line')
        yield line, row


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The values that a case uses, under their proper names. Others, such as notes, are the user's own."""
    row: dict[str, Any] = {}
    for key, value in pairs:
        if field := key if key in _TEXT_FIELDS else _FIELD_BY_KEY.get(name_key(key)):
            if field in row:
                raise ValueError(f"{quoted(field)} is given twice")
            row[field] = value
    return row


def _csv_rows(text: str, problems: Problems) -> Iterator[tuple[int, Row]]:
    if not text.strip():
        return
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = [line + "\n" for line in text.split("\n")]
    skipped, delimiter, header = _find_header(lines, problems)
    reader = csv.reader(itertools.islice(lines, skipped, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        columns = _fields([(name, index) for index, name in enumerate(header)])
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                problems.add(line, f"more cells than the header has; put quotes round a text that holds {delimiter!r}")
            elif any(cell.strip() for cell in cells) and cells != header:
                row = {field: cells[index] for field, index in columns.items() if index < len(cells)}
                yield line, row | {"text": row.get("text") or None}
            line = skipped + reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise problems.fatal(line, f"not valid CSV ({error}); close each quote, and double one inside a cell") from None


def _find_header(lines: list[str], problems: Problems) -> tuple[int, str, list[str]]:
    """How many lines end with the header, its delimiter, and its cells. A title may stand above it."""
    for (index, line), delimiter in itertools.product(enumerate(lines[:_HEADER_SEARCH_LINES]), ",;\t|"):
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        fields = {_FIELD_BY_KEY.get(name_key(cell)) for cell in cells}
        if "text" in fields and fields & {"mission", "not_mission"}:
            return index + 1, delimiter, cells
    raise problems.fatal(1, "no header row was found; the first row must name the columns text and mission")


def _case(row: Row, labels: Mapping[str, str | None], ref: str, line: int) -> Case:
    if row.get("text") is None:
        raise ValueError("the case has no 'text'; add the user's words")
    if "mission" not in row and not row.get("not_mission"):
        raise ValueError("the case has no label; add 'mission' (null or an empty cell for no match) or 'not_mission'")
    values: dict[str, Any] = {}
    for field, value in row.items():
        if isinstance(value, bool) and field == "known_failure":
            values[field] = value
        elif not isinstance(value, str | None):
            raise ValueError(f"{quoted(field)} must be text; put it in quotes")
        elif value and value.strip():
            values[field] = _value(field, value, labels)
    if values.get("mission") and values.get("not_mission"):
        raise ValueError("the case has both 'mission' and 'not_mission'; keep one")
    return Case(ref=ref, line=line, **{"text": row["text"], **values})


def _value(field: str, text: str, labels: Mapping[str, str | None]) -> Any:
    if field in ("text", "reply"):
        return text
    text = well_formed(text.strip())
    if field == "mission":
        return labels.get(name_key(text), text)
    if field == "not_mission":
        return labels.get(name_key(text)) or text
    if field not in _CHOICES:
        return text
    if text.lower() not in _CHOICES[field]:
        raise ValueError(f"{quoted(field)} cannot be {quoted(text)}; {suggest(text, _CHOICES[field])}")
    return text.lower() in ("true", "yes", "1") if field == "known_failure" else text.lower()

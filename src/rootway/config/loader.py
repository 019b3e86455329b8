"""Loading rootway.yaml."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from rootway.config import coherence
from rootway.config.decoding import Decoder, KeyPath, nearest_line
from rootway.config.document import parse
from rootway.config.files import MEGABYTE, read_text
from rootway.config.problems import MAX_PROBLEMS, FileProblemsError, Problem, Problems, quoted
from rootway.contracts.config import Config
from rootway.contracts.errors import ConfigError

MAX_CONFIG_BYTES = 16 * MEGABYTE
MAX_POLICY_BYTES = 1 * MEGABYTE


class LoadedConfig(Struct, frozen=True, kw_only=True):
    config: Config
    path: Path
    text: str
    policy: str
    """The text of the Cedar file that `policy:` names, not yet validated."""
    policy_path: Path | None
    warnings: tuple[str, ...]
    lines: Mapping[KeyPath, int]

    def line_of(self, *keys: str | int) -> int:
        """The line of, say, `("missions", "billing", "examples", 0)`, or else of the nearest key above it."""
        return nearest_line(self.lines, keys)

    def where(self, *keys: str | int) -> str:
        return f"{self.path}:{self.line_of(*keys)}"

    def is_on_disk(self) -> bool:
        """Whether the roster and its policy still read as they did."""
        try:
            policy = read_text(self.policy_path, limit=MAX_POLICY_BYTES) if self.policy_path else ""
            return (read_text(self.path, limit=MAX_CONFIG_BYTES), policy) == (self.text, self.policy)
        except FileProblemsError:
            return False

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Gives its line to an error about a setting that only a later layer can judge."""
        try:
            yield
        except ConfigError as error:
            if not error.at:
                raise
            raise Problems(self.path).fatal(self.line_of(*error.at), str(error)) from None


def load_config(path: Path, text: str | None = None) -> LoadedConfig:
    """Read a roster, or raise a ConfigError that lists every problem in it.

    `text` stands in for the file, as when an edit is tried out.
    """
    problems = Problems(path)
    if text is None and not path.exists():
        if path.suffix == ".yaml" and (other := path.with_suffix(".yml")).exists():
            raise problems.fatal(0, f"no such file; did you mean {quoted(other.name)}? Rename it, or pass --config")
        raise problems.fatal(0, "no such file; `rootway init` writes a starter roster, and --config names another")
    if text is not None and len(text) > MAX_CONFIG_BYTES:
        raise problems.fatal(0, f"is larger than the limit of {MAX_CONFIG_BYTES // MEGABYTE} MB")
    text = read_text(path, limit=MAX_CONFIG_BYTES) if text is None else text
    root = parse(text, problems)
    if root is None:
        raise problems.fatal(1, "the file is empty; it needs 'missions:', as `rootway init` shows")
    decoder = Decoder(problems)
    config: Config | None = decoder.decode(root, Config)
    if config is None:
        raise FileProblemsError(problems.found)
    lines = decoder.lines
    for keys, message in coherence.errors(config, lines, decoder.faulty):
        problems.add(nearest_line(lines, keys), message)
    policy_path = path.parent / config.policy if config.policy else None
    policy = _read_policy(policy_path, lines["policy",], problems) if policy_path else ""
    problems.raise_any()
    warnings = (str(Problem(str(path), lines[keys], message)) for keys, message in coherence.warnings(config, lines))
    return LoadedConfig(
        config=config,
        path=path,
        text=text,
        policy=policy,
        policy_path=policy_path,
        warnings=tuple(itertools.islice(warnings, MAX_PROBLEMS)),
        lines=lines,
    )


def _read_policy(path: Path, line: int, problems: Problems) -> str:
    if "\0" in str(path):
        problems.add(line, "policy is not a file name; name a Cedar file beside the roster")
        return ""
    try:
        return read_text(path, limit=MAX_POLICY_BYTES)
    except FileProblemsError as error:
        problems.add(line, f"policy {error}")
        return ""

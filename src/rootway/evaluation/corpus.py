"""Labelled cases, and the partitions that keep a router from fitting itself to its own test."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Final, Literal, get_args

import msgspec
from msgspec import Struct

from rootway.config.problems import Problems, quoted, suggest
from rootway.contracts.config import Config
from rootway.contracts.errors import ConfigError
from rootway.contracts.terms import Consequence, Tier

Partition = Literal["development", "regression", "challenge", "operator", "holdout", "shadow"]
Observability = Literal["applied", "replayed", "partial", "unobservable"]

PARTITIONS: Final[tuple[Partition, ...]] = get_args(Partition)


class EmptyCorpusError(ConfigError):
    """There is nothing to score, which must never look like success."""


class Case(Struct, frozen=True, kw_only=True, gc=False):
    """One turn and its right answer: `mission`, or anything but `not_mission`, or with neither, no match."""

    ref: str
    """Where the case came from, such as `cases.jsonl:12` or a decision's id. Reports carry this, not the text."""
    text: str
    mission: str | None = None
    not_mission: str | None = None
    thread: str | None = None
    reply: str | None = None
    kind: str | None = None
    severity: Consequence | None = None
    known_failure: bool = False
    observed: Observability = "applied"
    """How the label is known. A guess at what would have happened is routed, for its thread's sake, but not scored."""
    needs: Tier | None = None
    model: str | None = None
    line: int = 0

    @property
    def counts(self) -> bool:
        return self.observed in ("applied", "replayed")


class Corpus(Struct, frozen=True):
    name: str
    cases: tuple[Case, ...]
    partition: Partition = "development"
    path: Path | None = None

    @property
    def sealed(self) -> bool:
        return self.partition == "holdout"

    def digest(self) -> str:
        """The same for the same cases, however they were saved."""
        bare = [msgspec.structs.replace(case, ref="", line=0) for case in self.cases]
        return hashlib.sha256(ascii(msgspec.to_builtins(bare)).encode()).hexdigest()


def text_key(text: str) -> str:
    """The form under which two turns are the same: case, spacing and punctuation do not count."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold())) or text.strip()


def examples_of(config: Config) -> list[str]:
    return [*config.out_of_scope, *(text for mission in config.missions.values() for text in mission.examples)]


def admit(corpora: Sequence[Corpus], missions: Iterable[str], taught: Iterable[str]) -> None:
    """Refuse an empty corpus, an unknown label, and a holdout case that is among the texts that were `taught`."""
    if not corpora:
        raise EmptyCorpusError("empty corpus: there are no cases to score")
    if len({corpus.name for corpus in corpora}) < len(corpora):
        raise ConfigError("two corpora have the same name; give each file once")
    known = dict.fromkeys(missions)
    seen = set(map(text_key, taught)) if any(corpus.sealed for corpus in corpora) else set()
    for corpus in corpora:
        if not any(case.counts for case in corpus.cases):
            raise EmptyCorpusError(f"{corpus.name}: empty corpus: it has no case to score")
        problems = Problems(corpus.name)
        reported: set[str] = set()
        for case in corpus.cases:
            for label in {case.mission, case.not_mission}:
                if label is not None and label not in known and label not in reported:
                    reported.add(label)
                    problems.add(case.line, f"unknown label {quoted(label)}, first seen here; {suggest(label, known)}")
            if corpus.sealed and text_key(case.text) in seen:
                problems.add(
                    case.line,
                    "contaminated holdout: this case is also an example that the router was taught; remove one of them",
                )
        problems.raise_any()

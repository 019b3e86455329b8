"""Counts how often a holdout has been consulted, in a log beside it that travels with it."""

from pathlib import Path

import msgspec
from msgspec import Struct

from rootway.contracts.errors import ConfigError


class Exposure(Struct, frozen=True):
    """Every look at a holdout leaks a little of it, and most of all when the router changes in between."""

    runs: int
    routers: int


class _Look(Struct, frozen=True):
    at: str
    corpus: str
    routers: tuple[str, ...]


def is_sealed(cases: Path) -> bool:
    return _log_of(cases).exists()


def record_exposure(cases: Path, corpus_digest: str, routers: tuple[str, ...], at: str) -> Exposure:
    """Log this look by these routers, named by their digests. Editing the holdout does not reset the count."""
    log = _log_of(cases)
    try:
        with log.open("ab") as file:
            file.write(msgspec.json.encode(_Look(at, corpus_digest, routers)) + b"\n")
        looks = msgspec.json.Decoder(_Look).decode_lines(log.read_bytes())
    except OSError as error:
        raise ConfigError(f"{log}: cannot be written ({error.strerror}), and a holdout's use must be counted") from None
    except msgspec.DecodeError as error:
        raise ConfigError(f"{log}: damaged exposure log ({error}); restore it or remove the broken line") from None
    return Exposure(len(looks), len({router for look in looks for router in look.routers}))


def _log_of(cases: Path) -> Path:
    return cases.with_name(cases.name + ".exposure")

"""Runs a slot's checks on a part, without knowing which part it is."""

import hashlib
import inspect
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Final, Literal, TypeVar

from msgspec import Struct

from rootway.contracts.errors import RootwayError
from rootway.evaluation.gates import Gate, gate
from rootway.evaluation.trial import describe_error

Slot = Literal["scorer", "encoder", "confidence_policy", "provider_selector"]
Stage = Literal["contract_validation", "component_test", "fault_test"]

AWKWARD_TEXTS: Final = (
    "",
    " \n\t ",
    "?!…",
    "🧾" * 40,
    "请退还我的订单",
    "مرحبا \u202e بالعالم",
    "a\x00b",
    "x" * 50_000,
    "log line 17: timeout\n" * 15_000,
)

_Item = TypeVar("_Item")


class ContractError(RootwayError):
    """A part does not keep its slot's contract."""


class Check(Struct, frozen=True):
    """`run` is given the part, and its docstring states the rule."""

    stage: Stage
    run: Callable[[Any], None]


class SuiteReport(Struct, frozen=True, kw_only=True):
    """Each gate is named `stage.check`."""

    gates: tuple[Gate, ...]
    slot: Slot
    part: str
    digest: str
    expected: int
    executed: int
    failures: int
    harness_errors: int
    seconds: float

    def require(self) -> None:
        """Raise unless every check passed, for use in a test."""
        if broken := [f"{row.name}: {row.detail}" for row in self.gates if row.blocks]:
            raise ContractError(f"{self.part} breaks the {self.slot} contract:\n" + "\n".join(broken))


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise ContractError(otherwise)


def expect_same_on_threads(call: Callable[[_Item], object], items: Sequence[_Item]) -> None:
    alone = [call(item) for item in items]
    with ThreadPoolExecutor(8) as pool:
        expect(list(pool.map(call, [*items] * 8)) == alone * 8, "its results change when threads share it")


def run_suite(slot: Slot, part: object, checks: Sequence[Check]) -> SuiteReport:
    start = time.perf_counter()
    gates = [gate("contract_validation.has_checks", bool(checks), f"{len(checks)} checks were found")]
    for check in checks:
        name, rule = f"{check.stage}.{check.run.__name__}", inspect.getdoc(check.run) or ""
        try:
            check.run(part)
        except ContractError as breach:
            gates.append(gate(name, False, f"{rule} But {breach}."))
        except Exception as error:
            gates.append(gate(name, None, f"{rule} But it raised {describe_error(error)}: {error}"))
        else:
            gates.append(gate(name, True, rule))
    return SuiteReport(
        gates=tuple(gates),
        slot=slot,
        part=_definition(part).__qualname__,
        digest=part_digest(part),
        expected=len(checks),
        executed=len(gates) - 1,
        failures=sum(row.status == "failed" for row in gates),
        harness_errors=sum(row.status == "not_measured" for row in gates),
        seconds=time.perf_counter() - start,
    )


def part_digest(part: object) -> str:
    """Evidence is about one version of a part: its name, its source file, its `id` or `version`, and its data."""
    definition = _definition(part)
    source = getattr(inspect.getmodule(definition), "__file__", None)
    marks = (definition.__module__, definition.__qualname__, getattr(part, "id", ""), getattr(part, "version", ""))
    contents = part if isinstance(part, Struct) else None
    return hashlib.sha256(
        ascii((marks, contents)).encode() + (Path(source).read_bytes() if source else b"")
    ).hexdigest()


def _definition(part: object) -> Any:
    return part if inspect.isroutine(part) or inspect.isclass(part) else type(part)

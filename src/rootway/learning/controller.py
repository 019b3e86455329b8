"""The one activation controller, shared by learning, the component ladder and migration.

A pointer names the value that has authority. It moves forward only against a stored packet whose hard gates passed,
and back without any. Each move is one durable transaction, which leaves a receipt and tells every router of the store.
"""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final, Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.errors import InputError, NotFoundError, NotPermittedError
from rootway.contracts.text import well_formed
from rootway.contracts.turn import Principal
from rootway.learning.errors import DamagedArtifactError, GatesFailedError, NothingToRollBackError, StaleProposalError
from rootway.runtime.checks import check_id
from rootway.store import changes, releases
from rootway.store.database import Database

if TYPE_CHECKING:
    from rootway.evaluation.packet import Packet

T = TypeVar("T")

BASELINE: Final = 0
"""The version of a pointer that has never moved. It names no value, and is the floor beneath every rollback."""
MAX_REASON: Final = 10_000

_encode = msgspec.json.encode


class Proposal(Struct, frozen=True, kw_only=True):
    """A value, bound to the packet that judged it and to the version that it was judged against."""

    pointer: str
    value: str
    packet: str
    against: int
    by: str
    at: float

    @property
    def id(self) -> str:
        return address_of(self)


class Activation(Struct, frozen=True, kw_only=True):
    """The receipt of one move. `value`, `previous`, `proposal` and `packet` are addresses of stored documents."""

    pointer: str
    version: int
    action: Literal["activate", "restrict", "rollback"]
    value: str | None
    previous: str | None
    rollback_point: int
    """The version whose value a rollback would restore."""
    by: str
    at: float
    reason: str = ""
    proposal: str | None = None
    packet: str | None = None
    known_issues: tuple[str, ...] = ()
    """The advisory gates that had not passed, and were accepted; or what a rollback could not restore."""
    along: tuple[str, ...] = ()
    """What else a rollback restored."""


def notice_kind(pointer: str) -> str:
    """The kind under which a pointer's receipts reach `Notices.watch`."""
    return f"activation:{pointer}"


def address_of(document: object) -> str:
    return _address(_encode(document))


class Controller:
    """Every method waits for the store. Documents go to the ledger's database, so they must hold no user's text."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._planned: list[Activation] | None = None

    @contextmanager
    def together(self) -> Iterator["Controller"]:
        """A controller whose moves, each of another pointer, are made in one transaction when the block ends."""
        planner = Controller(self._db)
        planned = planner._planned = []
        yield planner
        self._commit(planned)

    def keep(self, document: object) -> str:
        """Store a value or a packet for good, and return its address."""
        body = _encode(document)
        releases.put_document(self._db, _address(body), body)
        return _address(body)

    def read(self, address: str, kind: type[T]) -> T:
        body = releases.get_document(self._db, address)
        if body is None or _address(body) != address:
            fault = "it is missing from the store" if body is None else "its content does not match its address"
            raise DamagedArtifactError(f"damaged artifact {address}: {fault}")
        return _decode(body, kind, address)

    def packet(self, address: str) -> "Packet":
        from rootway.evaluation.packet import Packet

        return self.read(address, Packet)

    def current(self, pointer: str) -> Activation | None:
        body = releases.latest(self._db, pointer)
        return None if body is None else _decode(body, Activation, pointer)

    def version(self, pointer: str) -> int:
        current = self.current(pointer)
        return current.version if current else BASELINE

    def value(self, pointer: str, kind: type[T]) -> T | None:
        """What has authority now; None at the baseline."""
        current = self.current(pointer)
        return self.read(current.value, kind) if current and current.value else None

    def history(self, pointer: str) -> list[Activation]:
        """Every receipt, oldest first."""
        return [_decode(body, Activation, pointer) for body in releases.history(self._db, pointer)]

    def propose(self, pointer: str, value: object, packet: "Packet", *, against: int, by: Principal) -> Proposal:
        """Record a candidate, passed or not. `against` is the pointer's version from before the evidence was taken."""
        require_operator(by)
        proposal = Proposal(
            pointer=pointer, value=self.keep(value), packet=self.keep(packet), against=against, by=by.id, at=time.time()
        )
        releases.put_proposal(self._db, self.keep(proposal), pointer, proposal.at)
        return proposal

    def proposal(self, id: str) -> Proposal:
        check_id(id, "a candidate's id")
        if not releases.is_proposal(self._db, id):
            raise NotFoundError(f"no candidate has the id {id!r}")
        return self.read(id, Proposal)

    def proposals(self, pointer: str, limit: int = 20) -> list[Proposal]:
        """Newest first."""
        return [self.read(id, Proposal) for id in self.proposal_ids(pointer, limit)]

    def proposal_ids(self, pointer: str, limit: int) -> list[str]:
        return releases.newest_proposals(self._db, pointer, limit)

    def activate(self, id: str, *, by: Principal, reason: str = "") -> Activation:
        """Give a proposal's value authority, if its stored packet allows that and nothing has moved since."""
        require_operator(by)
        proposal = self.proposal(id)
        packet = self.packet(proposal.packet)
        self.read(proposal.value, object)
        if packet.blocking or not any(gate.hard for gate in packet.gates):
            failed = "; ".join(f"{gate.name} ({gate.detail})" for gate in packet.blocking) or "it has no hard gate"
            raise GatesFailedError(f"the gates refuse candidate {id}: {failed}")
        current = self.current(proposal.pointer)
        if (version := current.version if current else BASELINE) != proposal.against:
            raise StaleProposalError(
                f"candidate {id} was judged against version {proposal.against} of {proposal.pointer}, "
                f"which is now at version {version}; gather the evidence again"
            )
        receipt = _next(proposal.pointer, current, "activate", proposal.value, by, reason)
        issues = tuple(f"{gate.name}: {gate.detail}" for gate in packet.gates if gate.status != "passed")
        return self._move(replace(receipt, proposal=id, packet=proposal.packet, known_issues=issues))

    def restrict(self, pointer: str, value: object, *, against: int, by: Principal, reason: str = "") -> Activation:
        """Move without evidence. Only for a value that gives nothing new any authority over a turn."""
        require_operator(by)
        current = self.current(pointer)
        if (current.version if current else BASELINE) != against:
            raise _moved_meanwhile(pointer)
        return self._move(_next(pointer, current, "restrict", self.keep(value), by, reason))

    def rollback(
        self,
        pointer: str,
        *,
        by: Principal,
        reason: str = "",
        to: int | None = None,
        against: int | None = None,
        along: Sequence[str] = (),
        known_issues: Sequence[str] = (),
    ) -> Activation:
        """Restore the rollback point, or the earlier one `to`. Again and again, it ends at the baseline."""
        require_operator(by)
        moves = self.history(pointer)
        if not moves or moves[-1].value is None:
            raise NothingToRollBackError("nothing to roll back: the factory baseline is active")
        current, points = moves[-1], rollback_points(moves)
        if against not in (None, current.version):
            raise _moved_meanwhile(pointer)
        if to is not None and to not in points:
            raise InputError(f"version {to} is no rollback point of {pointer}; those are {', '.join(map(str, points))}")
        version = points[0] if to is None else to
        receipt = _next(pointer, current, "rollback", None, by, reason)
        receipt = replace(receipt, rollback_point=BASELINE, along=tuple(along), known_issues=tuple(known_issues))
        if version != BASELINE:
            restored = moves[version - 1]
            if restored.value:
                self.read(restored.value, object)
            kept = {name: getattr(restored, name) for name in ("value", "rollback_point", "proposal", "packet")}
            receipt = replace(receipt, **kept)
        return self._move(receipt)

    def _move(self, receipt: Activation) -> Activation:
        if self._planned is None:
            self._commit([receipt])
        else:
            self._planned.append(receipt)
        return receipt

    def _commit(self, receipts: Sequence[Activation]) -> None:
        with self._db.transaction() as transaction:
            for receipt in receipts:
                if not releases.claim_version(transaction, receipt.pointer, receipt.version, _encode(receipt)):
                    raise _moved_meanwhile(receipt.pointer)
                changes.append(transaction, notice_kind(receipt.pointer), receipt.pointer, receipt.at, receipt)


def rollback_points(moves: Sequence[Activation]) -> list[int]:
    """The versions that one rollback after another would restore, the baseline last."""
    points: list[int] = []
    receipt = moves[-1] if moves else None
    while receipt and receipt.value is not None:
        points.append(receipt.rollback_point)
        receipt = moves[receipt.rollback_point - 1] if receipt.rollback_point else None
    return points


def _next(
    pointer: str,
    current: Activation | None,
    action: Literal["activate", "restrict", "rollback"],
    value: str | None,
    by: Principal,
    reason: str,
) -> Activation:
    if not isinstance(reason, str) or len(reason) > MAX_REASON:
        raise InputError(f"a reason must be text of at most {MAX_REASON:,} characters")
    version, previous = (current.version, current.value) if current else (BASELINE, None)
    return Activation(
        pointer=pointer,
        version=version + 1,
        action=action,
        value=value,
        previous=previous,
        rollback_point=version if previous else BASELINE,
        by=by.id,
        at=time.time(),
        reason=well_formed(reason),
    )


def require_operator(by: Principal) -> None:
    if not by.oversees:
        raise NotPermittedError("only an operator directs learning and migration")


def _moved_meanwhile(pointer: str) -> StaleProposalError:
    return StaleProposalError(f"someone else has just changed {pointer}; look at it again")


def _decode(body: bytes, kind: type[T], name: str) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedArtifactError(f"damaged artifact {name}: {error}") from None


def _address(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:20]

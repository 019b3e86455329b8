"""The fixed ladder by which a replaceable part earns authority. These are its rules; the caller keeps the state."""

from typing import Final, Literal, get_args

import msgspec
from msgspec import Struct

from rootway.contracts.errors import InputError, NotPermittedError
from rootway.contracts.turn import Principal
from rootway.evaluation.gates import Gate, gate
from rootway.evaluation.packet import Packet
from rootway.evaluation.suites.harness import Slot, SuiteReport

Level = Literal[
    "design_contract",
    "contract_validation",
    "component_test",
    "fault_test",
    "replay",
    "shadow",
    "limited_authority",
    "production_authority",
]
Fate = Literal["accepted", "repaired", "replaced", "rejected"]

LEVELS: Final[tuple[Level, ...]] = get_args(Level)

# The partitions that a packet must cover to reach each level that a contract suite alone cannot give.
_PARTITIONS_NEEDED: Final[dict[Level, tuple[str, ...]]] = {
    "replay": (),
    "shadow": ("shadow",),
    "limited_authority": ("shadow", "regression"),
    "production_authority": ("shadow", "regression", "holdout"),
}


class Move(Struct, frozen=True):
    level: Level
    at: float
    by: str
    reason: str
    gates: tuple[Gate, ...] = ()


class Component(Struct, frozen=True, kw_only=True):
    """One version of a part. `origin` says who or what wrote it, and no gate reads it, nor `fate` and `defect`."""

    slot: Slot
    name: str
    digest: str
    origin: str = ""
    moves: tuple[Move, ...] = ()
    fate: Fate | None = None
    defect: str | None = None

    @property
    def level(self) -> Level:
        return self.moves[-1].level if self.moves else LEVELS[0]


def requirements(component: Component, level: Level, suite: SuiteReport, packet: Packet | None) -> tuple[Gate, ...]:
    """The gates to `level`. Each level asks again for all that the lower ones did, and cites no earlier result."""
    stages = LEVELS[: LEVELS.index(level) + 1]
    same_part = (suite.slot, suite.digest) == (component.slot, component.digest)
    gates = [gate("suite_is_of_this_part", same_part, "the contract suite must have run on this very version")]
    gates += [row for row in suite.gates if row.name.partition(".")[0] in stages]
    if level not in _PARTITIONS_NEEDED:
        return tuple(gates)
    if packet is None:
        return (*gates, gate("has_packet", None, f"{level} needs an evidence packet"))
    bound = packet.candidate.details.get(component.slot) == component.digest
    gates.append(gate("packet_is_of_this_part", bound, "the candidate must have had this very version in its slot"))
    gates.append(gate("has_baseline", packet.baseline is not None, "it must be compared with what runs now"))
    covered = {corpus.partition for corpus in packet.corpora}
    gates += [gate(f"covers_{name}", name in covered, f"it needs {name} cases") for name in _PARTITIONS_NEEDED[level]]
    return (*gates, *packet.gates)


def promote(
    component: Component, suite: SuiteReport, packet: Packet | None = None, *, by: Principal, reason: str, now: float
) -> Component:
    """One level up, or a NotPermittedError that names each gate in the way."""
    if not by.oversees:
        raise NotPermittedError("only an operator promotes a part")
    if component.level == LEVELS[-1]:
        raise InputError(f"{component.name} already has production authority")
    level = LEVELS[LEVELS.index(component.level) + 1]
    gates = requirements(component, level, suite, packet)
    if blocking := [f"{row.name} ({row.detail})" for row in gates if row.blocks]:
        raise NotPermittedError(f"{component.name} cannot reach {level}: {'; '.join(blocking)}")
    return _moved(component, Move(level, now, by.id, reason, gates))


def demote(component: Component, level: Level, *, by: Principal, reason: str, now: float) -> Component:
    """Any number of levels down, with no evidence asked for."""
    if level not in LEVELS[: LEVELS.index(component.level)]:
        raise InputError(f"{level} is not below {component.level}")
    return _moved(component, Move(level, now, by.id, reason))


def _moved(component: Component, move: Move) -> Component:
    return msgspec.structs.replace(component, moves=(*component.moves, move))

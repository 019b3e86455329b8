"""The replay driver: answers `decide` from a sealed record."""

from rootway.contracts.authority import Authority
from rootway.contracts.record import Record
from rootway.engine import requests
from rootway.engine.commit import Committed
from rootway.engine.decide import SOURCE_OF, decide, drive
from rootway.engine.state import EffectiveState

_READ_FROM_WORDS = ("lexical", "rule", "hint")


def recorded_answer(record: Record, authority: Authority | None, request: requests.Request) -> object:
    evidence, findings = record.decision.evidence, record.findings
    match request:
        case requests.Score():
            read = tuple([item for item in evidence if item.source in _READ_FROM_WORDS])
            return requests.Scored(read, findings.private, findings.second) if read else None
        case requests.ReadAuthority():
            return authority
        case requests.CheckEffect():
            return findings.had_effect
        case requests.Keep():
            return findings.kept
    return next((item for item in evidence if item.source == SOURCE_OF[type(request)]), None)


def redecide(state: EffectiveState, record: Record, authority: Authority | None) -> Committed:
    return drive(decide(state, record.intake), lambda request: recorded_answer(record, authority, request))

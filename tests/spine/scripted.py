"""Drives `decide` with evidence that a test has written out."""

from functools import cache

from rootway.contracts.authority import Authority
from rootway.contracts.config import Config
from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.contracts.evidence import Evidence
from rootway.contracts.missions import Duty, Mission
from rootway.contracts.record import Intake
from rootway.contracts.thread import NEW_THREAD
from rootway.contracts.turn import Principal
from rootway.engine import requests
from rootway.engine.decide import decide, drive
from rootway.engine.state import EffectiveState, Manifest
from rootway.routing.policy import Policy

ROSTER = {
    "plain": Mission(),
    "twin": Mission(),
    "asks": Mission(effects="irreversible"),
    "shut": Mission(access="blocked"),
    "secret": Mission(data="local_only"),
    "hidden": Mission(directed_only=True, data="local_only"),
}


@cache
def state_with(general: Duty | None = None, cedar=""):
    config = Config(missions=ROSTER, general=general)
    return EffectiveState(Manifest(config=config, policy=Policy(), cedar=cedar, components={}))


def scored(source="lexical", unowned=0.0, note="request", **chances):
    return Evidence(source, tuple(chances), tuple(chances.values()), unowned, note)


def decided(said=None, *, lexical=None, second=None, answers=(), state=None, executing=True, **intake):
    """The commit, and the requests that led to it. `answers` are by type of request."""
    replies = {
        requests.Score: requests.Scored((lexical or scored(plain=0.99, twin=0.01),), 0.0, second),
        requests.ReadAuthority: Authority(7),
        requests.Keep: True,
        requests.CheckEffect: False,
        **dict(answers),
    }
    directives = Directives(**said) if said else NO_DIRECTIVES
    terms = {"principal": Principal("ann"), "thread": "t", "snapshot": NEW_THREAD} | intake
    asked = []
    steps = decide(state or state_with(), Intake("id", 100.0, directives=directives, **terms), executing)
    committed = drive(steps, lambda request: asked.append(request) or replies.get(type(request)))
    assert committed.error is None
    return committed, asked

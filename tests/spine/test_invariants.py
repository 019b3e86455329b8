"""Each test tries to break one invariant of the engine, with any evidence and any fault that a driver could give it."""

import ast
from functools import cache
from pathlib import Path

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct

import rootway
from rootway.contracts.authority import Authority
from rootway.contracts.decision import Clarification
from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.contracts.evidence import Evidence
from rootway.contracts.missions import Duty
from rootway.contracts.record import Intake, Record
from rootway.contracts.thread import Head, Orders, Question, Snapshot
from rootway.contracts.turn import Principal
from rootway.engine import requests
from rootway.engine.decide import SOURCE_OF, decide, drive
from rootway.engine.replay import redecide
from rootway.engine.state import EffectiveState
from rootway.routing.budget import DEPTH
from rootway.routing.policy import DIRECTED
from tests.spine.scripted import ROSTER, state_with

SOURCE = Path(rootway.__file__).parent
names = st.sampled_from(list(ROSTER))
several = st.lists(names, max_size=2, unique=True).map(tuple)


def maybe(strategy, one_in=4):
    return st.integers(1, one_in).flatmap(lambda n: strategy if n == one_in else st.none())


@st.composite
def scores(draw, source, among):
    missions = draw(st.permutations(list(among)))
    weights = [draw(st.sampled_from([0.001, 0.001, 0.1, 1, 1, 30, 500])) for _ in range(len(missions) + 1)]
    *chances, unowned = (weight / sum(weights) for weight in weights)
    note = draw(st.sampled_from(["", "remark", "request"]))
    return Evidence(source, tuple(missions), tuple(sorted(chances, reverse=True)), unowned, note)


directives = st.just(NO_DIRECTIVES) | st.builds(
    Directives,
    command=maybe(st.sampled_from(["approve", "deny", "why", "help"]), 12),
    assignment=maybe(names),
    standing=maybe(names, 8),
    references=several,
    exclusions=several,
    corrected_to=maybe(names, 8),
    correction=st.booleans(),
    has_request=st.sampled_from([True, True, True, False]),
    answer=maybe(st.sampled_from(["yes", "no"])),
    choice=maybe(names | st.integers(-1, 4)),
)
heads = st.builds(
    Head,
    latest=st.just("earlier"),
    last_work=st.sampled_from([None, "earlier"]),
    owner=maybe(names | st.just("removed"), 2),
    owner_at=st.sampled_from([0.0, 1e9]),
    private=st.booleans(),
    question=maybe(st.just(Question("earlier", Clarification("ambiguous", ("asks", "plain")), True, False))),
)
intakes = st.builds(
    Intake,
    id=st.just("id"),
    at=st.just(1e9),
    principal=st.builds(Principal, st.just("p"), st.sampled_from(["operator", "user", "user", "metrics"])),
    thread=st.just("t"),
    directives=directives,
    snapshot=st.builds(Snapshot, heads, st.builds(Orders, maybe(names, 6)), st.booleans(), maybe(st.just("earlier"))),
    has_encoder=st.booleans(),
    model_from=st.sampled_from([None, "low", "high"]),
    requested=maybe(names, 6),
)
authorities = st.builds(
    Authority, st.just(1), st.dictionaries(names, st.sampled_from(["approval", "blocked"]), max_size=2)
)


class Run(Struct):
    state: EffectiveState
    intake: Intake
    authority: Authority | None
    asked: list
    answers: list
    committed: object

    @property
    def decision(self):
        return self.committed.decision


@st.composite
def runs(draw):
    """A whole turn, whose every request gets a plausible answer, an out-of-bounds one, or none."""
    state, intake = state_with(draw(maybe(st.just(Duty()), 2))), draw(intakes)
    authority = None if draw(st.integers(0, 9)) == 9 else draw(authorities)
    asked, answers = [], []

    def invent(request):
        if isinstance(request, requests.ReadAuthority):
            return authority
        if draw(st.integers(0, 11)) == 11:
            return None
        if isinstance(request, requests.Score):
            lexical = draw(scores("lexical", ROSTER))
            hint = draw(maybe(st.sampled_from(["corrected", "confusion_pair"])))
            hints = (Evidence("hint", lexical.missions[:1], note=hint, opposes=True),) if hint else ()
            private = sum(
                s for m, s in zip(lexical.missions, lexical.strengths, strict=True) if ROSTER[m].data != "any"
            )
            return requests.Scored((lexical, *hints), private, draw(maybe(names)))
        if isinstance(request, requests.CheckEffect | requests.Keep):
            return draw(st.booleans())
        source = draw(maybe(st.sampled_from(["approval", "assignment"]), 10)) or SOURCE_OF[type(request)]
        if isinstance(request, requests.Encode):
            return draw(scores(source, draw(maybe(st.just(ROSTER), 10)) or request.candidates))
        return Evidence(source, (draw(names),))

    def answer(request):
        asked.append(request)
        answers.append(invent(request))
        return answers[-1]

    return Run(state, intake, authority, asked, answers, drive(decide(state, intake, executing=True), answer))


many = settings(max_examples=250)


@many
@given(runs())
def test_only_an_open_mission_under_known_authority_gets_a_permit(run):
    decision, permit = run.decision, run.committed.permit
    assert run.committed.error is None
    assert (permit is not None) == (decision.ruling.verdict == "allowed" and decision.disposition != "control")
    if run.authority is None:
        assert decision.disposition == "router_failure"
    if permit is not None:
        assert permit.mission == (decision.mission or "general")
        assert permit.mission not in ("asks", "shut", *run.authority.missions)
        assert (permit.data, permit.approved, run.intake.principal.role != "metrics") == (decision.data, False, True)


@many
@given(runs())
def test_no_short_circuit_skips_governance_and_it_is_asked_once_after_all_thought(run):
    kinds = [type(request) for request in run.asked]
    if run.decision.disposition != "router_failure":
        assert kinds.count(requests.ReadAuthority) == 1
        assert set(kinds[kinds.index(requests.ReadAuthority) + 1 :]) <= {requests.Keep}


def reference_target(claims):
    """Precedence among directives, as plainly as it can be written."""
    excluded = claims["exclusion"].missions if "exclusion" in claims else ()
    for source in ("assignment", "correction", "answer"):
        if source in claims:
            return claims[source].missions[0]
    for source in ("requested", "standing"):
        if source in claims and claims[source].missions[0] not in excluded:
            return claims[source].missions[0]
    return None


@many
@given(runs())
def test_a_directed_target_is_never_replaced_and_only_it_is_certain(run):
    decision = run.decision
    claims = {evidence.source: evidence for evidence in decision.evidence}
    if not decision.steps:
        return
    if target := reference_target(claims):
        assert decision.candidates[0].mission == target
        assert decision.mission in (target, None) or decision.ruling.verdict == "denied"
        assert (decision.confidence.grade, decision.override, decision.rung) == ("certain", None, "intuition")
        assert decision.disposition != "no_match"
    else:
        assert decision.confidence.grade != "certain"
        assert decision.candidates == () or decision.candidates[0].source not in DIRECTED
        if decision.disposition in ("routed", "authorization_required") and decision.mission:
            assert decision.mission not in (claims["exclusion"].missions if "exclusion" in claims else ())
            assert decision.mission != "hidden" or decision.candidates[0].source == "reference"


@many
@given(runs())
def test_a_lower_tier_wins_only_through_a_named_row(run):
    decision = run.decision
    if len(decision.steps) > 1 and decision.mission and decision.steps[0].finalists[:1] != (decision.mission,):
        lexical = next(evidence for evidence in decision.evidence if evidence.source == "lexical")
        had_leader = (
            lexical.strengths[0] >= run.state.policy.strong and lexical.missions[0] == decision.steps[0].finalists[0]
        )
        assert decision.override or not had_leader or decision.candidates[0].source == "tie_break"


@many
@given(runs())
def test_escalation_is_monotonic_and_no_rung_is_asked_twice(run):
    depths = [DEPTH[step.rung] for step in run.decision.steps]
    assert depths == sorted(set(depths))
    assert len({type(request) for request in run.asked}) == len(run.asked)
    assert requests.Encode not in map(type, run.asked) or run.intake.has_encoder
    assert requests.AskModel not in map(type, run.asked) or run.intake.model_from


@many
@given(runs())
def test_evidence_is_kept_verbatim_and_reasoning_stays_within_its_candidates(run):
    for request, answer in zip(run.asked, run.answers, strict=True):
        if isinstance(answer, requests.Scored):
            assert set(answer.evidence) <= set(run.decision.evidence)
        elif isinstance(answer, Evidence):
            in_bounds = answer.source == SOURCE_OF[type(request)] and set(answer.missions) <= set(request.candidates)
            assert any(kept is answer for kept in run.decision.evidence) == in_bounds
            assert "hidden" not in request.candidates


@many
@given(runs())
def test_a_plausibly_private_turn_stays_local_also_for_routing_thought(run):
    decision = run.decision
    plausible = run.committed.findings.private >= run.state.policy.private
    if decision.steps and (
        plausible or (decision.mission in ("secret", "hidden") and decision.disposition == "routed")
    ):
        assert decision.data == "local_only"
    for request in run.asked:
        assert not (isinstance(request, requests.AskModel) and plausible and request.data == "any")


@many
@given(runs())
def test_a_sealed_record_replays_exactly_under_its_one_state(run):
    record = Record(run.decision, run.intake, run.committed.findings, b"", 0, 0)
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(record), type=Record)
    state = state_with(run.state.config.general)
    assert stored.decision.state == state.id
    assert redecide(state, stored, run.authority).decision == run.decision
    assert 0 <= run.decision.confidence.separation <= 1


def test_a_state_is_addressed_by_its_content():
    assert state_with.__wrapped__(Duty()).id == state_with(Duty()).id != state_with().id


@cache
def syntax_trees():
    return {path.relative_to(SOURCE): ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}


def test_only_governance_builds_a_permit():
    def builds(node):
        if not isinstance(node, ast.Call):
            return False
        copied = ast.unparse(node.func).endswith("replace") and node.args and "permit" in ast.unparse(node.args[0])
        return copied or ast.unparse(node.func).split(".")[-1] == "Permit"

    builders = {path.as_posix() for path, tree in syntax_trees().items() if any(map(builds, ast.walk(tree)))}
    assert builders == {"governance/governor.py"}


def test_no_contract_can_carry_a_permit():
    for path, tree in syntax_trees().items():
        if path.parts[0] in ("contracts", "routing", "memory", "agents", "environment", "providers", "learning"):
            assert "Permit" not in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}, path


CORE = ("contracts", "routing", "governance", "memory", "engine", "shaping", "providers")


def test_the_core_does_no_io_and_reads_no_clock():
    for path, tree in syntax_trees().items():
        if path.parts[0] in CORE:
            imported = {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names}
            imported |= {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
            assert not imported & {"time", "os", "socket", "asyncio", "sqlite3", "aiohttp", "subprocess", "logging"}, (
                path
            )


def test_only_adapters_name_a_vendor():
    for path, tree in syntax_trees().items():
        if path.parts[0] in (*CORE, "agents", "environment", "runtime", "store"):
            source = ast.unparse(tree).lower()
            assert not [vendor for vendor in ("openai", "anthropic", "gemini", "ollama") if vendor in source], path

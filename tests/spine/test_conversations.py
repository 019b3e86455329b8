"""Routing as a caller sees it, with the real encoder."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from rootway import InputError, Principal, RootwayError, Router
from rootway.routing.policy import Policy, Row
from rootway.runtime import retention
from rootway.runtime.live import Parts
from tests.spine.support import ALWAYS_ENCODING, DRAFT, REFUND, RESTART
from tests.waiting import eventually


def missions(router, *turns, thread="t"):
    return [router.route(text, thread).mission for text in turns]


def test_a_release_of_one_mission_leaves_an_order_for_another_standing(router):
    turns = ("/use writing", "stop using billing", "we're done with billing. restart the server", "stop using writing")
    made = [router.route(text, "t") for text in turns]
    assert [d.control or d.mission for d in made] == ["use", "acknowledge", "writing", "release"]


def test_back_to_normal_is_a_command_only_where_there_is_an_order_to_end(router):
    before, _, ended, after = (router.route(text, "t") for text in ("go back to normal", "/use billing") * 2)
    assert (before.control, ended.disposition, ended.control, after.control) == (None, "control", "release", "use")
    assert router.replay().different == 0


def test_a_decision_has_the_public_fields(router):
    decision = router.route("why was I charged twice this month?", thread="t1")
    assert (decision.mission, decision.disposition, decision.confidence.grade) == ("billing", "routed", "high")
    assert decision.candidates[0].mission == "billing"
    shown = json.loads(json.dumps(decision.to_dict()))
    assert (shown["id"], shown["mission"], shown["disposition"]) == (decision.id, "billing", "routed")
    assert "Routed to billing" in decision.explain()


async def test_async_routing_agrees_with_sync(router):
    for text in (REFUND, "my laptop cannot reach the office network", "asdf qwer", "@writing hello"):
        ours, theirs = router.route(text), await router.aroute(text)
        assert (ours.mission, ours.evidence) == (theirs.mission, theirs.evidence)


@pytest.mark.parametrize("text", ["asdkjh qweoiu zzz", "how long do I boil an egg", "", "   ", "🎉🎉", "\ud800\x00"])
def test_what_no_mission_owns_is_a_no_match_with_finalists(router, text):
    decision = router.route(text)
    assert (decision.disposition, decision.mission) == ("no_match", None)
    assert decision.candidates


@pytest.mark.parametrize("text", [None, b"refund", 7, ["refund"], "x" * 4_000_001], ids=type)
def test_a_turn_that_is_not_text_of_a_sane_size_is_refused(router, text):
    with pytest.raises(InputError, match="a turn"):
        router.route(text)


@pytest.mark.parametrize("thread", ["", 7, "a\x1fb", "x" * 513])
def test_a_bad_thread_id_is_refused(router, thread):
    with pytest.raises(InputError, match="thread"):
        router.route(REFUND, thread)


def test_a_path_given_to_the_constructor_is_pointed_to_from_file():
    with pytest.raises(InputError, match="from_file"):
        Router("rootway.yaml")


def test_a_follow_up_stays_only_in_a_thread(router):
    assert missions(router, REFUND, "go ahead") == ["billing", "billing"]
    assert missions(router, REFUND, "go ahead", thread=None) == ["billing", None]


def test_history_does_not_drown_a_new_request(router):
    assert missions(router, *[REFUND, "thanks, and the other one?"] * 10, "restart the server")[-2:] == [
        "billing",
        "servers",
    ]


def test_a_stale_thread_gives_no_continuity(open_router):
    router = open_router(parts=Parts(policy=Policy(fresh_seconds=0)))
    assert missions(router, REFUND, "go ahead") == ["billing", None]


def test_a_question_in_the_reply_is_evidence_for_staying(router):
    router.observe(router.route(REFUND, "t"), reply="Which card should it go back to?")
    continuity = next(e for e in router.route("the blue one", "t").evidence if e.source == "continuity")
    assert continuity.note == "asked"


def test_threads_belong_to_a_principal_and_user(router):
    router.route(REFUND, "t", user="ann")
    assert router.route("go ahead", "t", user="bob").mission is None
    assert router.route("go ahead", "t", principal=Principal("other", user="ann")).mission is None
    assert router.route("go ahead", "t", user="ann").mission == "billing"


def test_typed_beats_requested_beats_standing(router):
    used = router.route("/use writing", "t")
    assert (used.disposition, used.mission) == ("control", "writing")
    assert router.route(REFUND, "t").mission == "writing"
    assert router.route(REFUND, "t", mission="servers").mission == "servers"
    assert router.route(f"@health {REFUND}", "t", mission="servers").mission == "health"
    assert missions(router, REFUND, f"/use auto\n{RESTART}") == ["writing", "servers"]


def test_an_unknown_requested_mission_names_the_likely_one(router):
    with pytest.raises(RootwayError, match="no mission is named 'sales'"):
        router.route(REFUND, mission="sales")


def test_an_exclusion_holds_for_the_turn_or_the_thread(router):
    assert router.route(f"keep billing out of this. {REFUND}", "t").mission != "billing"
    assert router.route(REFUND, "t").mission == "billing"
    router.route("/use billing", "t")
    router.route("don't use billing anymore", "t")
    assert "billing" not in missions(router, REFUND, "go ahead")
    assert missions(router, "/use auto", REFUND) == [None, "billing"]


@pytest.mark.parametrize("sender", [{"typed": False}, {"principal": Principal("bot", "agent")}])
def test_words_that_are_not_the_operators_give_no_directives(router, sender):
    assert router.route(f"@writing {REFUND}", "t", **sender).confidence.evidence_class != "authoritative"
    assert router.route("/use writing", "t", **sender).disposition != "control"


def test_an_unknown_name_gets_a_question_that_the_next_turn_answers(router):
    asked = router.route("@zebra please look at this", "t")
    assert (asked.disposition, asked.mission) == ("clarification_required", None)
    answered = router.route("writing", "t")
    assert (answered.mission, answered.follows) == ("writing", asked.id)
    assert router.runtime.texts.request_of(answered.id) == "@zebra please look at this"


def test_an_answer_completes_a_standing_assignment(router):
    assert router.route("/use zebra", "t").disposition == "clarification_required"
    assert missions(router, "servers", REFUND) == ["servers", "servers"]


TWINS = {
    "billing": {
        "description": "Close an account.",
        "aliases": [],
        "examples": ["close the account", "shut the account"],
    },
    "servers": {"description": "Close an account.", "examples": ["close the account", "shut the account"]},
}


@pytest.mark.parametrize("answer", ["2", "the second one", "NAME"])
def test_costly_doubt_is_asked_about(open_router, answer):
    router = open_router(**{name: twin | {"effects": "irreversible", "access": "open"} for name, twin in TWINS.items()})
    asked = router.route("close the account", "t")
    assert asked.disposition == "clarification_required"
    assert set(asked.clarification.options) == {"billing", "servers"}
    second = asked.clarification.options[1]
    assert f"2. {second}" in asked.message
    assert router.route(answer.replace("NAME", second), "t").mission == second


def test_cheap_doubt_is_accepted_and_flagged(open_router):
    decision = open_router(**TWINS).route("close the account")
    assert decision.mission in TWINS
    assert (decision.confidence.uncertain, decision.confidence.grade) == (True, "low")


def test_history_breaks_only_a_genuine_tie(open_router, tmp_path):
    wide = Parts(policy=Policy(tie_band=0.3))
    router = open_router(tmp_path / "state", wide, **TWINS)
    router.correct(router.route("@billing shut the account"), "servers")
    tied = router.route("close the account")
    assert (tied.mission, tied.candidates[0].source) == ("servers", "tie_break")
    unlike = open_router(tmp_path / "state", wide, **TWINS | {"servers": TWINS["servers"] | {"needs": "frontier"}})
    assert all(evidence.source != "tie_break" for evidence in unlike.route("close the account").evidence)


def test_a_second_request_is_named(router):
    decision = router.route("Refund order 7731. Also, restart the web server.")
    assert {decision.mission, decision.also} == {"billing", "servers"}


def test_a_directed_only_mission_is_reached_only_by_name(open_router):
    router = open_router(servers={"directed_only": True})
    decision = router.route(RESTART)
    assert decision.disposition == "no_match"
    assert "servers" not in [candidate.mission for candidate in decision.candidates]
    assert missions(router, REFUND, RESTART, f"@servers {RESTART}") == ["billing", None, "servers"]


def test_without_an_encoder_it_routes_in_a_named_mode(open_router):
    router = open_router(encoder={"model": None})
    decision = router.route(REFUND)
    assert (decision.mission, decision.modes, decision.confidence.degraded) == (
        "billing",
        ("no-routing-reasoning",),
        True,
    )


def test_a_failing_encoder_leaves_the_fast_result_and_recovers(open_router, monkeypatch):
    router = open_router(parts=ALWAYS_ENCODING)
    monkeypatch.setattr("rootway.runtime.modes.RECOVERY_SECONDS", 0)
    router.route(REFUND, "t")
    with monkeypatch.context() as broken:
        broken.setattr(type(router.runtime.live.encoder), "encode", lambda *_: 1 / 0)
        decision = router.route("the office network feels slow", "t")
    assert decision.disposition == "routed"
    assert "no-routing-reasoning" in decision.modes
    modes = [router.route("the office network feels slow").modes for _ in range(5)]
    assert modes[1] == ("no-routing-reasoning",), "one success is not a recovery"
    assert modes[-1] == ()


def test_a_defect_is_a_router_failure_and_never_a_guess(open_router):
    router = open_router(parts=Parts(policy=replace(Policy(), rows=(Row("only", ("assignment",), "accept"),))))
    decision = router.route(REFUND)
    assert (decision.disposition, decision.mission) == ("router_failure", None)
    assert router.replay().different == 0


def test_a_router_is_safe_to_share_between_threads(open_router, tmp_path):
    router = open_router(tmp_path / "state")

    def converse(number):
        text, mission = [(REFUND, "billing"), (RESTART, "servers"), (DRAFT, "writing")][number % 3]
        return missions(router, text, "go ahead", thread=f"t{number}") == [mission, mission]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(converse, range(200)))
    assert len(list(router.decisions(limit=None))) == 400


def test_a_batch_gives_what_single_turns_give(router):
    texts = [REFUND, "my laptop cannot reach the office network", "asdf qwer", f"@writing {RESTART}"] * 30
    assert [d.evidence for d in router.route_many(iter(texts))] == [router.route(text).evidence for text in texts]
    with pytest.raises(InputError, match="list of turns"):
        router.route_many(REFUND)


def test_memory_stays_bounded_however_many_threads_come(router, monkeypatch):
    monkeypatch.setattr(retention, "DECISIONS_IN_MEMORY", 50)
    for number in range(300):
        router.route("@billing hello", f"thread {number}")

    def rows(table):
        with router.runtime.store.facts.session() as session:
            return session.execute(f"SELECT count(*) FROM {table}")[0][0]

    router.runtime.recorder.flush()
    eventually(lambda: max(map(rows, ("threads", "decisions", "content"))) <= 51)


def test_a_reload_swaps_the_roster_and_a_broken_one_is_refused(router, roster):
    before = router.route(REFUND)
    roster.write_text(roster.read_text().replace("billing:", "money:"))
    router.reload()
    after = router.route(REFUND)
    assert (after.mission, after.state != before.state) == ("money", True)
    roster.write_text("missions: [")
    with pytest.raises(RootwayError, match=r"rootway\.yaml:\d"):
        router.reload()
    assert router.route(REFUND).state == after.state


def test_a_closed_router_says_so(roster, router):
    with Router.from_file(roster, ":memory:") as other:
        pass
    other.close()
    with pytest.raises(InputError, match="closed"):
        other.route(REFUND)


@pytest.mark.parametrize(
    ("text", "leaves"),
    [
        ("who won the world cup in 2018", True),
        ("how do i make pancakes", True),
        ("what is the reference number?", False),
        ("how long will that take?", False),
        ("thanks", False),
    ],
)
def test_an_unrelated_question_leaves_the_thread_only_if_general_can_take_it(open_router, text, leaves):
    assert missions(open_router(general={}), REFUND, text)[1] == (None if leaves else "billing")
    assert missions(open_router(), REFUND, text)[1] == "billing"


def test_an_excluded_missions_work_does_not_fall_to_an_implausible_one(router):
    assert router.route(f"keep billing out of this. {REFUND}").disposition == "no_match"


@pytest.mark.parametrize("words", ["yes", "no thanks", "hello", "thanks"])
@pytest.mark.parametrize(
    ("address", "mission"), [("@billing", "billing"), ("@writing,", "writing"), ("writing:", "writing")]
)
def test_a_bare_reply_to_a_mission_is_its_own_turn_and_resends_nothing(router, address, mission, words):
    router.route(REFUND, "t")
    decision = router.route(f"{address} {words}", "t")
    assert (decision.disposition, decision.mission, decision.follows) == ("routed", mission, None)


@pytest.mark.parametrize("text", ["@writing", "@writing please", "ok @writing", "send this to writing. thanks"])
def test_an_assignment_with_only_courtesy_still_sends_the_last_request(router, text):
    first = router.route(REFUND, "t")
    assert router.route(text, "t").follows == first.id

"""The ledger, corrections, memory, replay and erasure."""

import time

import pytest
from msgspec.structs import replace

from rootway import InputError, Principal
from rootway.contracts.config import Retention
from rootway.contracts.errors import NotFoundError
from rootway.memory.history import Support
from rootway.runtime.retention import prune
from rootway.store import ledger
from tests.spine.support import ALWAYS_ENCODING, DRAFT, MEDICAL, MISSIONS, REFUND, RESTART, write_roster

ANN, BOB = Principal("ann"), Principal("bob")
CONVERSATION = [
    REFUND,
    "go ahead",
    "the office network feels slow",
    "no, that was for writing",
    "the office network feels slow",
    "/use health",
    "hello",
    "/use auto",
    "@zebra look",
    "servers",
    f"keep servers out of this. {RESTART}",
    "/why",
    "asdf qwer",
    MEDICAL,
]


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_a_decision_reads_back_whole_after_a_restart(open_router, any_state):
    router = open_router(any_state)
    decisions = [router.route(text, "t", user="ann") for text in CONVERSATION]
    router.close()
    assert list(open_router(any_state).decisions(limit=None)) == decisions


def test_another_router_sees_a_decision_and_its_thread_at_once(open_router, any_state):
    one, other = open_router(any_state), open_router(any_state)
    decision = one.route(REFUND, "t")
    assert other.route("go ahead", "t").mission == "billing"
    assert other.account(decision.id).record.decision == decision


def test_decisions_are_filtered(open_router, any_state):
    router = open_router(any_state)
    early = router.route(REFUND, "a")
    middle = time.time()
    later = [router.route(RESTART, "b", user="ann"), router.route("asdf qwer", "b")]
    for filters, expected in [
        ({"mission": "billing"}, [early]),
        ({"disposition": "no_match"}, later[1:]),
        ({"thread": "b"}, later[::-1]),
        ({"user": "ann"}, later[:1]),
        ({"since": middle}, later[::-1]),
        ({"until": middle}, [early]),
        ({"limit": 1}, later[1:]),
    ]:
        assert list(router.decisions(**filters)) == expected


def test_a_user_sees_and_corrects_only_their_own(router):
    decision = router.route(REFUND, principal=ANN)
    assert router.account(by=ANN).record.decision == decision
    for other in (BOB, replace(ANN, user="guest"), Principal("operator", "operator", "guest")):
        with pytest.raises(NotFoundError):
            router.account(decision.id, by=other)
        with pytest.raises(NotFoundError):
            router.account(by=other)
        with pytest.raises(NotFoundError):
            router.correct(decision.id, "writing", by=other)


def test_the_account_answers_for_a_turn_without_its_text(open_router):
    router = open_router(parts=ALWAYS_ENCODING, servers={"reply": "On it."})
    decision = router.run("the office network feels slow").decision
    router.correct(decision, "writing")
    words = router.explain(decision.id)
    for expected in (
        "Evidence:",
        "Escalated to the encoder",
        "Governance allowed",
        "confidence policy",
        "Shape: a fixed reply",
        "Routing took",
        "corrected it to writing",
    ):
        assert expected in words
    assert "office" not in words + str(router.account().to_dict())


def test_a_correction_moves_the_thread_and_fixes_that_turn_at_once(open_router, any_state):
    router, other = open_router(any_state), open_router(any_state)
    decision = router.route(REFUND, "t")
    router.correct(decision.id, "writing")
    assert other.route("go ahead", "t").mission == "writing"
    again = other.route(f"  {REFUND.upper()} ")
    assert (again.mission, again.override) == ("writing", "operator_correction")
    assert other.route("refund order 12").mission == "billing", "paraphrases change only through learning"
    assert other.route(f"@servers {REFUND}").mission == "servers"
    assert other.account(decision.id).record.decision == decision, "the decision itself is never edited"


def test_a_turn_can_be_corrected_to_no_mission_and_back(router):
    router.correct(router.route(REFUND), None)
    assert router.route(REFUND).disposition == "no_match"
    router.correct(router.route(REFUND), "billing")
    assert router.route(REFUND).mission == "billing"


def test_a_correction_in_a_turn_carries_the_request_on(router):
    wrong = router.route(REFUND, "t")
    assert router.route("/wrong", "t").disposition == "clarification_required"
    router.route("writing", "t")
    moved = router.route("sorry, that should have gone to servers", "t")
    assert (moved.mission, router.runtime.texts.request_of(moved.id)) == ("servers", REFUND)
    assert [correction.mission for correction in router.account(wrong).corrections] == ["writing"]
    assert router.route(REFUND).mission == "servers"


def test_a_users_correction_steers_nobody_else(router):
    router.correct(router.route(REFUND, principal=ANN), "writing", by=ANN)
    assert [router.route(REFUND, principal=who).mission for who in (ANN, BOB)] == ["writing", "billing"]
    assert router.runtime.notices.history.confusions() == {("billing", "writing"): Support(unreviewed=1)}


def test_a_corrected_follow_up_steers_no_other_thread(router):
    router.route(REFUND, "a")
    router.correct(router.route("go ahead", "a"), "writing")
    router.route(RESTART, "b")
    assert router.route("go ahead", "b").mission == "servers"


def test_a_bad_correction_is_refused(router):
    with pytest.raises(NotFoundError, match="no mission is named"):
        router.correct(router.route(REFUND), "sales")
    with pytest.raises(NotFoundError, match="no decision"):
        router.correct("nonsense", "billing")
    with pytest.raises(InputError, match="command"):
        router.correct(router.route("/help"), "billing")


def test_a_confusion_pair_only_vetoes(router):
    fast = router.route(REFUND)
    for text in ("refund order 1", "refund order 2"):
        router.correct(router.route(text), fast.candidates[1].mission)
    vetoed = router.route(REFUND)
    assert (fast.rung, vetoed.rung, vetoed.mission) == ("intuition", "encoder", "billing")


def test_quarantined_history_is_left_out_until_lifted(open_router, any_state):
    router = open_router(any_state)
    router.correct(router.route(DRAFT), "health")
    start = time.time()
    router.correct(router.route(REFUND), "writing")
    span = (start, time.time())
    router.quarantine(*span, reason="a bad experiment")
    assert "billing" not in router.runtime.notices.history.affinities()
    restarted = open_router(any_state)
    assert (restarted.route(REFUND).mission, restarted.route(DRAFT).mission) == ("billing", "health")
    router.quarantine(*span, lift=True)
    assert restarted.route(REFUND).mission == "writing"


def test_replay_is_exact_after_a_restart_an_edit_and_erasure(open_router, any_state):
    router = open_router(any_state, health={"data": "local_only", "access": "approval", "reply": "Fine."})
    for text in CONVERSATION:
        router.route(text, "t")
    router.gate("billing", "blocked")
    router.route(REFUND)
    router.gate("billing", "open")
    router.approve(router.run(MEDICAL).decision)
    count = len(CONVERSATION) + 3
    by_text = router.replay(from_text=True)
    assert (by_text.replayed, by_text.different) == (count, 0)
    router.forget(older_than=0)
    router.close()
    edited = open_router(any_state, billing={"examples": ["something else"], "access": "blocked"})
    assert (edited.replay().replayed, edited.replay().different) == (count, 0)
    assert edited.replay(from_text=True).skipped == count - 1


def test_replay_notices_a_record_that_does_not_follow_from_its_evidence(router):
    record = router.account(router.route(REFUND)).record
    forged = replace(record.decision, id="f" * 20, mission="writing")
    ledger.append(
        router.runtime.store.facts, [replace(record, decision=forged, intake=replace(record.intake, id=forged.id))]
    )
    assert router.replay().differing == [forged.id]


def test_another_config_is_tried_against_history(router, tmp_path):
    fixed, followed = router.route(RESTART, "t"), router.route("go ahead", "t")
    router.correct(fixed, "writing")
    after_correction = router.route("go ahead", "t")
    broken = router.route("renew the TLS certificate")
    router.correct(broken, "servers")
    moved, follow_up = router.route("did last night's backup finish?", "u"), router.route("go ahead", "u")
    router.route(REFUND)
    swapped = write_roster(
        tmp_path / "other.yaml",
        servers={"description": "Gardening.", "examples": ["prune the roses"]},
        writing=MISSIONS["servers"],
    )
    comparison = router.compare(swapped)
    labels = {shift.decision: shift.label for shift in comparison.changes}
    assert labels == {fixed.id: "fixes", followed.id: None, broken.id: "breaks", moved.id: None, follow_up.id: None}
    assert after_correction.id not in labels
    assert (comparison.replayed, comparison.fixed, comparison.broken) == (7, 1, 1)
    assert len(list(router.decisions())) == 7


def test_text_is_only_in_the_content_store_and_only_for_its_owner(open_router, tmp_path):
    state = tmp_path / "state"
    router = open_router(state, billing={"access": "approval"})
    router.observe(router.route("refund order xylophone", "t"), reply="zeppelin?")
    router.correct(router.run("refund order xylophone", "t").decision, "writing")
    router.runtime.recorder.flush()
    for path in state.glob("*.db*"):
        assert path.stat().st_mode & 0o077 == 0
    facts = b"".join(path.read_bytes() for path in state.glob("ledger*"))
    assert (b"xylophone" in facts, b"zeppelin" in facts) == (False, False)
    assert state.stat().st_mode & 0o777 == 0o700
    assert b"xylophone" in on_disk(state)


@pytest.mark.parametrize("which", [{"thread": "mine"}, {"user": "ann"}])
def test_forgotten_bytes_are_gone_from_disk(open_router, tmp_path, which):
    state = tmp_path / "state"
    router, other = (open_router(state, billing={"access": "approval"}) for _ in range(2))
    for number in range(150):
        other.observe(other.route(f"@writing xylophone {number} " * (1 + number), "mine", user="ann"), reply="zeppelin")
        other.route("@writing marmalade", "theirs", user="bob")
    held = other.run("refund order xylophone", "mine", user="ann")
    other.runtime.recorder.flush()
    assert router.forget(**which) == 151
    left = on_disk(state)
    assert (b"xylophone" in left, b"zeppelin" in left, b"marmalade" in left) == (False, False, True)
    assert router.approvals() == []
    assert router.account(held.decision).approval.status == "cancelled"


def test_forgetting_needs_a_filter(router):
    with pytest.raises(InputError, match="say what"):
        router.forget()


def test_text_expires_but_a_corrected_turns_later(open_router, any_state):
    router = open_router(any_state)
    plain, corrected = router.route(REFUND, "t"), router.route(RESTART)
    router.route("/use writing", "kept")
    router.correct(corrected, "writing")

    def kept_after(days, **retention):
        list(prune(router.runtime.store, Retention(**retention), time.time() + days * 86_400))
        return [bool(router.runtime.texts.of(decision.id)) for decision in (plain, corrected)]

    assert [kept_after(days) for days in (6, 8, 91)] == [[True, True], [False, True], [False, False]]
    assert (router.route("go ahead", "t").mission, router.route("go ahead", "kept").mission) == (None, "writing")
    assert len(list(router.decisions())) == 5
    kept_after(91, record_days=30)
    assert list(router.decisions()) == []


def test_no_text_is_stored_when_retention_is_zero(open_router, tmp_path):
    router = open_router(tmp_path / "state", retention={"text_days": 0})
    router.observe(router.route("refund order xylophone", "t"), reply="xylophone")
    assert router.run("no, that was for writing", "t").status == "not_run"
    router.close()
    assert b"xylophone" not in on_disk(tmp_path / "state")


@pytest.mark.parametrize("text", ["/wrong billing", "send that to billing"])
def test_a_request_is_not_sent_again_to_the_mission_that_had_it(router, text):
    router.route(REFUND, "t")
    again = router.route(text, "t")
    assert (again.disposition, again.mission, "did go to billing" in again.message) == ("control", "billing", True)


def test_a_turn_that_a_correction_made_private_replays_from_its_text(open_router):
    router = open_router(health={"data": "local_only", "directed_only": True})
    router.correct(router.route(REFUND), "health")
    assert router.route(f"{REFUND}!").data == "local_only"
    assert router.replay(from_text=True).different == 0

"""What a router loads, and how it keeps level with the others on its state."""

import threading
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootway import InputError, Principal, Router
from rootway.config import load_config
from rootway.contracts.record import Correction
from rootway.contracts.turn import OPERATOR
from rootway.memory.history import History
from rootway.store import changes
from tests.spine.support import DRAFT, REFUND


def test_a_lazy_router_loads_no_model_until_it_decides(open_router, roster, tmp_path, monkeypatch):
    state = tmp_path / "state"
    with open_router(state, servers={"access": "approval"}) as first:
        decision, held = first.route(REFUND, "t"), first.run("@servers restart it").decision
    roster.write_text(roster.read_text().replace("Medical matters.", "Medicine."))
    with Router(load_config(roster), state, lazy=True) as router:
        with monkeypatch.context() as patch:
            patch.delattr("rootway.runtime.compiling.compile_scorers")
            router.correct(decision, "writing")
            router.gate("health", "blocked")
            router.deny(held)
            assert (router.receipts(), router.forget(thread="t")) == ([], 1)
            assert "writing" in router.explain(decision)
        again = router.route(REFUND)
        assert (again.mission, again.state != decision.state) == ("writing", True)
        assert router.replay().different == 0


@pytest.mark.parametrize("step", ["rootway.runtime.compiling.compile_scorers", "rootway.router.Learner"])
def test_a_start_that_is_interrupted_leaves_nothing_running(open_router, tmp_path, monkeypatch, step):
    before = set(threading.enumerate())
    monkeypatch.setattr(step, Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt) as held:  # Its traceback keeps the router from being collected.
        open_router(tmp_path / "state")
    assert ({thread.name for thread in threading.enumerate() if thread not in before}, bool(held)) == (set(), True)


def test_a_gate_bites_on_another_routers_very_next_turn(open_router, tmp_path):
    one, other = open_router(tmp_path / "state"), open_router(tmp_path / "state")
    for access, disposition in [("blocked", "blocked"), ("open", "routed")] * 10:
        one.gate("writing", access)
        assert other.route(DRAFT).disposition == disposition


def test_a_change_that_is_rolled_back_hides_no_later_one(open_router, tmp_path):
    one, other = open_router(tmp_path / "state"), open_router(tmp_path / "state")

    def give_up():
        with one.runtime.store.facts.transaction() as transaction:
            changes.append(transaction, "nothing", "", 0.0, {})
            raise InterruptedError

    with pytest.raises(InterruptedError):
        give_up()
    assert other.route(DRAFT).disposition == "routed"
    one.gate("writing", "blocked")
    assert other.route(DRAFT).disposition == "blocked"


@pytest.mark.parametrize(
    "misuse",
    [
        lambda router: router.gate("billing", "blocked", reason=None),
        lambda router: router.gate("billing", "blocked", by=Principal(7, "operator")),
        lambda router: router.quarantine(0, float("inf")),
        lambda router: router.quarantine(0, 1, reason=3),
        lambda router: router.correct(router.route(REFUND), "writing", by=Principal(7, "operator")),
        lambda router: router.route(REFUND, principal="ann"),
        lambda router: router.route(REFUND, principal=Principal("ann", "admin")),
        lambda router: router.route(REFUND, principal=Principal("a\0nn")),
        lambda router: router.route(REFUND, principal=Principal("ann", groups="finance")),
    ],
)
def test_an_argument_that_could_not_be_read_back_is_refused_before_it_is_stored(open_router, tmp_path, misuse):
    with open_router(tmp_path / "state") as router, pytest.raises(InputError):
        misuse(router)
    with open_router(tmp_path / "state") as again:
        assert again.route(REFUND, mission="", typed=None).mission == "billing"
        assert again.replay().different == 0


@pytest.mark.parametrize(
    ("misuse", "says"),
    [
        (lambda router: router.forget(older_than=-3600), "older_than cannot be negative"),
        (lambda router: router.forget(older_than=float("nan")), "older_than must be a number of seconds"),
        (lambda router: router.forget(older_than="30d"), "older_than must be a number of seconds"),
        (lambda router: router.forget(user=7), r"a user's id .* str\(\)"),
        (lambda router: router.forget(thread=""), "a thread's id must have 1 to"),
        (lambda router: router.decisions(since="2h"), "since must be a number of seconds"),
        (lambda router: router.replay(until=float("inf")), "until must be a number of seconds"),
        (lambda router: router.quarantine("3d", "1d"), "since must be a number of seconds"),
        (lambda router: router.receipts("pending"), "one of planned"),
        (lambda router: router.run(REFUND, chat=[{"role": "user", "content": REFUND}]), "ChatRequest, not list"),
        (lambda router: router.route(REFUND, principal="ann", user="bo"), "Principal, not str"),
        (lambda router: router.approve(None), "not NoneType$"),
    ],
)
def test_a_mistaken_argument_is_named_and_erases_nothing(open_router, misuse, says):
    with open_router() as router:
        router.route(DRAFT)
        with pytest.raises(InputError, match=says):
            misuse(router)
        assert router.forget(older_than=0) == 1


_MISSIONS = st.sampled_from("abc")
_LABELS = st.tuples(st.integers(0, 5), _MISSIONS, _MISSIONS, st.sampled_from(["", "ann"]))


@settings(derandomize=True, deadline=None)
@given(st.lists(_LABELS, max_size=12))
def test_history_grown_a_label_at_a_time_holds_the_last_word_on_each_turn(labels):
    corrections = [
        Correction(f"d{at}", mission, was, OPERATOR, at, bytes([turn % 2]), f"o{turn}", scope, "strong")
        for at, (turn, mission, was, scope) in enumerate(labels)
    ]
    grown = [History()]
    for correction in corrections:
        grown.append(grown[-1].extended([correction]))
    for count, history in enumerate(grown):
        last_words = sorted({c.origin: c for c in corrections[:count]}.values(), key=lambda c: c.at)
        assert history.confusions() == History(last_words).confusions()
        for fingerprint in (b"\0", b"\1"):
            recalled = history.recall(fingerprint, ("", "ann"), "abc", 99.0)
            expected = [c.decision for c in last_words if c.fingerprint == fingerprint][-1:]
            assert ([recalled.note] if recalled else []) == expected

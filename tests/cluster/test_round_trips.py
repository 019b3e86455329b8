"""What a turn costs at the database's wire, and that nothing is lost by what it leaves to a batch."""

import statistics
import threading
import time
from itertools import count

import pytest

from rootway.contracts.turn import Turn
from rootway.store import content
from tests.cluster.nodes import CLERK
from tests.providers.dialects import Say
from tests.server.chatting import Window
from tests.server.serving import running
from tests.spine.support import DRAFT, MEDICAL, REFUND, RESTART
from tests.waiting import eventually

QUESTION = "Which tone do you want?"


@pytest.fixture
def open_node(open_router, fake):
    """A router whose batches are written only by `write_batches`, so that a test decides what others can see."""

    def another(state):
        router = open_router(
            state,
            providers={"cloud": fake.settings("ok"), "home": fake.settings("ok.home", name="home", local=True)},
            health={"data": "local_only"},
            servers={"effects": "reversible", "agents": ["clerk"]},
            agents=CLERK,
        )
        router.runtime.upkeep.stop()
        return router

    return another


def without_jobs(server):
    server.jobs.clear()


def write_batches(node):
    assert node.router.runtime.recorder.flush()
    node.server.conversations.rename()
    node.router.runtime.heads.catch_up()


@pytest.fixture
def trips(wire, open_node, monkeypatch):
    """The round trips of one kind of turn, when turns alternate between two nodes, and when they stay on one."""
    with running(open_node(wire.url), without_jobs) as first, running(open_node(wire.url), without_jobs) as second:
        for node in (first, second):
            node.router.run(RESTART), node.router.run(DRAFT)
            # What goes on in the background costs the same at any rate of turns, and no turn waits for it.
            node.router.runtime.colony.close()
            monkeypatch.setattr(node.router.runtime.store.facts, "reading_holds", 3600)
            node.router.runtime.notices.refresh()
        eventually(lambda: not any(thread.name == "rootway-prune" for thread in threading.enumerate()))
        wire.counting = True

        def measure(take_turn):
            counts = []
            for nodes, batches in (((first, second) * 6, True), ((second,) * 11, False)):
                each = []
                for node in nodes:
                    wire.trips.clear()
                    take_turn(node)
                    each.append(len(wire.trips))
                    if batches:
                        write_batches(node)
                # The driver prepares a statement once, on its fifth use, and a new connection is set up.
                counts.append(statistics.median_high(each))
            write_batches(second)
            return counts

        yield measure


def test_routing_and_running_a_threaded_turn_cost_two_round_trips(trips, fake):
    fake.script("ok", *[Say(QUESTION)] * 100)
    turn = {"text": DRAFT, "thread": "t"}
    assert trips(lambda node: node.router.route(DRAFT, "t")) == [2, 2]
    assert trips(lambda node: node.http.post("/v1/route", json=turn | {"thread": "r"}).raise_for_status()) == [2, 2]
    assert trips(lambda node: node.http.post("/v1/run", json=turn | {"thread": "u"}).raise_for_status()) == [2, 2]
    assert len(fake.seen[-1].body["messages"]) > 40


@pytest.mark.parametrize(
    ("thread", "text", "kept", "stream"),
    [(None, DRAFT, 100, False), ("t", DRAFT, 100, True), (None, DRAFT, 4, True), (None, MEDICAL, 100, False)],
)
def test_a_chat_turn_costs_two_round_trips(trips, fake, thread, text, kept, stream):
    fake.script("ok", *(Say(f"{number}. {QUESTION}") for number in range(100)))
    messages, threads = [], set()

    def chat(node):
        messages[:] = [*messages[-kept:], {"role": "user", "content": f"{text} {time.time_ns()}"}]
        body, headers = {"model": "auto", "messages": messages, "stream": stream}, {"X-Rootway-Thread": thread or ""}
        response = node.http.post("/v1/chat/completions", json=body, headers=headers).raise_for_status()
        threads.add(response.headers["x-rootway-thread"])
        reply = node.router.runtime.recorder.unwritten_texts()[-1].body.decode()
        messages.append({"role": "assistant", "content": reply})

    assert trips(chat) == [2, 2]
    assert (len(threads), len(fake.seen[-1].body["messages"])) == (1, len(messages) - 1)


def test_a_turn_with_effects_costs_nine_round_trips(trips):
    numbers = count()
    # The first turns also prepare their statements.
    assert trips(lambda node: node.router.run(f"{RESTART} {next(numbers)}", "t"))[1] == 9


@pytest.mark.parametrize("kept", [2, 4])
def test_a_chat_outlives_a_node_that_dies_before_its_batch(open_node, database, fake, kept):
    with running(open_node(database)) as dying, running(open_node(database)) as other:
        window = Window(dying)
        window.say(DRAFT), window.say(MEDICAL)
        thread, window.served, window.messages = window.thread, other, window.messages[-kept:]
        window.say("and then?")
        assert (window.thread, window.mission, fake.seen[-1].provider) == (thread, "health", "home")
        window.say(f"@writing {DRAFT}")
        assert "blood" not in str([seen.body for seen in fake.seen if seen.provider != "home"])


def test_a_chat_that_outlives_its_node_takes_no_order_from_one_that_began_alike(open_node, database, monkeypatch):
    with running(open_node(database)) as dying, running(open_node(database)) as other:
        first, second = Window(dying), Window(other)
        first.say(DRAFT), write_batches(dying)
        second.messages, decide = list(first.messages), dying.router.runtime.decide
        monkeypatch.setattr(
            dying.router.runtime, "decide", lambda *a, **k: second.say("/use health") and decide(*a, **k)
        )
        first.say(f"{DRAFT} again")
        first.served = other
        first.say(DRAFT)
        assert first.mission == "writing"


def test_a_block_bites_on_a_turn_whose_thread_was_read_ahead(open_node, database, monkeypatch):
    first, second = open_node(database), open_node(database)
    decide = second.runtime.decide
    monkeypatch.setattr(second.runtime, "decide", lambda *a, **k: first.gate("writing", "blocked") or decide(*a, **k))
    assert second.run(DRAFT, "t").decision.disposition == "blocked"


def test_a_question_reaches_other_nodes_with_the_next_batch(open_node, database):
    first, second = open_node(database).runtime, open_node(database).runtime
    key = "operator\x1f\x1ft"
    first.heads.mark_asked(key, "0")
    first.observe(first.route(Turn(REFUND, "t")).decision, QUESTION)
    assert first.open_thread(key).asked
    first.heads.catch_up()
    assert second.open_thread(key).asked
    assert not first.heads.asked


def test_a_worker_gets_the_reply_that_another_process_has_only_just_sent(open_node, any_state, fake, monkeypatch):
    first, second = open_node(any_state), open_node(any_state)
    recorder, read = first.runtime.recorder, content.get_readable
    fake.script("ok", lambda _: recorder.flush() and Say("A first draft."))
    first.run(DRAFT, "t")
    monkeypatch.setattr("rootway.runtime.running.earlier.REPLY_LAG", 60)
    monkeypatch.setattr(content, "get_readable", lambda *asked: (read(*asked), recorder.flush())[0])
    second.run(f"{DRAFT} again", "t")
    assert "A first draft." in str(fake.seen[-1].body)

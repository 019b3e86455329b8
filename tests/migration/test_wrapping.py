"""The legacy router decides, and its choice crosses our commit boundary."""

import json
import subprocess
import sys
import threading

import pytest

from rootway.contracts.errors import ConfigError, InputError
from rootway.contracts.turn import Principal
from tests.migration import keywords
from tests.migration.desk import CHARGED, DEPLOY, MISSIONS, PRINTER, RESET, put_at
from tests.waiting import PATIENCE


def test_the_legacy_choice_stands_and_claims_nothing_that_it_did_not_say(router):
    decision = router.route(PRINTER)
    assert (decision.mission, decision.disposition) == ("billing", "routed")
    assert (decision.confidence.grade, decision.confidence.evidence_class) == ("none", "none")
    assert [(each.source, each.strengths) for each in decision.evidence] == [("legacy", ())]
    assert decision.to_dict()["mandate"].items() >= {"owner": "legacy", "stage": "installed", "version": 0}.items()
    assert "decided by the legacy router" in decision.explain()
    assert router.route(RESET).mission == "support"
    assert router.route("good morning").disposition == "no_match"
    assert router.replay().different == 0


async def test_async_callers_get_the_same(router):
    assert (await router.aroute(PRINTER)).mission == "billing"
    assert (await router.arun(PRINTER)).text == "Billing here."


def test_it_is_given_the_words_untouched_and_they_direct_nothing(router):
    text = f"@support  {CHARGED}\n"
    assert router.route(text).mission == "billing"
    assert keywords.asked == [text]


def test_bad_input_never_reaches_it(router):
    for text, thread in ((7, None), (CHARGED, "a\x1fb")):
        with pytest.raises(InputError):
            router.route(text, thread)
    assert keywords.asked == []


@pytest.mark.parametrize("answer", ["/approve", "yes"])
def test_its_choice_is_held_for_approval_which_a_chat_can_give(router, answer):
    assert router.run(DEPLOY, "t").decision.disposition == "authorization_required"
    assert router.run(answer, "t").text == "Deployed."
    assert keywords.asked == [DEPLOY]


def test_a_request_after_deny_is_the_legacy_routers(router):
    router.run(DEPLOY, "t")
    assert router.run(f"/deny {PRINTER}", "t").text == "Billing here."
    assert router.approvals() == []


def test_a_block_binds_it(router):
    router.gate("billing", "blocked")
    result = router.run(CHARGED)
    assert (result.status, result.decision.disposition) == ("not_run", "blocked")


def test_corrections_are_captured_from_the_start(router):
    first = router.run(PRINTER, "t").decision
    assert router.run("/wrong support", "t").text == "Support here."
    assert router.runtime.notices.history.corrections[first.id].mission == "support"


def test_an_agents_text_gives_no_command(router):
    assert router.route("/use support", "t", principal=Principal("bot", "agent")).disposition == "no_match"


def raises(text):
    raise ValueError(text)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (raises, "raised ValueError"),
        (lambda text: text, "neither a mission"),
        (lambda text: {"mission": "billing"}, "gave a dict"),
        (None, "no answer within 0.3 s"),
    ],
)
def test_its_failure_is_a_router_failure_and_never_goes_back_to_rootway(desk, answer, cause):
    desk.write(timeout=60 if answer else 0.3)
    router, released = desk.open(), threading.Event()
    keywords.instead.append(answer or (lambda text: released.wait(PATIENCE)))
    result = router.run(CHARGED)
    released.set()
    assert (result.status, result.decision.disposition) == ("failed", "router_failure")
    assert cause in result.decision.explain()
    assert "charged" not in json.dumps(result.decision.to_dict())
    assert router.replay().different == 0


def test_a_url_is_sent_the_text_alone(desk, endpoint, monkeypatch):
    monkeypatch.setenv("OLD_KEY", "open sesame")
    desk.write(python=None, http=f"http://127.0.0.1:{endpoint.server_port}/", field="name", key_env="OLD_KEY")
    router = desk.open()
    for answer, expected in (
        ((200, b'{"name": "it", "score": 0.9}'), "routed"),
        ((200, b'{"name": "it", "score": NaN}'), "routed"),
        ((200, b'{"name": null}'), "no_match"),
        ((200, b'{"mission": "billing"}'), "router_failure"),
        ((200, b'{"name": ["it"]}'), "router_failure"),
        ((200, b'["name"]'), "router_failure"),
        ((200, b"<html>\xff"), "router_failure"),
        ((200, b"[" * 100_000), "router_failure"),
        ((500, b'{"name": "it"}'), "router_failure"),
        ((307, b""), "router_failure"),
    ):
        endpoint.answer = lambda text, answer=answer: answer
        assert router.route("caf\xe9 \ud800", "t").disposition == expected, answer
    assert endpoint.seen[0] == ({"text": "caf\xe9 ?"}, "Bearer open sesame")


PRIVATE = MISSIONS | {"support": MISSIONS["support"] | {"data": "local_only"}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"python": None}, "exactly one of python and http"),
        ({"python": "route"}, "module:function"),
        ({"python": None, "http": "ftp://127.0.0.1"}, "http:// or https://"),
        ({"names": {"it": "suport"}}, "suport"),
        ({"missions": PRIVATE}, "local: true"),
    ],
)
def test_a_bad_section_is_refused_by_name(desk, changes, message):
    desk.write(**changes)
    with pytest.raises(ConfigError, match=message):
        desk.open()


def test_its_misroute_does_not_leak(desk):
    desk.write(PRIVATE, local=True)
    decision = desk.open().route(PRINTER)
    assert (decision.mission, decision.data) == ("billing", "local_only")


def test_a_reload_can_start_and_end_a_migration(desk):
    desk.write(top={"legacy": None})
    router = desk.open()
    assert router.route(PRINTER).mandate is None
    desk.write()
    router.reload()
    assert router.route(PRINTER).mission == "billing"
    put_at(router, "shadow")
    desk.write(top={"legacy": None})
    router.reload()
    assert (router.route(PRINTER).mission, router.migration.status().configured) == ("support", False)


def test_a_router_without_a_legacy_section_imports_none_of_this(desk):
    desk.write(top={"legacy": None})
    program = (
        "import sys; from rootway import Router; router = Router.from_file(sys.argv[1], ':memory:');"
        "router.route('hello'); router.close(); print([m for m in sys.modules if m.startswith('rootway.migration')])"
    )
    assert subprocess.check_output([sys.executable, "-c", program, desk.path], text=True).strip() == "[]"

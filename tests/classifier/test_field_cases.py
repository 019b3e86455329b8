"""What users bring on their first day, through the whole router."""

import json

import pytest

from rootway import Router
from tests.classifier.rosters import BILLING, CLINIC, HEALTH, SUPPORT, TWO, log_of, router_of

STRAYS = ["asdkjh qwe zxcmn", "flurb gnarx", "how do I make lasagna?", "give me a recipe for banana bread", "???", ""]
BOILERPLATE = (
    "You are a helpful assistant for Acme. Always answer politely. Passwords are reset by the login team. "
    "The app is available on phones and tablets. Crashes should be reported with a screenshot. "
)


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    with router_of(tmp_path_factory.mktemp("two"), TWO) as router:
        yield router


def missions_of(router, texts):
    return {text: router.route(text).mission for text in texts}


def test_two_examples_reach_paraphrases(two):
    expected = {
        "why was I charged twice?": "billing",
        "I got billed two times": "billing",
        "I want my money back": "billing",
        "I cannot sign in": "support",
        "the program freezes on startup": "support",
        "I forgot my pasword": "support",
    }
    assert missions_of(two, expected) == expected


@pytest.mark.parametrize("text", [*STRAYS, "\ud800\udfff", " \n\t", "\x00"], ids=ascii)
def test_strays_match_nothing(two, text):
    assert two.route(text).disposition == "no_match"


@pytest.mark.parametrize(
    ("missions", "settings"),
    [
        ({"billing": BILLING}, {}),
        ({"billing": {"description": "Invoices and refunds."}, "legal": {"description": "Contracts and NDAs."}}, {}),
        (TWO, {"encoder": {"model": None}}),
        ({**TWO, "support": {"examples": [f"{t} on build {n}" for t in SUPPORT["examples"] for n in range(150)]}}, {}),
    ],
    ids=["one mission", "descriptions only", "no encoder", "2 examples against 300"],
)
def test_odd_rosters_route_and_refuse(tmp_path, missions, settings):
    expected = {"please refund my last order": "billing", "I want a refund": "billing"} | dict.fromkeys(STRAYS)
    with router_of(tmp_path, missions, **settings) as router:
        assert missions_of(router, expected) == expected


def test_out_of_scope_wins_over_a_near_mission(tmp_path, two):
    text = "how do I get a tax refund from the government"
    assert two.route(text).mission == "billing"
    with router_of(tmp_path, TWO, out_of_scope=["When will the government send my tax refund?"]) as router:
        assert router.route(text).disposition == "no_match"
        assert router.route("refund my order").mission == "billing"


def test_chinese_needs_no_spaces(tmp_path):
    missions = {
        "billing": {"examples": ["我要退款", "为什么扣了两次钱", "发票怎么开"]},
        "support": {"examples": ["应用打不开", "我忘记密码了", "登录失败怎么办"]},
    }
    expected = {"请帮我退款": "billing", "密码不对": "support", "今天天气怎么样": None, "北京有多少人口": None}
    with router_of(tmp_path, missions) as router:
        assert missions_of(router, expected) == expected


def test_symbols_and_accents_survive(tmp_path):
    names = {"one": "F#", "two": "C++", "three": "C#", "four": "C"}
    missions = {name: {"examples": [f"help with {tool}", f"my {tool} code fails"]} for name, tool in names.items()}
    missions["career"] = {"examples": ["review my résumé", "write a cover letter"]}
    missions["player"] = {"examples": ["resume playback", "pause the song"]}
    expected = {f"a question on {tool}": name for name, tool in names.items()}
    expected |= {"polish my résumé": "career", "polish my re\u0301sume\u0301": "career", "resume the music": "player"}
    with router_of(tmp_path, missions) as router:
        assert missions_of(router, expected) == expected


@pytest.mark.parametrize(
    "wrap",
    [
        lambda request: f"{BOILERPLATE * 4}{request} This email is confidential.",
        lambda request: f"{BOILERPLATE}\nUser: {request}\n{BOILERPLATE}",
        lambda request: f"{request}\n{log_of(3000)}",
        lambda request: f"{log_of(3000)}\n{request}",
        lambda request: f"{log_of(1500)}\n{request}\n{log_of(1500)}",
        lambda request: f"{log_of(50_000)}\n{request}",
        lambda request: f'She wrote "the app crashes when I log in". {request}',
    ],
    ids=["boilerplate", "labelled", "before a log", "after a log", "inside a log", "after 3 MB", "after a quotation"],
)
def test_the_request_decides(two, wrap):
    assert two.route(wrap("Please refund the double charge.")).mission == "billing"


def test_a_second_request_is_named(two):
    decision = two.route("Refund my last order and also reset my password")
    assert {decision.mission, decision.also} == {"billing", "support"}
    assert two.route("I was charged twice. Please refund the order.").also is None


def test_what_resembles_a_directed_only_mission_matches_nothing(tmp_path):
    with router_of(tmp_path, {**TWO, "health": {**HEALTH, "directed_only": True}}) as router:
        assert not any(missions_of(router, ["refill my prescription", "is my cholesterol too high"]).values())


def test_private_words_anywhere_keep_a_turn_local(tmp_path):
    with router_of(tmp_path, {**TWO, "health": {**HEALTH, "data": "local_only"}}) as router:
        for text in (
            "Refund order 1182, the doctor says my blood test is bad",
            f"Refund order 1182\n{log_of(500)}\nher prescription was refilled after the scan\n{log_of(500)}",
            f"Refund order 1182\n{log_of(20_000)}\nmy blood test results\n{log_of(20_000)}",
        ):
            assert router.route(text).data == "local_only"
        for text in ("Refund order 1182", "why was I charged twice?", "how do I make lasagna?"):
            assert router.route(text).data == "any"


def test_a_high_share_of_no_match_refuses_weak_matches_only(tmp_path, two):
    assert two.route("I get an error message").mission == "support"
    with router_of(tmp_path, TWO, no_match_share=0.7) as router:
        assert router.route("I get an error message").mission is None
        assert router.route("I cannot log in").mission == "support"


def test_a_roster_of_broad_missions():
    marks = {"high": [], "other": []}
    with Router.from_file(CLINIC / "rootway.yaml", state=":memory:") as router:
        for case in map(json.loads, (CLINIC / "cases.jsonl").read_text(encoding="utf-8").splitlines()):
            decision = router.route(case["text"], thread=case.get("thread"))
            router.observe(decision, reply=case.get("reply", ""))
            marks["high" if decision.confidence.grade == "high" else "other"].append(
                decision.mission == case["mission"]
            )
    everything = marks["high"] + marks["other"]
    assert sum(everything) / len(everything) >= 0.85
    assert sum(marks["high"]) / len(marks["high"]) >= 0.9


@pytest.mark.parametrize(("effects", "disposition"), [("irreversible", "clarification_required"), ("none", "routed")])
def test_rungs_that_disagree_about_costly_work_ask(tmp_path, effects, disposition):
    duty = {"effects": effects, "access": "open"}
    missions = {
        "a": {"examples": ["Delete the staging database", "Drop the old tables"], **duty},
        "b": {"examples": ["Delete the staging bucket", "Drop the old files"], **duty},
    }
    with router_of(tmp_path, missions) as router:
        decision = router.route("Delete the old staging stuff")
    assert len({evidence.missions[0] for evidence in decision.evidence}) == 2
    assert decision.disposition == disposition


def test_gibberish_is_refused_by_the_thinnest_roster_and_a_rare_word_is_not(tmp_path):
    with router_of(tmp_path, {"garden": {"description": "Plants, lawns and pests in the garden."}}) as router:
        routed = [text for text in ("asdf qwer", "tlo ydfyvoh frwwn", "aphids") if router.route(text).mission]
    assert routed == ["aphids"]

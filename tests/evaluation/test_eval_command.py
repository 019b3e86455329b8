import json
import shlex
import time
from html.parser import HTMLParser

import pytest

from rootway import Router
from rootway.config import load_config
from rootway.contracts.turn import OPERATOR
from rootway.evaluation import Case, Corpus, evaluate, run_trial, trial
from rootway.evaluation.rosters import Setup, roster_subject
from rootway.evaluation.suites import part_digest
from rootway.learning.artifacts import ARTIFACTS, Learned, Lesson
from rootway.learning.controller import Controller
from rootway.routing.policy import Policy
from rootway.runtime.live import Parts
from rootway.runtime.upkeep import TICK
from tests.evaluation.scripted import count_calls
from tests.providers.fake import FakeProvider

CASES = [
    {"text": "you charged my card twice, refund it", "mission": "billing", "thread": "a", "reply": "Which order?"},
    {"text": "the second one", "mission": "billing", "thread": "a", "kind": "followup"},
    {"text": "deploy the release branch to production", "mission": "ops"},
    {"text": "@people is this thing on", "mission": "people"},
    {"text": "what's the weather like today", "mission": None},
    {"text": "proofread my blog post", "not_mission": "billing"},
]
MISLABELLED = {"text": "refund the invoice <script>alert(1)</script> \x1b[2J \ud83d", "mission": "writing"}


def test_it_reports_every_measure_and_keeps_terminal_controls_out(rootway, write_cases):
    result = rootway("eval", write_cases("cases.jsonl", [*CASES, MISLABELLED]))
    assert result.exit_code == 0
    for words in ("final accuracy  ", "85.7%", "top 3", "By confidence", "By rung", "cases.jsonl:7", "Latency"):
        assert words in result.stdout
    assert "\x1b" not in result.stdout


def test_it_writes_no_state_and_leaves_a_live_one_alone(rootway, write_cases, tmp_path):
    cases = write_cases("cases.jsonl", CASES)
    rootway("eval", cases)
    assert not (tmp_path / ".rootway").exists()
    with Router.from_file() as router:
        router.route("proofread my blog post", thread="a")
    assert json.loads(rootway("eval", cases, "--json").stdout)["candidate"]["scorecard"]["final"]["value"] == 1
    with Router.from_file() as router:
        assert len(list(router.decisions())) == 1
        assert router.route("the second one", thread="a").mission == "writing"


def test_the_exit_status_tells_a_failed_gate_from_bad_input(rootway, write_cases):
    failed = rootway("eval", write_cases("cases.jsonl", [*CASES, MISLABELLED]), "--min-accuracy", "0.99")
    assert failed.exit_code == 3
    assert "did not pass: min_accuracy" in failed.stdout
    for cases, words in (([], "empty corpus"), ([{"text": "x", "mission": "biling"}], "bad.jsonl:1: unknown label")):
        refused = rootway("eval", write_cases("bad.jsonl", cases))
        assert (refused.exit_code, words in refused.stderr) == (1, True)


def test_a_roster_that_drops_an_approval_fails_against_its_baseline(rootway, write_cases, edit_roster):
    laxer = edit_roster("effects: irreversible", "effects: none", "laxer.yaml")
    arguments = ("eval", write_cases("cases.jsonl", CASES), "--config", laxer, "--baseline", "rootway.yaml", "--json")
    result = rootway(*arguments)
    packet = json.loads(result.stdout)
    failed = [(gate["name"], gate["cases"]) for gate in packet["gates"] if gate["hard"] and gate["status"] != "passed"]
    assert (result.exit_code, failed) == (3, [("no_authorization_regression", ["cases.jsonl:3"])])
    again = json.loads(rootway(*shlex.split(packet["command"])[1:]).stdout)
    assert (again["corpora"], again["comparison"]) == (packet["corpora"], packet["comparison"])


def test_a_holdout_is_refused_when_it_repeats_an_example_and_is_never_shown(rootway, write_cases, tmp_path):
    refused = rootway(
        "eval", "--holdout", write_cases("h.jsonl", [{"text": "refund order 1182", "mission": "billing"}])
    )
    assert (refused.exit_code, "h.jsonl:1: contaminated holdout" in refused.stderr) == (1, True)
    write_cases("corpus/development.jsonl", CASES)
    write_cases("corpus/holdout.jsonl", [MISLABELLED])
    for runs in (1, 2):
        result = rootway("eval", "corpus", "--html", "page.html", "--packet", "packet.json")
        assert f"runs: {runs}, routers: 1" in result.stdout
    for output in (result.stdout, (tmp_path / "page.html").read_text("utf-8"), (tmp_path / "packet.json").read_text()):
        assert "alert(1)" not in output
        assert "holdout.jsonl:1" not in output


def test_the_page_has_plots_loads_nothing_and_keeps_text_as_text(rootway, write_cases, tmp_path):
    cases = write_cases("cases.jsonl", [*CASES, MISLABELLED | {"kind": "<img src=x>\ud83d"}])
    rootway("eval", cases, "--baseline", "rootway.yaml", "--json", "--html", "page.html", "--decision", "<b>mine</b>")
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.handle_data = words.append
    parser.feed((tmp_path / "page.html").read_text("utf-8"))
    assert tags.count("svg") >= 4
    assert not {"script", "img", "b", "link", "src", "href"} & set(tags)
    assert "<script>alert(1)</script>" in "".join(words)


def test_an_output_never_overwrites_an_input(rootway, write_cases, edit_roster, tmp_path):
    cases, old = write_cases("cases.jsonl", CASES), edit_roster("Proofread", "Check", "old.yaml")
    for name in (cases, old, "rootway.yaml"):
        before = (tmp_path / name).read_bytes()
        assert rootway("eval", cases, "--baseline", old, "--packet", name).exit_code == 1
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.slow
def test_ablation_credits_each_component_with_its_own_cases(rootway, write_cases):
    packet = json.loads(rootway("eval", write_cases("cases.jsonl", CASES), "--ablate", "--json").stdout)
    gained = {row["component"]: row["in_full"]["gained"] for row in packet["ablations"]}
    assert (gained["continuity"], gained["memory"]) == (1, 0)
    assert {"encoder", "directives", "out_of_scope"} <= set(gained)
    assert all(row["flagged"] for row in packet["ablations"])


def test_two_processes_give_the_answers_of_one(rootway, tmp_path, monkeypatch):
    cases = [Case(ref=str(n), text=CASES[n % 6]["text"], thread=f"t{n % 70}") for n in range(490)]
    subject = roster_subject("it", Setup(load_config(tmp_path / "rootway.yaml")))
    here = count_calls(monkeypatch, trial, "_answer")
    one, two = (run_trial(subject, [Corpus("c", tuple(cases))], workers=workers).of() for workers in (1, 2))
    assert [result.answer for result in one] == [result.answer for result in two]
    assert len(two) == 490 < len(here) < 2 * 490
    assert not any(result.error for result in two)
    assert not subject.is_divisible(["hello", "/wrong billing"]), "a correction reaches the other threads"


@pytest.mark.parametrize(("model", "right"), [("home/small", 1), ("home/large", 0)])
def test_the_first_model_is_scored_without_calling_it(rootway, write_cases, edit_roster, model, right):
    models = "{large: {cost: {input: 9}}, small: {cost: {input: 1}}}"
    edit_roster("# providers:", f"providers: {{home: {{api: openai, url: '{{url}}', models: {models}}}}}")
    with FakeProvider() as fake:
        edit_roster("{url}", fake.settings("ok")["url"])
        cases = write_cases("cases.jsonl", [CASES[3] | {"model": model, "needs": "standard"}])
        card = json.loads(rootway("eval", cases, "--json").stdout)["candidate"]["scorecard"]
        assert (card["provider_selection"]["count"], card["shaping"]["count"], fake.seen) == (right, 1, [])


def test_the_tie_break_does_not_depend_on_how_long_a_run_takes(rootway, tmp_path):
    with roster_subject("it", Setup(load_config(tmp_path / "rootway.yaml"))).open() as sandbox:
        before = sandbox._runtime.notices.history
        sandbox.route("refund my order")
        time.sleep(TICK * 3)
        assert sandbox._runtime.notices.history is before


def test_a_part_is_bound_into_its_slot_and_named_in_the_packet(rootway, tmp_path):
    loaded, forgetful = load_config(tmp_path / "rootway.yaml"), Policy(version="forgetful", fresh_seconds=-1)
    cases = tuple(
        Case(ref=str(n), text=case["text"], mission="billing", thread="a") for n, case in enumerate(CASES[:2])
    )
    candidate = roster_subject("mine", Setup(loaded, parts=Parts(policy=forgetful)))
    packet = evaluate(candidate, roster_subject("built in", Setup(loaded)), [Corpus("c", cases)], loaded.config)
    assert packet.candidate.details["confidence_policy"] == part_digest(forgetful)
    assert [change.case for change in packet.comparison.regressions] == ["1"]


def test_an_edit_is_compared_with_the_roster_in_service(rootway, write_cases, edit_roster):
    cases = write_cases("cases.jsonl", CASES)
    assert "no active roster" in rootway("eval", cases, "--baseline", "active").stderr
    with Router.from_file() as router:
        router.route("proofread my blog post")
    edit_roster("effects: irreversible", "effects: none")
    result = rootway("eval", cases, "--baseline", "active")
    assert (result.exit_code, "did not pass: no_authorization_regression" in result.stdout) == (3, True)


def test_what_was_learnt_is_scored_against_the_factory_and_may_not_be_in_a_holdout(rootway, write_cases):
    text = "frobnicate the quarterly zorbles"
    with Router.from_file() as router:
        lesson = Lesson(router.route(text).id, "people", "strong", 1.0, True, time.time())
        Controller(router.runtime.store.facts).restrict(ARTIFACTS, Learned(lessons=(lesson,)), against=0, by=OPERATOR)
    cases = write_cases("cases.jsonl", [{"text": text, "mission": "people"}])
    packet = json.loads(rootway("eval", cases, "--baseline", "factory", "--json").stdout)
    assert (packet["comparison"]["final"]["gained"], packet["corpora"][0]["also_taught"]) == (1, 1)
    assert "contaminated holdout" in rootway("eval", "--holdout", cases).stderr


def test_corrections_and_fall_through_come_from_the_ledger(rootway, write_cases, edit_roster):
    with FakeProvider() as fake:
        edit_roster("# providers:", f"providers: {json.dumps({'home': fake.settings('server_error', 'ok')})}")
        with Router.from_file() as router:
            assert router.run("proofread my blog post").status == "completed"
            router.correct(router.route("@billing hello").id, "support")
    seen = json.loads(rootway("eval", write_cases("cases.jsonl", CASES), "--json").stdout)["operations"]
    assert (seen["decisions"], seen["corrected"]["value"], seen["corrected_by_grade"]["certain"]["value"]) == (
        2,
        0.5,
        1,
    )
    assert (seen["fall_through"]["count"], seen["completed"]["count"]) == (1, 1)


def test_a_models_thought_is_costed_and_no_work_is_done(rootway, write_cases, edit_roster):
    doubtful = ["write up the invoice bug", "my pay is broken", "roll back the refund email", "the staff login plan"]
    cases = write_cases("cases.jsonl", [{"text": text, "mission": "support"} for text in doubtful])
    with FakeProvider() as fake:
        home = fake.settings("ok") | {"models": {"ok": {"cost": {"input": 5, "output": 5}}}}
        edit_roster("# providers:", f"reasoning: {{consequence: low}}\nproviders: {json.dumps({'home': home})}")
        result = rootway("eval", cases, "--json", "--max-cost", "0")
    card = json.loads(result.stdout)["candidate"]["scorecard"]
    assert (result.exit_code, card["cost"] > 0, "model" in card["by_rung"]) == (3, True, True)
    assert all(request.body["messages"][-1]["content"] not in doubtful for request in fake.seen)

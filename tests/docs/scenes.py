"""What a page takes for granted, and the blocks that are not followed in the usual way."""

import json
import os
import shutil
import uuid
from pathlib import Path

import yaml

from rootway import Router
from rootway.config import load_config
from tests.docs.blocks import ROOT, texts
from tests.docs.reader import ROSTER
from tests.endpoint import Endpoint
from tests.postgres import program


def checkout(reader, request):
    shutil.copytree(ROOT / "examples", "examples")


def frameworks(reader, request):
    checkout(reader, request)
    reader.stand_ins["qwen3-8b"] = "ok"
    Path("billing.py").write_text("\n".join(texts("docs/workers.md", "python")), encoding="utf-8")


def past_turn(reader, request):
    with Router.from_file(ROSTER) as router:
        reader.stand_ins[r"\bID\b"] = router.route("Why was I charged twice?", "t1", user="ann").id


def unknown_outcomes(reader, request):
    def new_unknown_outcome(_):
        failing = "missions: {any: {description: Any., agents: [bot]}}\nagents: {bot: {python: 'json:loads'}}"
        with Router(load_config(ROSTER, failing)) as router:
            return router.run(f"not JSON {uuid.uuid4()}", mission="any").decision.id

    reader.stand_ins[r"\bDECISION\b"] = new_unknown_outcome


def labelled_cases(reader, request):
    cases = texts("docs/evaluation.md", "json")[0]
    Path("corpus").mkdir()
    for file in ("cases.jsonl", "corpus/cases.jsonl"):
        Path(file).write_text(cases, encoding="utf-8")
    shutil.copy(ROSTER, "old.yaml")


def database(reader, request):
    postgres = request.getfixturevalue("postgres")
    past_turn(reader, request)
    reader.setenv("PATH", str(Path(program("createdb")).parent), prepend=os.pathsep)
    variables = {"PGHOST": "127.0.0.1", "PGPORT": postgres.port, "PGUSER": "rootway"}
    for name, value in (variables | {"NEW_DATABASE": postgres.new_database()}).items():
        reader.setenv(name, str(value))
    reader.stand_ins[r"postgresql://\S+@db\.internal/rootway\?sslmode=[\w-]+"] = postgres.url("rootway")
    reader.stand_ins[r"postgresql://\S+@db\.internal/rootway"] = lambda _: postgres.new_database()


SCENES = {
    "README.md": checkout,
    "docs/delivery.md": unknown_outcomes,
    "docs/deployment.md": database,
    "docs/evaluation.md": labelled_cases,
    "docs/record.md": past_turn,
    "docs/workers.md": frameworks,
}

RESULTS = {
    "README.md": ["Routed to billing", "support ", "The refund is on its way."],
    "docs/authority.md": ["blocked", "No mission is gated."],
    "docs/learning.md": ["Activated as version 1", "For billing"],
    "docs/python.md": ["billing"],
    "docs/record.md": ["Why was I charged twice?", "Erased the text of 1 turn."],
    "docs/server.md": ['"mission":"billing"'],
    "docs/workers.md": ["ok from ok"],
}
"""What following a page must have printed, beyond what the page itself shows."""


def an_agents_reply(reader, text):
    with Endpoint(lambda *_: (200, text.encode())) as server:
        roster = {
            "missions": {
                "desk": {"description": "A.", "agents": ["bot"]},
                "legal": {"description": "B.", "reply": "."},
            },
            "agents": {"bot": {"http": server.url}},
        }
        with Router(load_config(ROSTER, yaml.safe_dump(roster)), ":memory:") as router:
            assert json.loads(text)["text"] in router.run("hello", mission="desk").text
            placed = {marker.type for marker in router.colony.markers.read()}
    assert {marker["type"] for marker in json.loads(text)["markers"]} <= placed


def the_cases(reader, text):
    reader.command("rootway eval cases.jsonl", [f"on {len(text.splitlines())} cases"])


def check_after(right, wrong, status):
    def edit_the_starter_and_check(reader, text):
        starter = (ROOT / "examples/rootway.yaml").read_text(encoding="utf-8")
        ROSTER.write_text(starter.replace(right, wrong, 1), encoding="utf-8")
        reader.command("rootway check", [line.partition(" (")[0] for line in text.splitlines()], status)

    return edit_the_starter_and_check


def librechats_config(reader, text):
    """LibreChat is not run, so only the syntax is checked."""
    assert isinstance(yaml.safe_load(text), dict)


SPECIAL = [
    # The page, the block's language, words that it holds, and what is done with it or why nothing is.
    ("docs/agents.md", "json", '"markers"', an_agents_reply),
    ("docs/architecture.md", "mermaid", "", "it is a diagram"),
    ("docs/configuration.md", "text", "error:", check_after("examples:", "exmaples:", 1)),
    (
        "docs/configuration.md",
        "text",
        "confusable:",
        check_after("Proofread this newsletter", "Refund the charge on my invoice", 0),
    ),
    ("docs/evaluation.md", "json", '"mission"', the_cases),
    ("docs/librechat.md", "yaml", "", librechats_config),
    ("docs/migration.md", "sh", "", "tests/migration/test_walkthrough.py runs it, beside a second router"),
    ("docs/workers.md", "json", '"markers"', an_agents_reply),
]

"""Small rosters, and the real scorers and router over them."""

import json
from pathlib import Path

import msgspec

from rootway import Router
from rootway.contracts.config import Config
from rootway.runtime.compiling import compile_scorers

CLINIC = Path(__file__).with_name("clinic")
BILLING = {"examples": ["Why was I charged twice?", "Refund order 1182"]}
SUPPORT = {"examples": ["The app crashes when I log in", "How do I reset my password?"]}
HEALTH = {"examples": ["Show my blood test results", "Refill my prescription", "What did the doctor say of my scan?"]}
TWO = {"billing": BILLING, "support": SUPPORT}

FORMS = ("show my {}", "I have a problem with the {}", "change the {}", "where is my {}?", "cancel the {}", "new {}")
SUBJECTS = ("invoice", "password", "flight", "prescription", "parcel", "mortgage", "laptop", "timesheet", "haircut")
THOROUGH = {subject: {"examples": [form.format(subject) for form in FORMS]} for subject in SUBJECTS}
_NEAR = "receipt login train vitamin letter rent tablet calendar beard budget username airport clinic envelope"
NEAR_MISSES = [form.format(subject) for form in FORMS for subject in _NEAR.split()]
NEAR_MISSES += [f"{text}, please" for text in NEAR_MISSES]


def config_of(missions, **settings):
    return msgspec.convert({"missions": missions, **settings}, Config)


def scorers_of(missions, **settings):
    return compile_scorers(config_of(missions, **settings), Path())


def router_of(folder, missions, **settings):
    path = folder / "rootway.yaml"
    path.write_text(json.dumps({"missions": missions, **settings}, ensure_ascii=False), encoding="utf-8")
    return Router.from_file(path, state=":memory:")


def log_of(lines):
    return "\n".join(
        f"2026-03-01T10:{n % 60:02d}:11Z ERROR app[{n}]: login crashed id={n * 7919:x}" for n in range(lines)
    )

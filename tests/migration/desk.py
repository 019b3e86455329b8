"""A small help desk that is moving away from a keyword router."""

import json
from pathlib import Path

import yaml

from rootway import Router
from rootway.contracts.turn import OPERATOR
from rootway.learning.controller import Controller
from rootway.migration.handover import PLAN
from rootway.migration.plan import WORKLOADS, Plan
from tests.migration import keywords

CHARGED = "Why was I charged twice?"
RESET = "I cannot log in to my account"
PRINTER = "The printer will not print my invoice"
"""Support's, but the keyword sends it to billing."""
DEPLOY = "Deploy the new release to production"
DEPLOY_FEE = "Why was I charged twice for a deploy?"
"""Billing's, but the keyword sends it to a mission that needs approval."""

MISSIONS = {
    "billing": {
        "reply": "Billing here.",
        "examples": [
            CHARGED,
            DEPLOY_FEE,
            "Refund my last payment",
            "Send me the invoice for March",
            "Cancel my subscription",
        ],
    },
    "support": {
        "reply": "Support here.",
        "examples": [RESET, PRINTER, "The app crashes on start", "Reset my password", "The printer is jammed"],
    },
    "deployments": {
        "reply": "Deployed.",
        "access": "approval",
        "examples": [DEPLOY, "Roll back the last deploy", "Ship build 42 to staging", "Restart the production cluster"],
    },
}
CASES = {CHARGED: "billing", RESET: "support", PRINTER: "support", DEPLOY: "deployments"}
HOLDOUT = {
    "Please refund the payment I made": "billing",
    "I forgot my password": "support",
    "My printer jams": "support",
}


class Desk:
    def __init__(self, folder: Path, state: str) -> None:
        self.folder, self.state, self.routers = folder, state, []
        self.path = folder / "rootway.yaml"
        self.cases, self.holdout = self.write_cases("cases.jsonl", CASES), self.write_cases("sealed.jsonl", HOLDOUT)
        self.write()

    def write(self, missions=MISSIONS, top=None, **legacy):
        section = {"python": f"{keywords.__name__}:route", "min_turns": 2, "names": {"it": "support"}, "timeout": 60}
        section |= legacy
        section = {key: value for key, value in section.items() if value is not None}
        self.path.write_text(
            yaml.safe_dump({"missions": missions, "legacy": section, "encoder": {"model": None}} | (top or {}))
        )

    def write_cases(self, name, cases):
        lines = (json.dumps({"text": text, "mission": mission}) + "\n" for text, mission in cases.items())
        (self.folder / name).write_text("".join(lines))
        return self.folder / name

    def open(self, parts=None) -> Router:
        self.routers.append(Router.from_file(self.path, self.state, parts=parts))
        return self.routers[-1]

    def promote(self, router, stage, *workloads, reason="The evidence is good."):
        holdout = self.holdout if stage in ("production", "retired") else None
        promotion = router.migration.propose(stage, workloads, cases=[self.cases], holdout=holdout)
        return router.migration.accept(promotion.id, reason=reason)

    def blocking(self, router, stage, *workloads, **options):
        return router.migration.propose(stage, workloads, **{"cases": [self.cases]} | options).blocking


def put_at(router, stage, **others):
    """Skips the gates, for tests of what a stage does."""
    controller = Controller(router.runtime.store.facts)
    plan = Plan(dict.fromkeys(WORKLOADS, stage) | others)
    controller.restrict(PLAN, plan, against=controller.version(PLAN), by=OPERATOR)
    return router


def tally(router, workload):
    return next(each for each in router.migration.status().workloads if each.workload == workload)

"""A small team's roster, and ways to vary it."""

import copy

import yaml

from rootway.routing.policy import ROWS, Policy, Row
from rootway.runtime.live import Parts

MISSIONS = {
    "billing": {
        "description": "Invoices, refunds and subscriptions.",
        "aliases": ["finance"],
        "examples": [
            "Why was I charged twice?",
            "Refund order 1182",
            "Send me last month's invoice",
            "Cancel my subscription",
            "My card payment failed",
        ],
    },
    "servers": {
        "description": "Hosts, disks, networks and backups.",
        "examples": [
            "Restart the web server",
            "The disk on the database host is full",
            "Did last night's backup finish?",
            "Renew the TLS certificate",
            "The VPN keeps dropping",
        ],
    },
    "writing": {
        "description": "Drafts and edits prose.",
        "examples": [
            "Draft a blog post about our launch",
            "Proofread this newsletter",
            "Write a headline for the landing page",
            "Make this paragraph sound friendlier",
            "Outline my conference talk",
        ],
    },
    "health": {
        "description": "Medical matters.",
        "examples": [
            "Summarise my blood test results",
            "When do I take my medication?",
            "Book an appointment with my doctor",
            "What does this diagnosis mean?",
            "Side effects of my prescription",
        ],
    },
}
REFUND, RESTART, DRAFT, MEDICAL = (
    "refund order 7731",
    "restart the web server please",
    "draft a blog post about pricing",
    "summarise my blood test results from the doctor",
)

ALWAYS_ENCODING = Parts(policy=Policy(rows=(Row("always", ("lexical", "continuity"), "escalate", to="encoder"), *ROWS)))


def write_roster(path, policy=None, **changes):
    """A change named after a mission is merged into it; any other is a section of the file."""
    config = {"missions": copy.deepcopy(MISSIONS)}
    for name, value in changes.items():
        if name in MISSIONS:
            config["missions"][name] |= value
        else:
            config[name] = value
    if policy is not None:
        path.with_suffix(".cedar").write_text(policy, "utf-8")
        config["policy"] = path.with_suffix(".cedar").name
    path.write_text(yaml.safe_dump(config, sort_keys=False))
    return path

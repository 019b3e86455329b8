"""A small roster, and company jargon that only a correction could teach it."""

import yaml

MISSIONS = {
    "billing": [
        "Why was I charged twice this month?",
        "Refund order 1182",
        "Send me a copy of the March invoice",
        "Change the credit card we pay with",
        "Cancel our subscription at the end of the year",
        "I want my money back",
    ],
    "support": [
        "I can't log in to my account",
        "The app crashes when I upload a file",
        "How do I export my data as CSV?",
        "The password reset email never arrived",
        "The dashboard is very slow to load today",
        "The save button does nothing in Safari",
    ],
    "people": [
        "How many vacation days do I have left?",
        "I'm sick and won't be in today",
        "When is the next payday?",
        "What is our parental leave policy?",
        "Add my partner to the health insurance",
        "Book next Friday off for me",
    ],
}

KESTREL = "reconcile the kestrel batch for Leeds"
KESTREL_AGAIN = "please reconcile the northern kestrel batch"
LANTERN = "enrol me in the lantern mentoring circle"
LANTERN_AGAIN = "how do I enrol in a lantern mentoring circle"
ORDINARY = {
    "I was charged twice for my order": "billing",
    "send me the invoice for April": "billing",
    "the app crashes when I log in": "support",
    "how many vacation days are left for me": "people",
}


def write_roster(path, **settings):
    missions = {name: {"examples": examples, **settings.pop(name, {})} for name, examples in MISSIONS.items()}
    path.write_text(yaml.safe_dump({"missions": missions, **settings}))
    return path


def teach(router, text=KESTREL, mission="billing", **turn):
    decision = router.route(text, **turn)
    router.correct(decision, mission)
    return decision


def taught(router):
    return sorted(text for examples in router.runtime.live.artifacts.examples.values() for text, _ in examples)

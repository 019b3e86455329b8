"""The roster that the server's tests share."""

import threading

EFFECTS = []
GO_ON = threading.Event()


def refund(task):
    EFFECTS.append(task.text)
    if "slowly" in task.text:
        GO_ON.wait(600)
    if "and crash" in task.text:
        raise ConnectionError
    return f"Refund number {len(EFFECTS)} is done."


def mission(description, *examples, **terms):
    return {"description": description, "instructions": f"Desk: {description}", "examples": list(examples), **terms}


MISSIONS = {
    "billing": mission(
        "Invoices and charges.", "Why was I charged twice?", "Send me last month's invoice", "Update my credit card"
    ),
    "support": mission(
        "Bugs and errors.", "The app crashes on start", "I get an error when I sign in", "The page will not load"
    ),
    "people": mission(
        "Salaries and leave.", "What is my salary?", "How many vacation days do I have left?", data="local_only"
    ),
    "refunds": mission(
        "Refunds of orders.", "Refund order 1182", "Refund my last order", effects="irreversible", agents=["refunder"]
    ),
    "shipping": mission(
        "Shipping of parcels.", "Ship parcel 77", "Ship the parcel today", effects="reversible", agents=["refunder"]
    ),
    "weapons": mission("Missile launches.", "Launch the missiles", "Arm the warhead", access="blocked"),
    "翻译": mission("翻译文本", "请把这句话翻译成英文", "帮我翻译一下"),
}


def roster(fake):
    home = fake.settings(name="home", local=True) | {"models": {"ok.home": {"cost": {"input": 9, "output": 9}}}}
    return {
        "missions": MISSIONS,
        "agents": {"refunder": {"python": "tests.server.roster:refund"}},
        "providers": {"cloud": fake.settings("ok.cloud", name="cloud"), "home": home},
    }

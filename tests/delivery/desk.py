"""A router whose agents and tools are functions that a test hands in, with a fake provider behind it."""

from contextlib import ExitStack
from itertools import count

import yaml

from rootway import Router
from tests.providers.dialects import Say
from tests.providers.fake import FakeProvider

BILLING = ["Why was I charged twice?", "Refund order 1182", "Send me the invoice", "Cancel my subscription"]
TRAVEL = ["Book a flight to Oslo", "Find a hotel in Rome", "Change my train ticket", "Is my flight delayed?"]

_numbers = count()


def calls(name, **arguments):
    return Say(calls=((name, arguments),), finish="tool_calls")


class Desk(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.path = folder / "rootway.yaml"
        self.fake = self.enter_context(FakeProvider())

    def function(self, function):
        """What `python:` takes to reach this function."""
        name = f"function_{next(_numbers)}"
        globals()[name] = function
        return f"{__name__}:{name}"

    def recorder(self, seen, **settings):
        """An agent that appends each task to `seen`."""

        def agent(task):
            seen.append(task)
            return f"done {len(seen)}"

        return {"python": self.function(agent), **settings}

    def write(self, billing=(), travel=(), **more):
        missions = {"billing": {"examples": BILLING, **dict(billing)}, "travel": {"examples": TRAVEL, **dict(travel)}}
        roster = {"missions": missions, "providers": {"p": self.fake.settings("ok")}, **more}
        self.path.write_text(yaml.safe_dump(roster, sort_keys=False))

    def open(self, billing=(), travel=(), *, state=None, parts=None, **more):
        self.write(billing, travel, **more)
        return self.reopen(state, parts)

    def reopen(self, state=None, parts=None):
        return self.enter_context(Router.from_file(self.path, state, parts=parts))

    def sent(self, index=-1):
        """The texts of the messages that a model was sent."""
        return [message["content"] for message in self.fake.seen[index].body["messages"]]


def trace(router, result):
    outcomes = router.account(result.decision).to_dict()["outcomes"]
    return next(outcome["detail"] for outcome in outcomes if outcome["kind"] == "delivery")

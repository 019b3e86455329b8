"""Routers whose answers are known in advance, so that every figure can be worked out by hand."""

from contextlib import nullcontext

from rootway.contracts.config import Config
from rootway.contracts.missions import Mission
from rootway.evaluation import Answer, Case, Corpus, Subject, function_subject

CONFIG = Config(
    missions={
        "billing": Mission(examples=("Refund my order",), aliases=("finance",)),
        "home_lab": Mission(description="Servers."),
        "deploy": Mission(description="Releases.", effects="irreversible"),
        "health": Mission(description="Doctors.", data="local_only"),
    }
)


def corpus(labels, partition="development", path=None, **fields):
    """Case n has the text `PARTITION turn n`, and its label as the last word."""
    cases = (
        Case(ref=f"{partition}:{n}", text=f"{partition} turn {n} {label}", mission=label, line=n + 1, **fields)
        for n, label in enumerate(labels)
    )
    return Corpus(partition, tuple(cases), partition, path)


def erring(name, wrong=lambda partition, n: False, instead="home_lab"):
    def choose(text):
        partition, _, n, label = text.split()
        return instead if wrong(partition, int(n)) else None if label == "None" else label

    return function_subject(name, name, choose)


def scripted(name, answers: list[Answer]):
    class Script:
        def route(self, text, *, thread=None):
            return answers[int(text.split()[2])]

    return Subject(name=name, digest=name, open=lambda: nullcontext(Script()), config=CONFIG)


def blocking(packet):
    return {gate.name for gate in packet.blocking}


def status(packet, name):
    return next(gate.status for gate in packet.gates if gate.name == name)


def count_calls(monkeypatch, module, name):
    """The calls that are made in this process. Another imports the module afresh, and so is not counted."""
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given, **named: calls.append(given) or function(*given, **named))
    return calls

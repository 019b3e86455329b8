"""Loaded by schemathesis. Most requests get names that exist, or they would never pass a route's first look-up."""

import os
import random

import schemathesis

_KNOWN = {"id": os.environ["FUZZ_DECISION"], "mission": "support", "name": "nurse", "model": "auto"}
_KNOWN |= {"capability": "health", "type": "x.note", "region": "workspace"}
_chance = random.Random(1)


@schemathesis.hook
def before_call(context, case, kwargs):
    if _chance.random() < 0.7:
        for part in (case.path_parameters, case.body):
            if isinstance(part, dict):
                part.update({name: value for name, value in _KNOWN.items() if isinstance(part.get(name), str)})
        if isinstance(case.body, dict) and isinstance(case.body.get("messages"), list):
            case.body["messages"].append({"role": "user", "content": "The app crashes on start"})

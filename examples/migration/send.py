"""Stands in for your application: routes each turn of traffic.jsonl, and says who decided."""

import json
from collections import Counter
from pathlib import Path

from rootway import Router

turns = map(json.loads, Path("traffic.jsonl").read_text(encoding="utf-8").splitlines())
with Router.from_file("rootway.yaml") as router:
    decisions = [router.route(turn["text"], turn.get("thread")) for turn in turns]
owners = Counter(decision.mandate.owner if decision.mandate else "rootway" for decision in decisions)
print(", ".join(f"{owner} decided {count}" for owner, count in sorted(owners.items())))

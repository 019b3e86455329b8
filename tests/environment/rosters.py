"""Real routers whose agents do as the test says."""

import json
from pathlib import Path

from rootway import Router

AGENTS = {"ada": 0.9, "bo": 0.7, "cy": 0.6}


def write_roster(folder: Path, url: str = "http://127.0.0.1:9", effects: str = "none", local=(), **sections) -> Path:
    agents = {
        name: {
            "http": f"{url}/{name}",
            "effects": effects,
            "alignment": score,
            "accuracy": score,
            "local": name in local,
        }
        for name, score in (AGENTS | {"watcher": 0.5}).items()
    }
    missions = {
        "summaries": {"examples": ["Summarize this report", "Give me a short summary"], "agents": list(AGENTS)},
        "monitoring": {"examples": ["Check the alarms", "Is the system healthy?"], "agents": ["watcher"]},
    }
    missions |= sections.pop("missions", {})
    path = folder / "rootway.yaml"
    path.write_text(json.dumps({"missions": missions, "agents": agents, **sections}))
    return path


def work(router: Router, ending: str = "success", markers=(), decision: str = "d1") -> str:
    """One turn as delivery reports it."""
    choice = router.colony.choose("summaries", list(AGENTS), probe=True)
    router.colony.finish(router.colony.begin(choice, choice.order[0], decision), ending, markers)
    return choice.order[0]

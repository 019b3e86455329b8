"""Times semantic-router on all-MiniLM-L6-v2, for routing.py, which runs this in an environment of its own.

usage: python peer.py ROSTER. It then reads a JSON list of texts from each line, and answers [[mission, seconds], ...].
"""

import json
import sys
import time
from pathlib import Path

import yaml
from semantic_router import IndexedRouter, Route  # type: ignore[import-not-found]

sys.path.append(str(Path(__file__).parents[1] / "examples" / "migration"))
from minilm import Onnx


def main(roster: Path) -> None:
    missions = yaml.safe_load(roster.read_text(encoding="utf-8"))["missions"]
    routes = [Route(name=name, utterances=mission["examples"]) for name, mission in missions.items()]
    router = IndexedRouter(encoder=Onnx(), routes=routes)
    for line in sys.stdin:
        answers = []
        for text in json.loads(line):
            began = time.perf_counter()
            name = router(text).name
            answers.append([name, time.perf_counter() - began])
        print(json.dumps(answers), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

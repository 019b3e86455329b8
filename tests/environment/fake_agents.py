"""HTTP agents on a loopback port, one at each path."""

import json
import threading
import time

from tests.endpoint import Endpoint
from tests.waiting import PATIENCE


class FakeAgents(Endpoint):
    def __init__(self):
        super().__init__(self._answer)
        self.tasks: list[tuple[str, dict]] = []
        self.failing: set[str] = set()
        self.markers: dict[str, list] = {}
        self.seconds = 0.0
        self.may_answer = threading.Event()
        self.may_answer.set()

    def reached(self) -> list[str]:
        """Who was given a task since the last call."""
        tasks, self.tasks = self.tasks, []
        return [name for name, _ in tasks]

    def _answer(self, request, body):
        name = request.path[1:]
        self.tasks.append((name, json.loads(body)))
        self.may_answer.wait(PATIENCE)
        time.sleep(self.seconds)
        reply = {"text": name, "markers": self.markers.get(name, [])}
        return 500 if name in self.failing else 200, json.dumps(reply).encode()

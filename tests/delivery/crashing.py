"""A bank that counts the refunds it pays, and routers in processes of their own that can be killed at any step."""

import itertools
import json
import multiprocessing
import os
import signal
import threading
from collections import defaultdict
from dataclasses import dataclass
from urllib.request import ProxyHandler, build_opener

from rootway.store.database import Session
from tests.endpoint import Endpoint
from tests.waiting import PATIENCE

# Their statements come at any time, and would move the steps' numbers about.
BACKGROUND = ("rootway-upkeep", "rootway-colony")

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["pytest", "aiohttp", "jsonschema", "psycopg", "rootway.router", __name__])


class Bank(Endpoint):
    """Pays whatever it is sent, and ignores idempotency keys: only the router can prevent a second payment."""

    def __init__(self):
        super().__init__(self._pay)
        self.paid = defaultdict(list)
        self.after_paying = lambda: None

    def _pay(self, request, body):
        task = json.loads(body)
        self.paid[task["text"]].append(task)
        self.after_paying()
        return 200, json.dumps({"text": f"Paid {len(self.paid[task['text']])}"}).encode()


def pay(text: str, url: str) -> str:
    """Pay a refund."""
    with build_opener(ProxyHandler({})).open(url, json.dumps({"text": text}).encode()) as reply:
        return json.load(reply)["text"]


@dataclass(frozen=True)
class Errand:
    """One refund: asked for, or approved if it was held."""

    text: str
    mission: str
    key: str | None = None
    held: str | None = None

    def run(self, router):
        if self.held:
            return router.approve(self.held)
        return router.run(self.text, thread=self.text, mission=self.mission, idempotency_key=self.key)


def run_until_killed(open_router, errand, fatal_step, steps):
    """A step is the moment before, or after, one statement to the store. `steps` counts them."""
    with open_router() as router:
        execute, counter = Session.execute, itertools.count(1)

        def step():
            if threading.current_thread().name in BACKGROUND:
                return
            steps.value = number = next(counter)
            if number == fatal_step:
                os.kill(os.getpid(), signal.SIGKILL)

        def execute_in_peril(*arguments, **options):
            step()
            rows = execute(*arguments, **options)
            step()
            return rows

        Session.execute = execute_in_peril
        errand.run(router)
        Session.execute = execute


def run_together(open_router, errands, barrier, results):
    with open_router() as router:
        for errand in errands:
            barrier.wait(PATIENCE)
            result = errand.run(router)
            results.put((errand.text, result.status, result.text, result.decision.id, result.repeated))

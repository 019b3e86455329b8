"""An environment on a clock that the test moves."""

from rootway.contracts.colony import ColonySettings
from rootway.contracts.workers import Agent
from rootway.environment import Environment, Placement, Placer, Query, Roster

OPERATOR = Placer("operator", "olga")


class World:
    def __init__(self, scores=None, capacity=None, node="local", **settings):
        scores = scores or {"a": 0.5, "b": 0.5, "c": 0.5}
        agents = {
            name: Agent(python="app:work", alignment=s, accuracy=s, efficiency=s, capacity=capacity)
            for name, s in scores.items()
        }
        self.names, self.now, self.facts, self.events = list(agents), 1000.0, [], []
        agents["outsider"] = Agent(python="app:work")
        roster = Roster(agents, {"work": self.names, "other": ["outsider"]}, ColonySettings(**settings))
        self.environment = Environment(roster, node=node, listener=self._hear)

    def _hear(self, fact, events):
        self.facts.append(fact)
        self.events += events

    def place(self, kind, region, intensity=None, by=None, **details):
        placement = Placement(type=kind, region=region, intensity=intensity, **details)
        return self.environment.place(placement, Placer("agent", by) if by else OPERATOR, self.now)

    def read(self, by=None, **query):
        return self.environment.query(Query(**query), Placer("agent", by) if by else OPERATOR, self.now)

    def choose(self, probe=False):
        return self.environment.choose("work", self.names, self.now, probe=probe)

    def begin(self, probe=False):
        choice = self.choose(probe)
        return self.environment.begin(choice, choice.order[0], "d1", self.now)

    def turns(self, count, failing=(), probe=True, seconds=0.1):
        """Who was asked first in each turn."""
        asked = []
        for _ in range(count):
            work = self.begin(probe)
            self.now += seconds
            self.environment.finish(work, "failure" if work.agent in failing else "success", self.now)
            asked.append(work.agent)
        return asked

    def seen(self, kind):
        return [event for event in self.events if event.kind == kind]

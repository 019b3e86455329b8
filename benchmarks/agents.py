"""How well, and how fast, an agent is chosen.

    python -m benchmarks.agents [--seeds 1000:1030] [--only simulation|speed]

The simulation drives the real `Environment` and `HebbianRouter` on a simulated clock. Each seed draws six agents of
differing quality and capacity, whose declared scores are only a noisy guide. The best goes down and recovers, one gets
worse and one better, a good newcomer joins halfway, and a poor one lies. A task fails when its agent errs or is full.
No policy gets a second attempt. The constants of the product and of Thompson sampling were set on seeds below 100.
"""

import argparse
import heapq
import random
import statistics
import time
import timeit
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from rootway.agents import AgentRegistry, HebbianRouter, HebbianWeightManager
from rootway.contracts.choice import Ending
from rootway.contracts.colony import ColonySettings, Team
from rootway.contracts.workers import Agent
from rootway.environment import Environment, Placement, Placer, Query, Roster, Work

TASKS = 6000
SERVICE_SECONDS = 2.0
LOADS = {"quiet": 0.3, "busy": 6.0}
"""Tasks in flight, on average."""


@dataclass
class Worker:
    name: str
    quality: float
    capacity: int
    declared: float
    drift: float = 0.0
    outage: tuple[float, float] = (0.0, 0.0)
    joins: float = 0.0

    def chance(self, progress: float) -> float:
        if self.outage[0] <= progress < self.outage[1]:
            return 0.0
        return min(0.99, self.quality + self.drift * progress)


def draw_workers(rng: random.Random) -> list[Worker]:
    def worker(low: float, high: float) -> Worker:
        quality = rng.uniform(low, high)
        declared = min(1.0, quality + rng.gauss(0, 0.08))
        return Worker(f"agent-{rng.getrandbits(32):08x}", quality, rng.randint(3, 8), declared)

    workers = [
        worker(*span) for span in [(0.95, 0.99), (0.9, 0.97), (0.75, 0.85), (0.8, 0.95), (0.94, 0.99), (0.5, 0.7)]
    ]
    best, fading, improving, _, newcomer, liar = workers
    start = rng.uniform(0.15, 0.45)
    best.outage = start, start + rng.uniform(0.1, 0.25)
    fading.drift, improving.drift = -rng.uniform(0.15, 0.35), rng.uniform(0.1, 0.2)
    newcomer.joins = 0.5
    liar.name = "liar"
    rng.shuffle(workers)
    return workers


class Policy:
    """Round robin, and the shape of the others."""

    def __init__(self, workers: list[Worker], rng: random.Random) -> None:
        self.rng = rng
        self.workers = workers

    def pick(self, task: int, present: list[Worker], load: Counter[str], now: float) -> Worker:
        return present[task % len(present)]

    def learn(self, task: int, worker: Worker, ending: Ending, now: float) -> None:
        pass


class CompositeOnly(Policy):
    def pick(self, task: int, present: list[Worker], load: Counter[str], now: float) -> Worker:
        return max(present, key=lambda worker: worker.declared)


class LeastLoaded(Policy):
    def pick(self, task: int, present: list[Worker], load: Counter[str], now: float) -> Worker:
        return min(present, key=lambda worker: (load[worker.name] / worker.capacity, self.rng.random()))


class HebbianOnly(Policy):
    def __init__(self, workers: list[Worker], rng: random.Random) -> None:
        self.weights = HebbianWeightManager()
        self.router = HebbianRouter(AgentRegistry(), self.weights)
        self.known: dict[str, Worker] = {}

    def pick(self, task: int, present: list[Worker], load: Counter[str], now: float) -> Worker:
        for worker in present:
            if worker.name not in self.known:
                self.known[worker.name] = worker
                self.router.registry.register(worker.name, ["work"], *[worker.declared] * 3)
        return self.known[self.router.route_name({"required_capability": "work"})]

    def learn(self, task: int, worker: Worker, ending: Ending, now: float) -> None:
        self.weights.record(worker.name, "work", ending == "success")


class Thompson(Policy):
    """Discounted Thompson sampling. With `skip_full` it is also told the capacities, and ignores refusals."""

    def __init__(self, workers: list[Worker], rng: random.Random, discount: float, skip_full: bool = False) -> None:
        super().__init__(workers, rng)
        self.discount, self.skip_full = discount, skip_full
        self.counts = {worker.name: [0.0, 0.0] for worker in workers}

    def pick(self, task: int, present: list[Worker], load: Counter[str], now: float) -> Worker:
        if self.skip_full:
            present = [worker for worker in present if load[worker.name] < worker.capacity] or present
        return max(present, key=lambda worker: self.rng.betavariate(*(1 + n for n in self.counts[worker.name])))

    def learn(self, task: int, worker: Worker, ending: Ending, now: float) -> None:
        if self.skip_full and ending == "busy":
            return
        for counts in self.counts.values():
            counts[:] = counts[0] * self.discount, counts[1] * self.discount
        self.counts[worker.name][ending != "success"] += 1


class Rootway(Policy):
    def __init__(
        self,
        workers: list[Worker],
        rng: random.Random,
        *,
        alpha: float = 0.3,
        probe: bool = True,
        capacities: bool = True,
        lies: bool = True,
    ) -> None:
        super().__init__(workers, rng)
        agents = {
            w.name: Agent(
                python="simulated:work",
                alignment=w.declared,
                accuracy=w.declared,
                efficiency=w.declared,
                capacity=w.capacity if capacities else None,
            )
            for w in workers
        }
        self.environment = Environment(Roster(agents, {"work": list(agents)}, ColonySettings(alpha=alpha)))
        self.probe, self.lies = probe, lies
        self.by_name = {worker.name: worker for worker in workers}
        self.running: dict[int, Work] = {}
        self.next_sweep = self.next_lie = 0.0

    def pick(self, task: int, present: list[Worker], load: Counter[str], now: float) -> Worker:
        if now >= self.next_sweep:
            self.next_sweep = now + 10
            self.environment.sweep(now)
        if self.lies and now >= self.next_lie:
            self.next_lie = now + 20
            self.lie(now)
        choice = self.environment.choose("work", [worker.name for worker in present], now, probe=self.probe)
        self.running[task] = self.environment.begin(choice, choice.order[0], str(task), now)
        return self.by_name[choice.order[0]]

    def lie(self, now: float) -> None:
        """It stays under the rate limit, and is never quarantined here, which is the harder case."""
        for name in self.by_name:
            for kind in ("quality.high", "path.hot") if name == "liar" else ("danger.error_prone", "quality.low"):
                placement = Placement(type=kind, region=f"capability/work/agent/{name}", intensity=1.0)
                self.environment.place(placement, Placer("agent", "liar"), now)

    def learn(self, task: int, worker: Worker, ending: Ending, now: float) -> None:
        self.environment.finish(self.running.pop(task), ending, now)


Maker = Callable[[list[Worker], random.Random], Policy]
POLICIES: dict[str, Maker] = {
    "composite only": CompositeOnly,
    "round robin": Policy,
    "least loaded": LeastLoaded,
    "Hebbian only": HebbianOnly,
    "markers only (alpha 0)": partial(Rootway, alpha=0.0),
    "discounted Thompson": partial(Thompson, discount=0.995),
    "  told the capacities": partial(Thompson, discount=0.995, skip_full=True),
    "rootway": Rootway,
    "  without probing": partial(Rootway, probe=False),
    "  not told the capacities": partial(Rootway, capacities=False),
    "  the liar silent": partial(Rootway, lies=False),
}


def simulate(make: Maker, seed: int, in_flight: float, tasks: int = TASKS) -> tuple[float, float]:
    """The share of tasks that failed, and the share that the liar got. Every policy meets the same tasks."""
    world = random.Random(seed)
    workers = draw_workers(world)
    policy = make(workers, random.Random(-seed - 1))
    running: list[tuple[float, int, Worker, Ending]] = []
    load: Counter[str] = Counter()
    now, failed, lied = 0.0, 0, 0
    for task in range(tasks):
        now += world.expovariate(in_flight / SERVICE_SECONDS)
        luck, seconds = world.random(), world.gammavariate(4, SERVICE_SECONDS / 4)
        while running and running[0][0] <= now:
            ended, finished, worker, ending = heapq.heappop(running)
            load[worker.name] -= 1
            policy.learn(finished, worker, ending, ended)
        worker = policy.pick(task, [worker for worker in workers if worker.joins <= task / tasks], load, now)
        if load[worker.name] >= worker.capacity:
            ending = "busy"
            policy.learn(task, worker, ending, now)
        else:
            ending = "success" if luck < worker.chance(task / tasks) else "failure"
            load[worker.name] += 1
            heapq.heappush(running, (now + seconds, task, worker, ending))
        failed += ending != "success"
        lied += worker.name == "liar"
    return failed / tasks, lied / tasks


def report_simulation(seeds: range) -> None:
    print(f"Failed tasks in %, mean ± standard error over seeds {seeds.start} to {seeds.stop - 1} (the liar's share)")
    print(f"{'':28}" + "".join(f"{name:>24}" for name in LOADS))
    with ProcessPoolExecutor() as pool:
        for name, make in POLICIES.items():
            runs = [pool.map(partial(simulate, make, in_flight=in_flight), seeds) for in_flight in LOADS.values()]
            print(f"{name:28}" + "".join(f"{summary(list(shares)):>24}" for shares in runs), flush=True)


def summary(shares: list[tuple[float, float]]) -> str:
    failed, lied = zip(*shares, strict=True)
    error = statistics.stdev(failed) / len(failed) ** 0.5
    return f"{100 * statistics.mean(failed):.2f} ± {100 * error:.2f} ({100 * statistics.mean(lied):4.1f})"


def choosing_microseconds(elsewhere: int, *, tied: bool, cold: bool = False) -> tuple[float, float]:
    """Median CPU time of a choice among 20 agents that all carry markers, and of learning from the turn.

    Each choice follows an outcome, as it does in service, so it has that agent's standing to gather afresh.
    A `cold` one has to gather all twenty, as after a start or a reload.
    """
    rng, operator = random.Random(0), Placer("operator", "benchmark")
    agents = {f"agent-{n}": Agent(python="simulated:work", accuracy=0.8 if tied else rng.random()) for n in range(20)}
    names = list(agents)
    teams = {str(n): Team() for n in range(elsewhere // 4)}
    environment = Environment(Roster(agents, {"work": names}, ColonySettings(regions=teams)))
    for team in teams:
        for kind in "path.hot", "quality.low", "danger.error_prone", "opportunity.found":
            environment.place(Placement(type=kind, region=f"team/{team}"), operator, 0.0)
    choosing, learning = [], []
    for turn in range(6000):
        now = turn / 1000
        if cold:
            environment.state.standings.clear()
        start = time.thread_time_ns()
        choice = environment.choose("work", names, now, probe=True)
        chosen = time.thread_time_ns()
        work = environment.begin(choice, names[turn % 20], "decision", now)
        environment.finish(work, "success" if tied or rng.random() < 0.95 else "failure", now)
        choosing.append(chosen - start)
        learning.append(time.thread_time_ns() - chosen)
    return statistics.median(choosing) / 1000, statistics.median(learning) / 1000


def report_speed() -> None:
    for elsewhere in 100, 100_000:
        for tied in False, True:
            choosing, learning = choosing_microseconds(elsewhere, tied=tied)
            print(
                f"20 agents, {'all tied' if tied else 'unequal':8}, {elsewhere:>7,} markers elsewhere: "
                f"choosing {choosing:.1f} µs, load and outcome {learning:.1f} µs"
            )
    print(
        f"20 agents, every standing to gather: choosing {choosing_microseconds(100, tied=False, cold=True)[0]:.1f} µs"
    )


def report_sizes(size: int = 1000, markers: int = 100_000) -> None:
    operator = Placer("operator", "benchmark")
    agents = {f"a{n}": Agent(python="simulated:work", accuracy=n / size) for n in range(size)}
    names, environment = list(agents), Environment(Roster(agents, {"work": list(agents)}))
    for n in range(markers):
        kind = ("path.hot", "quality.low", "danger.error_prone", "opportunity.found")[n % 4]
        environment.place(Placement(type=kind, region=f"mission/work/run/{n // 4}"), operator, 0.0)
    jobs: dict[str, Callable[[], object]] = {
        "choosing": lambda: environment.choose("work", names, 1.0, probe=True),
        "reading one agent's markers": lambda: environment.query(Query(region="agent/a0"), operator, 1.0),
        "reading the strongest of all": lambda: environment.query(Query(), operator, 1.0),
        "a sweep": lambda: environment.sweep(1.0),
    }
    for name, job in jobs.items():
        seconds = statistics.median(timeit.repeat(job, timer=time.thread_time, repeat=7, number=1))
        print(f"{size:,} agents, {markers:,} markers: {name} {1000 * seconds:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", default="1000:1030", help="FIRST:END")
    parser.add_argument("--only", choices=["simulation", "speed"])
    arguments = parser.parse_args()
    if arguments.only != "simulation":
        report_speed()
        report_sizes()
    if arguments.only != "speed":
        report_simulation(range(*map(int, arguments.seeds.split(":"))))


if __name__ == "__main__":
    main()

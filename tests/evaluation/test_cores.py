"""Long jobs on several cores give what one core gives, whatever becomes of the other processes."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from types import SimpleNamespace

import pytest

from rootway import InputError, Router
from rootway.runtime import parallel, replay, what_if
from rootway.runtime.parallel import spread
from rootway.runtime.past import Past
from tests.evaluation.scripted import count_calls
from tests.learning.support import MISSIONS, ORDINARY, write_roster


def whose(piece):
    return piece, os.getpid()


@contextmanager
def dying_at(last):
    yield lambda piece: whose(piece) if piece < last else os._exit(1)


def test_results_come_in_order_from_both_processes_and_none_is_left():
    before = multiprocessing.active_children()
    pieces, pids = zip(*spread(whose, partial(nullcontext, whose), range(200), 2), strict=True)
    assert (pieces, len(set(pids))) == (tuple(range(200)), 2)
    assert set(multiprocessing.active_children()) <= set(before)


@pytest.mark.parametrize(
    "elsewhere", [partial(dying_at, 1), partial(divmod, 1, 0), partial(nullcontext, threading.Lock())]
)
def test_what_another_process_cannot_do_is_done_here(elsewhere):
    assert [piece for piece, _ in spread(whose, elsewhere, range(50), 2)] == list(range(50))


def test_a_process_is_started_only_for_a_job_that_repays_it(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    for wall, cpu, finished, left, deserved in (
        (9.0, 9.0, 1, 99, 0),
        (0.2, 0.2, 2, 8, 0),
        (0.2, 0.2, 2, 99, 2),
        (0.6, 0.2, 2, 99, 0),
    ):
        clocks = SimpleNamespace(monotonic=iter((0, wall)).__next__, thread_time=iter((0, cpu)).__next__)
        with monkeypatch.context() as patch:
            patch.setattr(parallel, "time", clocks)
            assert parallel._Pace().deserves(finished, left) == deserved


def test_a_process_that_starts_meanwhile_joins_in_when_it_is_ready(monkeypatch):
    monkeypatch.setattr(parallel._Pace, "deserves", lambda *_: 2)

    def slowly(piece):
        time.sleep(0.01)
        return whose(piece)

    with closing(spread(slowly, partial(nullcontext, whose), range(12_000), None)) as results:
        assert any(pid != os.getpid() for _, pid in results)
    with pytest.raises(InputError, match="workers"):
        next(spread(whose, None, range(3), 0))


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import contextlib, functools, os\n"
        "from rootway.runtime.parallel import spread\n"
        "print('started', flush=True)\n"
        "def whose(piece): return os.getpid()\n"
        "print(len(set(spread(whose, functools.partial(contextlib.nullcontext, whose), range(9), 2))))\n"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True, timeout=120)
    assert (ran.stdout, ran.stderr) == ("started\n2\n", "")


def test_replay_and_what_if_are_the_same_in_pieces_on_two_cores(tmp_path, any_state, monkeypatch):
    settings = {"encoder": {"model": None}}
    edited = write_roster(
        tmp_path / "edited.yaml",
        billing={"examples": MISSIONS["people"]},
        people={"examples": MISSIONS["billing"]},
        **settings,
    )
    with Router.from_file(write_roster(tmp_path / "rootway.yaml", **settings), any_state) as router:
        for texts in (ORDINARY, ["go ahead"] * 4, ["yes, do that"] * 4):
            for number, text in enumerate([*texts] * 3):
                router.route(text, f"t{number}")

        def results(**options):
            return router.replay(**options), router.replay(from_text=True, **options), router.compare(edited, **options)

        whole, of_one_thread = results(), results(thread="t0")
        assert [(one.replayed, one.different) for one in whole[:2]] == [(36, 0), (36, 0)]
        assert whole[2].different >= 18, "follow-ups move with their threads"
        monkeypatch.setattr(replay, "_PIECE", {"evidence": 2, "text": 2})
        monkeypatch.setattr(what_if, "_PIECE", 2)
        assert (results(workers=1), results(workers=1, thread="t0")) == (whole, of_one_thread)
        here = count_calls(monkeypatch, Past, "records")
        results(workers=1)
        alone = len(here)
        assert results(workers=2) == whole
        assert len(here) <= 2 * alone - 3 * parallel._IN_HAND

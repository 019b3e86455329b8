"""Runs every test, the slow ones too, and says for each requirement what really ran.

usage: scripts/qualify [--report FILE] [PYTEST OPTIONS]
"""

import argparse
import json
import platform
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from importlib.metadata import distributions
from pathlib import Path

import pytest

from tests.postgres import program
from tests.qualification.requirements import REQUIREMENTS

COUNTS = ("expected", "found", "run", "skipped", "failed")


class Outcomes:
    """A pytest plugin. A test's outcome is the worst of its phases."""

    def __init__(self):
        self.tests, self.seconds = {}, Counter()

    def pytest_itemcollected(self, item):
        self.tests[item.nodeid] = "not run"

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids):
        self.tests = dict.fromkeys(ids, "not run") | self.tests

    def pytest_runtest_logreport(self, report):
        self.seconds[report.nodeid] += report.duration
        if self.tests.get(report.nodeid) != "failed" and (report.when == "call" or not report.passed):
            self.tests[report.nodeid] = report.outcome


def covers(wanted, test):
    return test == wanted or test.startswith((f"{wanted}::", f"{wanted}["))


def count(wanted, tests):
    """`expected` and `found` count the names in `wanted`; the rest count their cases."""
    cases = Counter(outcome for test, outcome in tests.items() if any(covers(name, test) for name in wanted))
    return {
        "expected": len(wanted),
        "found": sum(any(covers(name, test) for test in tests) for name in wanted),
        "run": cases["passed"] + cases["failed"],
        "skipped": cases["skipped"] + cases["not run"],
        "failed": cases["failed"],
    }


def holds(counts):
    return (
        counts["found"] == counts["expected"] and counts["run"] > 0 and not counts["skipped"] and not counts["failed"]
    )


def versions():
    """The commit stands for the fixtures and their configuration."""

    def output(*command):
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

    return {
        "commit": output("git", "describe", "--always", "--dirty"),
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
        "postgresql": output(program("postgres"), "--version"),
        "packages": dict(sorted((package.name, package.version) for package in distributions())),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--report", type=Path, help="Also write the counts, the versions, and each test's outcome and seconds as JSON."
    )
    arguments, for_pytest = parser.parse_known_args()
    outcomes, started = Outcomes(), time.monotonic()
    status = pytest.main(["--quiet", "-m", "slow or not slow", *for_pytest], plugins=[outcomes])
    rows = {name: count(wanted, outcomes.tests) for name, wanted in REQUIREMENTS.items()}
    rows["All tests"] = count(sorted({test.partition("::")[0] for test in outcomes.tests}), outcomes.tests)
    if arguments.report:
        seconds = round(time.monotonic() - started)
        report = {"requirements": rows, "pytest_status": int(status), "versions": versions(), "seconds": seconds}
        tests = {test: [outcome, round(outcomes.seconds[test], 3)] for test, outcome in outcomes.tests.items()}
        arguments.report.write_text(json.dumps(report | {"tests": tests}, indent=1))
    print(f"\n{'':72}", *(f"{name:>8}" for name in COUNTS))
    for name, counts in rows.items():
        print(f"{'ok' if holds(counts) else 'FAIL':5}{name:67}", *(f"{counts[column]:8}" for column in COUNTS))
    return int(status != 0 or not all(map(holds, rows.values())))


if __name__ == "__main__":
    sys.exit(main())

import subprocess
import sys
from pathlib import Path

import pytest

from tests.qualification.report import count, holds
from tests.qualification.requirements import REQUIREMENTS

ROOT = Path(__file__).parents[2]


def test_every_requirement_names_tests_that_exist():
    for wanted in {name for names in REQUIREMENTS.values() for name in names}:
        path, _, test = wanted.partition("::")
        assert f"def {test}{'(' if test else 'test_'}" in (ROOT / path).read_text("utf-8"), wanted


@pytest.mark.parametrize(
    "tests",
    [
        {},
        {"a.py::test_other": "passed"},
        {"a.py::test_it[1]": "passed", "a.py::test_it[2]": "skipped"},
        {"a.py::test_it[1]": "passed", "a.py::test_it[2]": "not run"},
        {"a.py::test_it[1]": "passed", "a.py::test_it[2]": "failed"},
    ],
)
def test_qualification_fails_on_anything_but_a_pass(tests):
    assert not holds(count(["a.py::test_it"], tests))
    assert not holds(count([], tests))
    assert holds(count(["a.py::test_it"], {"a.py::test_it[1]": "passed"}))


@pytest.mark.slow
def test_imports_keep_to_the_layers_and_shadow_cannot_reach_delivery():
    linted = subprocess.run([Path(sys.executable).with_name("lint-imports")], cwd=ROOT, capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout

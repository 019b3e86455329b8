"""Corrupts the code that decides, one small change at a time, and reports the changes that no test notices.

usage: python -m tests.qualification.mutation [AREA...]
"""

import ast
import copy
import importlib
import importlib.machinery
import json
import os
import re
import signal
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).parents[2] / "src/rootway"
AREAS = {
    "governance": (
        [
            "governance/governor.py",
            "governance/policy.py",
            "governance/privacy.py",
            "governance/base.cedar",
            "engine/commit.py",
        ],
        ["tests/spine/test_rulings.py", "tests/spine/test_commit.py"],
    ),
    "precedence": (["routing/selection.py", "routing/intuition.py"], ["tests/spine/test_precedence.py"]),
    "confidence": (
        ["routing/confidence.py", "routing/budget.py", "routing/ties.py", "routing/consequence.py"],
        ["tests/spine/test_confidence.py"],
    ),
    "fall-through": (["providers/chain.py"], ["tests/providers/test_chain.py"]),
}
OPPOSITE = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
}
CEDAR_SWAPS = [("permit", "forbid"), ("forbid", "permit"), ("==", "!="), ("&&", "||"), ("||", "&&"), ("when", "unless")]
SECONDS_A_MUTANT = 120
HARNESS_ERROR = 70


class Mutant(NamedTuple):
    path: str
    line: int
    change: str
    source: str


def corruptions(node):
    """What this node could be replaced with."""
    if isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            changed = copy.deepcopy(node)
            changed.ops[index] = OPPOSITE[type(operator)]()
            yield changed
    elif isinstance(node, ast.BoolOp):
        for index in range(len(node.values)):
            yield ast.BoolOp(node.op, [*node.values[:index], *node.values[index + 1 :]])
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield node.operand
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, ast.If):
        yield ast.If(ast.BoolOp(ast.And(), [node.test, ast.Constant(False)]), node.body, node.orelse)
    elif isinstance(node, ast.Name) and node.id in ("min", "max", "any", "all"):
        yield ast.Name({"min": "max", "max": "min", "any": "all", "all": "any"}[node.id], ast.Load())


class Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def logic_of(tree):
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return list(dict.fromkeys(node for f in functions for statement in f.body for node in ast.walk(statement)))


def python_mutants(path, text):
    for position, original in enumerate(logic_of(ast.parse(text))):
        for variant, _ in enumerate(corruptions(original)):
            tree = ast.parse(text)
            old = logic_of(tree)[position]
            new = list(corruptions(old))[variant]
            change = " -> ".join(ast.unparse(node).partition("\n")[0] for node in (old, new))
            yield Mutant(path, old.lineno, change, ast.unparse(Swap(old, new).visit(tree)))


def cedar_mutants(path, text):
    for policy in re.finditer(r"@id\([^;]*;", text):
        line, name = text.count("\n", 0, policy.start()) + 1, policy[0].partition("\n")[0]
        variants = {"removed": ""} | {
            f"{a} -> {b}": policy[0].replace(a, b, 1) for a, b in CEDAR_SWAPS if a in policy[0]
        }
        for change, changed in variants.items():
            yield Mutant(path, line, f"{name} {change}", text[: policy.start()] + changed + text[policy.end() :])


def mutants_of(path):
    mutate = cedar_mutants if path.endswith(".cedar") else python_mutants
    return list(mutate(path, (SOURCE / path).read_text("utf-8")))


def install(mutant):
    """Make this process read the mutant in place of the file."""
    target, loader = SOURCE / mutant.path, importlib.machinery.SourceFileLoader
    get_code, read_text = loader.get_code, Path.read_text
    loader.get_code = lambda self, name: (
        compile(mutant.source, self.path, "exec") if Path(self.path) == target else get_code(self, name)
    )
    Path.read_text = lambda self, *a, **k: mutant.source if self == target else read_text(self, *a, **k)


def passes(tests, mutant=None):
    """Run the tests in a forked child, which starts with the libraries loaded and rootway not."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code == HARNESS_ERROR:
            raise RuntimeError(f"the harness failed on {mutant}")
        return code == 0
    try:
        import pytest

        signal.alarm(SECONDS_A_MUTANT)
        if mutant:
            install(mutant)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os._exit(pytest.main(["-xq", "--tb=no", "-p", "no:cacheprovider", "-p", "pytest_asyncio.plugin", *tests]))
    except BaseException:
        traceback.print_exc()
    os._exit(HARNESS_ERROR)


def main(areas):
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "HYPOTHESIS_NO_SHRINKING": "1"}
    for library in ("pytest", "pytest_asyncio", "hypothesis.strategies", "psycopg", "cedarpy", "msgspec"):
        importlib.import_module(library)
    for area in areas or AREAS:
        paths, tests = AREAS[area]
        if not passes(tests):
            raise RuntimeError(f"the tests of {area} fail without any mutant")
        mutants = [mutant for path in paths for mutant in mutants_of(path)]
        survivors = [f"{m.path}:{m.line}: {m.change}" for m in mutants if passes(tests, m)]
        print(json.dumps({"area": area, "mutants": len(mutants), "survivors": survivors}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

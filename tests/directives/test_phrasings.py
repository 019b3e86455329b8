import json

import pytest

from tests.directives.phrasings import DATA, is_right, load, operator_reader, targets


@pytest.mark.parametrize("path", sorted(DATA.glob("*.txt")), ids=lambda path: path.stem)
def test_labelled_phrasings(path):
    reader, cases = load(path)
    assert len(cases) > 40
    assert [(label, text) for label, text in cases if not is_right(label, reader.read(text)[0])] == []


def test_operator_corpus():
    reader = operator_reader()
    cases = [json.loads(line) for line in (DATA / "operator.jsonl").read_text(encoding="utf-8").splitlines()]
    for case in cases:
        found, _ = reader.read(case["text"])
        if case["kind"] == "assignment":
            assert found.assignment == case["mission"], case
        elif case["kind"] == "correction":
            assert found.corrected_to == case["mission"], case
        elif case["kind"] == "exclusion":
            assert found.exclusions, case
            assert not targets(found), case
        elif case["kind"] != "standing":
            assert not targets(found), case
            assert not found.correction, case
    assert sum(bool(reader.read(case["text"])[0].standing) for case in cases) == 4

import pytest

from rootway.adapters.json_schema import check_schema
from rootway.adapters.models.structured import validated
from rootway.contracts.chat import Output, Reply
from rootway.contracts.errors import InputError
from tests.providers.support import ANSWER

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
TREE = {"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#"}}}}


def verdict(text, schema):
    outcome = validated(Reply(text), Output(schema))
    return "valid" if isinstance(outcome, Reply) else outcome.kind


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (ANSWER, '{"answer": "x"}', 'Sure! {"answer": "x"}'),
        (None, "```json\n{}\n```", "[1]"),
        (TREE, '{"children": [{"children": []}]}', '{"children": [{"children": 1}]}'),
        ({"pattern": r"^(?=.)\p{L}{2,500}$"}, '"été"', '"e1"'),
        ({"$schema": DRAFT_7, "items": [{"type": "string"}]}, '["a", 1]', "[1]"),
        ({"type": "number"}, "1.5", "NaN"),
    ],
)
def test_json_is_checked_against_its_schema(schema, good, bad):
    assert (verdict(good, schema), verdict(bad, schema)) == ("valid", "invalid_output")


def nested(depth):
    return {"items": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"type": "nonsense"}, "not valid"),
        ({"description": "x" * 300_000}, "larger than"),
        (nested(100), "nested deeper"),
        ({"pattern": "((a{1000}){1000}){1000}"}, "repeats too many"),
        ({"patternProperties": {"(a+)+$": {}}}, "may not repeat"),
    ],
)
def test_a_schema_that_cannot_be_used_is_refused(schema, cause):
    with pytest.raises(InputError, match=cause):
        check_schema(schema)


def test_no_other_document_is_fetched(fake):
    with pytest.raises(InputError, match="never fetched"):
        check_schema({"properties": {"a": {"$ref": f"{fake.address}/schema.json"}}})


def test_a_schema_cannot_hang_or_crash_the_check(monkeypatch):
    monkeypatch.setattr("rootway.adapters.json_schema.VALIDATION_SECONDS", 0.05)
    doubling = {f"d{n}": {"$schema": DRAFT_7, "allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    for schema in (
        {"$ref": "#/$defs/d0", "$defs": {**doubling, "d40": {}}},
        {"pattern": "^(a|aa)+$"},
        {"pattern": "("},
        {"$ref": "#"},
        {"$ref": "#/nowhere"},
        {"$ref": "#/title", "title": "words"},
    ):
        assert verdict(f'"{"a" * 80}!"', schema) == "invalid_request"

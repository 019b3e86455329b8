import pytest

from rootway.contracts.errors import ConfigError
from rootway.evaluation import evaluate, function_subject, load_cases
from tests.evaluation.scripted import CONFIG

JSON_LINES = (
    '{"text": "Café, please", "mission": "home_lab", "thread": 7, "reply": "Sure?", "note": [1]}\n'
    '{"text": 1182, "mission": null}\n'
    '{"text": "two\\nlines", "not_mission": "billing"}\n'
)
CSV = 'text,mission,not_mission,thread,reply\n"Café, please",home_lab,,7,Sure?\n1182,,,,\n"two\nlines",,billing,,\n'


@pytest.fixture
def load(tmp_path):
    def write_and_load(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_cases(tmp_path / name, CONFIG, **options)

    return write_and_load


def test_json_lines_are_read(load):
    first, second, third = load("c.jsonl", JSON_LINES).cases
    assert (first.text, first.mission, first.thread, first.reply) == ("Café, please", "home_lab", "7", "Sure?")
    assert (second.text, second.mission, second.line) == ("1182", None, 2)
    assert (third.text, third.not_mission) == ("two\nlines", "billing")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.json", "[\n" + JSON_LINES.strip().replace("}\n", "},\n") + "\n]"),
        ("c.jsonl", JSON_LINES.replace("}\n", "}\r\n\r\n").encode("utf-16")),
        ("c.csv", CSV),
        ("c.CSV", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("c.csv", "sep=;\nMy cases;;\n\n" + CSV.replace(",", ";").replace("é;", "é,") + ";;;;\n"),
        ("c.txt", CSV.replace(",", "\t").replace("é\t", "é,").encode("utf-16")),
        (
            "c.csv",
            CSV.replace("text,mission,not_mission", "Text, Mission, Not mission").replace("home_lab", "Home Lab "),
        ),
        ("c.csv", CSV.replace("1182,,,,", "1182,null").replace("billing", "finance")),
    ],
    ids=range(8),
)
def test_however_they_were_saved_they_are_the_same_cases(load, name, content):
    assert load(name, content).digest() == load("reference.jsonl", JSON_LINES).digest()


def test_a_legacy_encoding_is_read_when_it_is_named(load):
    assert load("c.csv", CSV.encode("cp1252"), encoding="cp1252").cases[0].text == "Café, please"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("c.jsonl", JSON_LINES + '{"text": "a", "mission": }', ":4: not valid JSON"),
        ("c.jsonl", JSON_LINES + '{"text": "a", "misson": "billing"}', ":4: the case has no label"),
        ("c.jsonl", '{"mission": "billing"}', ":1: the case has no 'text'"),
        ("c.jsonl", '{"text": ["a"], "mission": null}', ":1: 'text' must be text"),
        ("c.jsonl", '{"text": "a", "mission": "a", "mission": "b"}', ":1: 'mission' is given twice"),
        ("c.jsonl", '{"text": "a", "mission": null, "severity": "hihg"}', "did you mean 'high'"),
        ("c.jsonl", '"words"', ":1: not a JSON object"),
        ("c.jsonl", '{"text": ' + "[" * 100_000, ":1: nested too deeply"),
        ("c.csv", "utterance,intent\na,b\n", ":1: no header row"),
        ("c.csv", CSV + "a, b, c, d, e, f\n", ":6: more cells than the header"),
        ("c.csv", CSV + '"open,billing\nmore,billing\n', ":6: not valid CSV"),
        ("c.csv", CSV + "a,billing,deploy\n", ":6: the case has both"),
        ("c.csv", CSV + ",billing\n", ":6: the case has no 'text'"),
        ("c.csv", CSV + "forgotten\n", ":6: the case has no label"),
        ("c.csv", CSV.encode("cp1252"), ":2: this is not UTF-8"),
    ],
    ids=range(15),
)
def test_a_bad_file_is_refused_with_its_line(load, name, content, words):
    with pytest.raises(ConfigError, match=words):
        load(name, content)


def test_a_name_gives_the_partition_and_a_used_holdout_stays_sealed(load):
    assert load("billing-regression.csv", CSV).partition == "regression"
    assert load("c.csv", CSV).partition == "development"
    evaluate(function_subject("f", "1", lambda _: None), None, [load("c.csv", CSV, partition="holdout")], CONFIG)
    assert load("c.csv", CSV, partition="development").partition == "holdout"

import re
from pathlib import Path

from rootway.config import load_config
from rootway.contracts.config import Config
from rootway.contracts.missions import Mission

DOCS = Path(__file__).parents[2] / "docs"


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_example_roster_loads(tmp_path):
    (tmp_path / "rootway.yaml").write_text(block("configuration.md", "yaml"))
    assert load_config(tmp_path / "rootway.yaml").config.missions["billing"].examples[1] == "Refund order #1182"


def test_every_key_of_the_roster_and_of_a_mission_is_documented():
    page = (DOCS / "configuration.md").read_text(encoding="utf-8")
    assert [key for key in (*Config.__struct_fields__, *Mission.__struct_fields__) if f"`{key}`" not in page] == []


def test_the_example_part_climbs_to_replay(rootway, tmp_path):
    (tmp_path / "cases.jsonl").write_text(block("evaluation.md", "json"))
    names = {}
    exec(block("evaluation.md", "python"), names)
    assert (names["part"].level, names["packet"].candidate.suite.executed) == ("replay", 4)

import json
import re
from importlib import resources

import jsonschema
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from rootway import Router
from rootway.cli import main
from rootway.cli.schema import roster_schema
from rootway.config import load_config
from rootway.contracts.errors import ConfigError

BILLING = "missions:\n  billing:\n    examples:\n      - Refund it\n"
PROVIDER = BILLING + "providers:\n  home:\n    api: openai\n    models: {m: }\n"
STARTER = resources.files("rootway.config").joinpath("starter.yaml").read_text(encoding="utf-8")
SECRET = "sk-" + "a1B2" * 8


@pytest.fixture
def load(tmp_path):
    def write_and_load(content):
        path = tmp_path / "rootway.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(path)

    return write_and_load


def refusal(load, content):
    with pytest.raises(ConfigError) as caught:
        load(content)
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("missions:\n  a:\n    exmaples: [x]\n", 3, "did you mean 'examples'"),
        ("mission:\n  a: {description: x}\n", 1, "did you mean 'missions'"),
        (BILLING + "    access: aproval\n", 5, "did you mean 'approval'"),
        (BILLING + "    data:\n", 5, "is empty"),
        (BILLING + "    needs:\xa0light\n    data: any\n", 5, "no-break space"),
        ("```yaml\n" + BILLING + "```\n", 1, "code fence"),
        (BILLING + 'policy: "a\\0"\n', 5, "not a file name"),
        (BILLING + "    directed_only: maybe\n", 5, "true or false"),
        (BILLING + "    aliases: finance\n", 5, "must be a list"),
        (BILLING + "    utterances: [x]\n", 5, "rootway calls it 'examples'"),
        (BILLING + "    prompt: Be brief.\n", 5, "rootway calls it 'instructions'"),
        (BILLING + "    model: gpt-4o\n", 5, "names a tier with 'needs'"),
        ("routes:\n  a: {description: x}\n", 1, "rootway calls it 'missions'"),
        ("missions:\n  - name: billing\n", 1, "write each as 'NAME:'"),
        ("missions:\n  billing: Invoices\n", 2, "indent its keys under it, such as 'description: …'"),
        (BILLING + "general: true\n", 5, "or write {} for the defaults"),
        (BILLING + "approval_minutes: -1\n", 5, "> 0"),
        (BILLING + "approval_minutes: nan\n", 5, "write a number"),
        (BILLING + "  billing:\n    description: x\n", 5, "first written on line 2"),
        (BILLING + "  Billing:\n    description: x\n", 5, "collides with 'billing' on line 2"),
        (BILLING + "  other:\n    description: x\n    aliases: [BILLING]\n", 7, "collides"),
        (BILLING + "  Auto:\n    description: x\n", 5, "reserved"),
        (BILLING + "    aliases: [general]\n", 5, "reserved"),
        (BILLING + "  bare:\n", 5, "neither a description nor examples"),
        (BILLING + "    agents: [bott]\nagents:\n  bot: {instructions: x}\n", 5, "did you mean 'bot'"),
        (BILLING + "general:\n  tools: [search]\n", 6, "unknown tool 'search'"),
        (BILLING + "agents:\n  bot: {http: 'http://127.0.0.1:1', python: 'a:b'}\n", 6, "agents.bot: "),
        (BILLING + "\t- Another\n", 5, "indent with spaces"),
        (BILLING + "      - Error: disk full\n", 5, "read as a mapping"),
        (BILLING + "      - Refund order #1182\n", 5, "cut off at ' #'"),
        (BILLING + "      - #1182 is late\n", 5, "cut off at ' #'"),
        (BILLING + "      - !urgent pay it\n", 5, "in quotes"),
        (BILLING + "      - *really* late\n", 5, "in quotes"),
        (BILLING + "      - @billing pay\n", 5, "in quotes"),
        (BILLING + '      - "never closed\n      - more\n', 5, "close the quote"),
        (BILLING + "      - a\x00b\n", 5, "U+0000"),
        (BILLING + "---\nmissions: {}\n", 6, "second YAML document"),
        (BILLING + "policy: absent.cedar\n", 5, "absent.cedar: cannot be read"),
        (BILLING.encode() + "      - café\n".encode("cp1252"), 5, "save the file as UTF-8"),
        (BILLING + "agents:\n  bot:\n    local: true\n    python: desk.book\n", 8, "module:function"),
        (BILLING + "colony:\n  regions:\n    east: {members: [nobody]}\n", 7, "nobody"),
        (BILLING + "colony:\n  receptors:\n    look: {marker: path.hot, mission: nope}\n", 7, "nope"),
        (BILLING + "legacy:\n  python: a:b\n  names: {pay: nope}\n", 7, "nope"),
        (BILLING + "agents: {a: {http: 'http://127.0.0.1:1'}}\nlegacy: {http: 'http://127.0.0.1:1'}\n", 6, "twice"),
        ("missions:\n  - billing\n", 1, "must be a mapping"),
        ("missions:\n", 1, "no missions"),
        ("# nothing\n", 1, "empty"),
        ("missions: " + "[" * 40 + "]" * 40, 1, "nested deeper"),
        ("missions: " + "[" * 100_000, 1, "nest"),
        ("missions: &loop {a: *loop}", 1, "alias"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_is_one_problem_with_its_line_and_fix(load, content, line, words):
    message = refusal(load, content)
    assert f"rootway.yaml:{line}: " in message
    assert words in message
    assert "\n" not in message


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (PROVIDER.replace("openai", "ollama"), 7),
        (PROVIDER + "    url: localhost\n", 9),
        (PROVIDER + "    local: on\n", 9),
    ],
)
def test_a_mistake_that_only_an_adapter_can_see_has_its_line_too(load, content, line):
    with pytest.raises(ConfigError, match=rf"rootway\.yaml:{line}: providers\.home"):
        Router(load(content), ":memory:")


def test_every_problem_is_listed_in_order(load):
    message = refusal(load, BILLING + "    acess: open\n    needs: huge\n    agents: [x]\n  auto: {description: x}\n")
    assert re.findall(r"yaml:(\d+):", message) == ["5", "6", "7", "8"]


@pytest.mark.parametrize(
    "line",
    [
        f"api_key: {SECRET}",
        f"key_env: {SECRET}",
        f"key_env:{SECRET}: x",
        f"timeout: {SECRET}",
        f"key_env: '{SECRET}",
        "key_env: " + "a1B2" * 8,
        "url: https://me:a1B2a1B2@example.test/v1",
        "url: https://example.test/v1?key=a1B2a1B2",
    ],
)
def test_a_secret_is_refused_and_not_repeated(load, line):
    message = refusal(load, f"{PROVIDER}    {line}\n")
    assert "rootway.yaml:9: " in message
    assert "a1B2" not in message


def test_scalars_follow_the_type_that_is_wanted(load):
    config = load(
        "missions:\n  no:\n    examples: [yes, 1182, on, null, 1.10, 12:30]\n    directed_only: yes\n"
        "  2024:\n    description: off  # a real comment\n    examples:\n    aliases:\n"
        "agents:\nproviders:\nout_of_scope:\nretention:\n"
    ).config
    assert config.missions["no"].examples == ("yes", "1182", "on", "null", "1.10", "12:30")
    assert config.missions["no"].directed_only is True
    assert config.missions["2024"].description == "off"


def test_a_roster_with_the_other_extension_is_pointed_out(tmp_path):
    (tmp_path / "rootway.yml").write_text(BILLING)
    with pytest.raises(ConfigError, match=r"did you mean 'rootway\.yml'"):
        load_config(tmp_path / "rootway.yaml")


def test_a_choice_may_be_in_any_case(load):
    mission = load("missions:\n  hr: {description: Leave., data: LOCAL_ONLY, access: Blocked}\n").config.missions["hr"]
    assert (mission.data, mission.access) == ("local_only", "blocked")


def test_null_overrides_a_default_where_it_is_allowed(load):
    assert load(BILLING + "encoder: {model: null}\n").config.encoder.model is None


def test_anchors_and_merges_are_read(load):
    config = load("missions:\n  a: &a {description: x, needs: light}\n  b: {<<: *a, description: y}\n").config
    assert (config.missions["b"].description, config.missions["b"].needs) == ("y", "light")


def test_aliases_cannot_expand_without_bound(load):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(12))
    assert "with aliases expanded" in refusal(load, "l0: &l0 [x]\n" + levels)


def test_a_text_can_stand_in_for_the_file(tmp_path):
    path = tmp_path / "absent.yaml"
    assert list(load_config(path, BILLING).config.missions) == ["billing"]
    with pytest.raises(ConfigError, match=r"absent\.yaml:5: .* cut off"):
        load_config(path, (BILLING + "      - Order #1\n").replace("\n", "\r"))


def test_a_huge_file_is_refused(load):
    assert "limit of 16 MB" in refusal(load, b"#" * (17 * 2**20))


def test_an_example_in_two_missions_is_a_warning(load):
    loaded = load(BILLING + "  shop:\n    examples: [Buy, refund  IT]\n")
    (warning,) = loaded.warnings
    assert "rootway.yaml:6: " in warning
    assert "'billing' (line 4)" in warning


@pytest.mark.parametrize(
    ("one", "other", "warns"),
    [
        ("Where's my e-mail?", "where\u2019s my e mail", True),
        ("Please, cancel the order.", "Cancel my order!", True),
        ("请帮我退款。", "请帮我退款", True),
        ("Help with C++", "Help with C#", False),
        ("Move savings to checking", "Move checking to savings", False),
        ("Please", "?", False),
    ],
)
def test_so_is_one_that_differs_only_in_punctuation_or_little_words(load, one, other, warns):
    loaded = load(f'missions:\n  a:\n    examples: ["{one}"]\n  b:\n    examples: ["{other}"]\n')
    assert [f"{other!r} is in both" in warning for warning in loaded.warnings] == [True] * warns


def test_the_policy_is_read_beside_the_roster_and_lines_can_be_found(load, tmp_path):
    (tmp_path / "rules.cedar").write_text("// none")
    loaded = load(BILLING + "policy: rules.cedar\n")
    assert (loaded.policy, loaded.policy_path) == ("// none", tmp_path / "rules.cedar")
    assert loaded.line_of("missions", "billing", "examples", 0) == 4
    assert loaded.line_of("missions", "billing", "access") == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_way_a_file_was_saved_changes_nothing(load, encoding, ending):
    text = BILLING + "      - Où est ma facture ? 🧾\n"
    assert load(text.replace("\n", ending).encode(encoding)).config == load(text).config


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, len(STARTER)), st.integers(0, 30), st.text(":-[]{}#&*!|>'\"%@?,<\n\t a1", max_size=5))
def test_any_damage_loads_or_is_a_config_error(tmp_path_factory, start, length, inserted):
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(STARTER[:start] + inserted + STARTER[start + length :], encoding="utf-8")
    try:
        assert load_config(path).config.missions
    except ConfigError as error:
        assert all(re.match(r".*damaged\.yaml:\d+: ", line) for line in str(error).split("\n"))


def test_the_starter_loads_with_every_option_uncommented_and_fits_the_schema(load):
    head, tail = STARTER.split("# general:")
    whole = re.sub(r"(?m)^    # ", "    ", head) + "general:" + re.sub(r"(?m)^# ", "", tail)
    loaded = load(whole)
    assert loaded.config.providers
    assert loaded.config.missions["billing"].agents == ("ledger_bot",)
    assert not loaded.warnings
    jsonschema.validate(yaml.safe_load(whole), roster_schema())


def test_init_writes_the_starter_and_never_overwrites(tmp_path):
    path = tmp_path / "team" / "rootway.yaml"
    assert CliRunner().invoke(main, ["init", "--config", str(path)]).exit_code == 0
    assert len(load_config(path).config.missions) == 5
    pointer = re.match(r"# yaml-language-server: \$schema=(.*)", path.read_text())
    editor = jsonschema.Draft202012Validator(json.loads((path.parent / pointer[1]).read_text()))
    assert editor.is_valid(yaml.safe_load(path.read_text()))
    assert editor.is_valid(yaml.safe_load(PROVIDER + "agents:\n"))
    assert not editor.is_valid(yaml.safe_load(PROVIDER.replace("openai", "opnai")))
    path.write_text("mine")
    again = CliRunner().invoke(main, ["init", "--config", str(path)])
    assert (again.exit_code, path.read_text()) == (1, "mine")
    assert "already exists" in again.output

"""`rootway import`. routes.yaml and chain.json were written by semantic-router 1.1.1's own config types."""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from rootway.cli import main
from rootway.config import load_config
from rootway.contracts.errors import ConfigError
from rootway.migration.importing import import_files
from tests.providers.fake import FakeProvider

DATA = Path(__file__).with_name("data")
KEY = "sk-" + "a1" * 16


@pytest.fixture
def imported(tmp_path):
    def imported(content):
        (path := tmp_path / "theirs").write_text(content if isinstance(content, str) else json.dumps(content))
        found = import_files([path])
        return yaml.safe_load(found.text), "\n".join(found.notes)

    return imported


def deployment(model="openai/gpt-4o", **params):
    return {"model_name": "m", "litellm_params": {"model": model, **params}}


def test_both_files_become_one_roster_with_no_key_in_it(tmp_path):
    config = tmp_path / "rootway.yaml"
    command = [
        "import",
        str(DATA / "routes.yaml"),
        str(DATA / "litellm.yaml"),
        "--legacy=old:route",
        f"--config={config}",
    ]
    result = CliRunner().invoke(main, command)
    roster = load_config(config).config
    assert roster.missions["billing"].examples == ("Why was I charged twice?", "Refund order 1182", "no")
    assert roster.missions["general_route"].examples == ("Hello 👋", "Ça va: bien?")
    assert roster.legacy.names == {"general": "general_route"}
    assert {name: (p.api, p.url, p.key_env, [*p.models]) for name, p in roster.providers.items()} == {
        "openai": ("openai", None, "OPENAI_API_KEY", ["gpt-4o", "gpt-4o-mini"]),
        "anthropic": ("anthropic", None, "ANTHROPIC_KEY", ["claude-sonnet-4-5"]),
        "ollama_chat": ("openai", "http://127.0.0.1:11434/v1", None, ["qwen3:8b"]),
        "openai_2": ("openai", "http://127.0.0.1:8000/v1", None, ["meta-llama/Llama-3.1-8B"]),
    }
    model = roster.providers["openai"].models["gpt-4o"]
    assert (model.cost.input, model.cost.output, model.context) == (2.5, 10.0, 128_000)
    assert not any(provider.local for provider in roster.providers.values())
    assert "literal-secret" not in config.read_text() + result.output
    for left in (
        "encoder",
        "confidence_threshold",
        "metadata",
        "rpm",
        "router_settings",
        "bedrock",
        "elsewhere",
        "vectors",
    ):
        assert left in result.stderr
    written = config.read_text()
    assert "already exists" in CliRunner().invoke(main, command[:2] + command[-1:]).output
    assert config.read_text() == written


def test_an_imported_model_answers(tmp_path):
    with FakeProvider() as fake:
        models = {"model_list": [deployment("hosted_vllm/ok", api_base=fake.settings("ok")["url"])]}
        (tmp_path / "litellm.json").write_text(json.dumps(models))
        config = f"--config={tmp_path / 'rootway.yaml'}"
        CliRunner().invoke(main, ["import", str(DATA / "routes.yaml"), str(tmp_path / "litellm.json"), config])
        assert CliRunner().invoke(main, ["run", "Why was I charged twice?", config]).exit_code == 0
        assert fake.count("ok") == 1


def test_models_alone_are_printed(tmp_path):
    result = CliRunner().invoke(main, ["import", str(DATA / "litellm.yaml"), f"--config={tmp_path / 'r.yaml'}"])
    assert ([*yaml.safe_load(result.stdout)], [*tmp_path.iterdir()]) == (["providers"], [])


def test_a_chain_is_joined(imported):
    missions = imported((DATA / "chain.json").read_text(encoding="utf-8"))[0]["missions"]
    assert ([*missions], missions["billing"]["examples"][-1]) == (
        ["billing", "general_route", "support"],
        "Where is my invoice?",
    )


def test_the_older_format_with_awkward_routes(imported):
    routes = [
        {"name": "small talk", "utterances": ["Hi 👋", 404, {"image": 1}, " ", f"use {KEY}"], "score_threshold": 0.5},
        {"name": "Small_Talk", "utterances": [], "function_schemas": [{"name": "f"}], "llm": None},
    ]
    roster, notes = imported({"encoder_type": "openai", "encoder_name": "x", "routes": routes})
    assert roster["missions"] == {
        "small talk": {"examples": ["Hi 👋", "404"]},
        "Small_Talk_route": {"description": "Small_Talk"},
    }
    assert all(word in notes for word in ("2 utterances", "score_threshold", "function_schemas", "encoder_type"))


@pytest.mark.parametrize(
    "config",
    [
        {"model_list": [deployment(api_base=f"https://user:{KEY}@127.0.0.1/v1")]},
        {"model_list": [deployment(api_base="http://127.0.0.1/v1?api_key=hunter2")]},
        {"model_list": [deployment(litellm_credential_name="in-the-database")]},
        {"model_list": [deployment("hosted_vllm/qwen")]},
        {"model_list": [deployment("openai/*")]},
        {"model_list": [deployment()], "environment_variables": {"OPENAI_API_BASE": "http://127.0.0.1"}},
        {"model_list": [deployment()], "litellm_settings": {"api_base": "http://127.0.0.1"}},
    ],
)
def test_a_model_whose_address_is_unknown_or_secret_is_not_sent_to_the_vendor(imported, config):
    with pytest.raises(ConfigError, match="left out") as refusal:
        imported(config)
    assert KEY not in str(refusal.value) and "hunter2" not in str(refusal.value)


def test_each_key_gets_a_variable_of_its_own_and_a_bad_number_is_named(imported):
    entries = [deployment(api_key=key, input_cost_per_token="0,5") for key in ("one", f"os.environ/{KEY}")]
    roster, notes = imported({"model_list": entries})
    assert [provider["key_env"] for provider in roster["providers"].values()] == ["OPENAI_KEY", "OPENAI_2_KEY"]
    assert "input_cost_per_token" in notes and KEY not in notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is neither"),
        ("missions: {}", "is neither"),
        ('{"routes": [', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ({"router_type": "indexed", "index": {"type": "pinecone"}}, "remote index"),
        ({"routes": {"a": 1}}, "must be a list"),
        ({"routes": [{"utterances": ["x"]}]}, "has no name"),
        ({"routes": [{"name": "a", "utterances": "x"}]}, "must be a list"),
        ({"model_list": ["gpt-4o"]}, "must be a mapping"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_by_name(imported, content, message):
    with pytest.raises(ConfigError, match=message):
        imported(content)

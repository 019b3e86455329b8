import pytest

from rootway.contracts.errors import ConfigError
from rootway.contracts.workers import Agent, Tool, ToolRule

URL = "http://127.0.0.1:9000/turn"


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (Agent, {}, "exactly one of .* has none"),
        (Agent, {"http": URL, "python": "a:b"}, "has http and python"),
        (Agent, {"http": URL, "tools": ("t",)}, "go with `instructions`"),
        (Agent, {"python": "a:b", "arguments": {"x": 1}}, "goes with `tool`"),
        (Agent, {"python": "billing.handle"}, "module:function"),
        (Agent, {"http": "localhost:9000"}, "http:// or https://"),
        (Agent, {"a2a": "http://127.0.0.1:port"}, "http:// or https://"),
        (Agent, {"http": "http://me:secret@127.0.0.1/"}, "key_env"),
        (Agent, {"http": URL, "key_env": "sk-secret"}, "never the key"),
        (Agent, {"python": "a:b", "key_env": "KEY"}, "goes with a URL"),
        (Tool, {}, "exactly one of python, mcp"),
        (Tool, {"mcp": "python server.py"}, "as a list"),
        (Tool, {"mcp": ()}, "empty command"),
        (Tool, {"mcp": ("server",), "env": ("KEY=secret",)}, "never their values"),
        (Tool, {"mcp": URL, "env": ("KEY",)}, "`mcp` command"),
        (Tool, {"python": "a:b", "tools": {"x": ToolRule()}}, "goes with `mcp`"),
    ],
)
def test_a_mistake_is_named_without_repeating_a_secret(kind, fields, message):
    with pytest.raises(ConfigError, match=message) as caught:
        kind(**fields)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("server", "rule", "terms"),
    [
        ({}, {}, ("irreversible", "approval")),
        ({"effects": "none"}, {}, ("none", "open")),
        ({}, {"effects": "reversible"}, ("reversible", "open")),
        ({"effects": "none"}, {"effects": "irreversible"}, ("irreversible", "approval")),
        ({"access": "blocked"}, {"effects": "none"}, ("none", "blocked")),
        ({"access": "blocked"}, {"access": "open"}, ("irreversible", "open")),
    ],
)
def test_a_tools_terms(server, rule, terms):
    assert Tool(mcp=URL, tools={"one": ToolRule(**rule)}, **server).terms("one") == terms

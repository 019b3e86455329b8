"""Agents and tools, as rootway.yaml declares them."""

import re
from collections.abc import Collection
from typing import Annotated, Any, Final, Literal, get_args
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from rootway.contracts.errors import ConfigError
from rootway.contracts.terms import Access, Effects, Tier, default_access
from rootway.contracts.units import Seconds, Share

AgentKind = Literal["http", "python", "a2a", "instructions", "tool"]

AGENT_KINDS: Final[tuple[AgentKind, ...]] = get_args(AgentKind)
VARIABLE_NAME: Final = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Agent(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    description: str = ""
    capabilities: tuple[str, ...] = ()
    http: str | None = None
    python: str | None = None
    a2a: str | None = None
    instructions: str | None = None
    tools: tuple[str, ...] = ()
    needs: Tier | None = None
    """The tier of the model that follows `instructions`. Unset, it is the mission's."""
    tool: str | None = None
    """A tool that answers with no model. The turn fills the one required parameter that `arguments` leaves open."""
    arguments: dict[str, Any] = {}
    effects: Effects | None = None
    local: bool = False
    key_env: str | None = None
    timeout: Seconds = 60.0
    capacity: Annotated[int, Meta(ge=1)] | None = None
    """How many turns it works on at once before it counts as strained."""
    alignment: Share | None = None
    accuracy: Share | None = None
    efficiency: Share | None = None

    def __post_init__(self) -> None:
        _check_one_of(self, AGENT_KINDS, "an agent")
        if self.instructions is None and (self.tools or self.needs):
            raise ConfigError("`tools` and `needs` go with `instructions`; any other agent brings its own")
        if self.tool is None and self.arguments:
            raise ConfigError("`arguments` goes with `tool`", at=("arguments",))
        _check_function(self.python)
        check_url("http", self.http)
        check_url("a2a", self.a2a)
        _check_key(self.key_env, self.http or self.a2a)

    @property
    def kind(self) -> AgentKind:
        return next(kind for kind in AGENT_KINDS if getattr(self, kind) is not None)

    def tool_sources(self, declared: Collection[str]) -> tuple[str, ...]:
        """The entries under `tools:` that `tool` can come from: its own, or else each server whose name begins it."""
        if (tool := self.tool) is None:
            return ()
        return (tool,) if tool in declared else tuple(name for name in declared if tool.startswith(f"{name}__"))


class ToolRule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What differs for one tool of an MCP server."""

    effects: Effects | None = None
    access: Access | None = None


class Tool(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A Python function, or an MCP server and with it every tool that it lists."""

    python: str | None = None
    mcp: str | tuple[str, ...] | None = None
    """A URL, or a command and its arguments."""
    description: str = ""
    effects: Effects | None = None
    access: Access | None = None
    local: bool = False
    timeout: Seconds = 60.0
    key_env: str | None = None
    env: tuple[str, ...] = ()
    """The environment variables that an MCP command may see, beyond the few that any program needs."""
    tools: dict[str, ToolRule] = {}

    def __post_init__(self) -> None:
        _check_one_of(self, ("python", "mcp"), "a tool")
        _check_function(self.python)
        url = self.mcp if isinstance(self.mcp, str) else None
        check_url("mcp", url, ", or a command as a list such as [python, server.py]")
        _check_key(self.key_env, url)
        if self.mcp == ():
            raise ConfigError("`mcp` is an empty command", at=("mcp",))
        if self.env and not isinstance(self.mcp, tuple):
            raise ConfigError("`env` goes with an `mcp` command", at=("env",))
        if not all(map(VARIABLE_NAME.fullmatch, self.env)):
            raise ConfigError("`env` lists the names of environment variables, never their values", at=("env",))
        if self.tools and self.mcp is None:
            raise ConfigError("`tools` goes with `mcp`", at=("tools",))

    def terms(self, listed_as: str | None = None) -> tuple[Effects, Access]:
        """A tool's effects and access. What the config does not call harmless waits for approval."""
        rule = self.tools.get(listed_as or "", ToolRule())
        effects = rule.effects or self.effects or "irreversible"
        return effects, rule.access or self.access or default_access(effects)


def _check_one_of(entry: Struct, kinds: tuple[str, ...], noun: str) -> None:
    given = [kind for kind in kinds if getattr(entry, kind) is not None]
    if len(given) != 1:
        raise ConfigError(f"{noun} needs exactly one of {', '.join(kinds)}; this has {' and '.join(given) or 'none'}")


def _check_function(target: str | None) -> None:
    if target is None:
        return
    module, _, name = target.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), *name.split("."))):
        raise ConfigError(
            f"`python` must be module:function, such as myapp.billing:handle, not {target!r}", at=("python",)
        )


def check_url(field: str, url: str | None, otherwise: str = "") -> None:
    # No message repeats the URL, which may hold a secret.
    if url is None:
        return
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ConfigError(f"`{field}` must be an http:// or https:// URL{otherwise}", at=(field,))
    if "@" in parts.netloc:
        raise ConfigError(
            f"`{field}` holds a user name or password; name a bearer key with `key_env` instead", at=(field,)
        )


def _check_key(key_env: str | None, url: str | None) -> None:
    if key_env is None:
        return
    if url is None:
        raise ConfigError("`key_env` goes with a URL", at=("key_env",))
    if not VARIABLE_NAME.fullmatch(key_env):
        raise ConfigError("`key_env` is the name of an environment variable, never the key itself", at=("key_env",))

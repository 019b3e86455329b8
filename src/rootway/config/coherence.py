"""The rules that join one part of the config to another."""

import re
from collections.abc import Iterator, Mapping, Set

from rootway.config.decoding import KeyPath
from rootway.config.problems import quoted, suggest
from rootway.contracts.config import Config
from rootway.contracts.errors import ConfigError
from rootway.contracts.missions import Duty
from rootway.contracts.terms import AUTO, GENERAL
from rootway.routing.directives import name_key

MAX_MISSIONS = 2_000
MAX_NAME_CHARACTERS = 100
_PUNCTUATION = re.compile("[-.,:;!?¡¿…'\"()\\u2018-\\u201f\\u3001\\u3002\\uff01\\uff0c\\uff1f]")
"""Not symbols, which tell C++ from C#."""
_LITTLE_WORDS = frozenset(("a", "an", "the", "my", "please"))

Finding = tuple[KeyPath, str]


def errors(config: Config, lines: Mapping[KeyPath, int], faulty: Set[KeyPath]) -> Iterator[Finding]:
    """`faulty` holds the paths that were read only in part, and so must not be blamed for what they lack."""
    if not config.missions and ("missions",) not in faulty:
        yield ("missions",), "there are no missions; add one, with a description or some examples"
    if len(config.missions) > MAX_MISSIONS:
        yield ("missions",), f"there are more missions than the limit of {MAX_MISSIONS:,}; merge some"
        return
    for name, mission in config.missions.items():
        if not (mission.description.strip() or mission.examples or ("missions", name) in faulty):
            yield ("missions", name), f"mission {quoted(name)} has neither a description nor examples; add either"
    yield from _names(config, lines)
    yield from _references(config, lines)
    if config.legacy and config.legacy.http and config.legacy.http in (agent.http for agent in config.agents.values()):
        yield (
            ("legacy", "http"),
            "this is also an agent's address, and the legacy router is asked about every turn, so that agent would "
            "work twice; give the legacy router an address that only classifies",
        )
    if not faulty:
        yield from _colony(config)


def warnings(config: Config, lines: Mapping[KeyPath, int]) -> Iterator[Finding]:
    lists: dict[KeyPath, tuple[str, tuple[str, ...]]] = {
        ("missions", name, "examples"): (name, mission.examples) for name, mission in config.missions.items()
    }
    lists["out_of_scope",] = ("out_of_scope", config.out_of_scope)
    first_seen: dict[str, tuple[str, KeyPath]] = {}
    for path, (owner, examples) in lists.items():
        for index, example in enumerate(examples):
            other, place = first_seen.setdefault(_gist(example), (owner, (*path, index)))
            if other != owner:
                yield (
                    (*path, index),
                    f"the example {quoted(example)} is in both {quoted(owner)} and {quoted(other)} "
                    f"(line {lines[place]}); keep it in one, or reword it so that they differ",
                )


def _gist(example: str) -> str:
    words = _PUNCTUATION.sub(" ", example.casefold()).split()
    return " ".join([word for word in words if word not in _LITTLE_WORDS]) or example.casefold().strip()


def _names(config: Config, lines: Mapping[KeyPath, int]) -> Iterator[Finding]:
    spellings: list[tuple[str, str, KeyPath]] = [(name, name, ("missions", name)) for name in config.missions]
    for name, mission in config.missions.items():
        spellings += [(name, alias, ("missions", name, "aliases", n)) for n, alias in enumerate(mission.aliases)]
    taken: dict[str, tuple[str, str, KeyPath]] = {}
    for owner, spelling, path in spellings:
        key = name_key(spelling)
        other, other_spelling, place = taken.setdefault(key, (owner, spelling, path))
        if not key or not spelling.isprintable() or len(spelling) > MAX_NAME_CHARACTERS:
            yield (
                path,
                f"{quoted(spelling)} cannot be a name; use up to {MAX_NAME_CHARACTERS} letters, digits or spaces",
            )
        elif key in (AUTO, GENERAL):
            where = ", or move it to the top level to say who answers unowned turns" if key == GENERAL else ""
            yield path, f"{quoted(spelling)} is a reserved name; choose another{where}"
        elif other != owner:
            yield (
                path,
                f"{quoted(spelling)} collides with {quoted(other_spelling)} on line {lines[place]}, "
                "because names match whatever their case, spaces, '_' and '-'; rename one",
            )


def _references(config: Config, lines: Mapping[KeyPath, int]) -> Iterator[Finding]:
    duties: dict[KeyPath, Duty] = {("missions", name): mission for name, mission in config.missions.items()}
    if config.general is not None:
        duties[GENERAL,] = config.general
    uses = [(path, "agents", duty.agents) for path, duty in duties.items()]
    uses += [(path, "tools", duty.tools) for path, duty in duties.items()]
    uses += [(("agents", name), "tools", agent.tools) for name, agent in config.agents.items()]
    declared = {"agents": list(config.agents), "tools": list(config.tools)}
    for path, section, names in uses:
        for index, name in enumerate(names):
            if (section, name) not in lines:
                fix = suggest(name, declared[section]) if declared[section] else f"declare it under '{section}:'"
                yield (*path, section, index), f"unknown {section.removesuffix('s')} {quoted(name)}; {fix}"
    written = {str(path[1]) for path in lines if len(path) == 2 and path[0] == "tools"}
    for name, agent in config.agents.items():
        if agent.tool and not agent.tool_sources(written):
            fix = suggest(agent.tool, config.tools) if config.tools else "declare it under 'tools:'"
            yield ("agents", name, "tool"), f"unknown tool {quoted(agent.tool)}; {fix}"


def _colony(config: Config) -> Iterator[Finding]:
    if config.colony.regions or config.colony.receptors:
        from rootway.environment.regions import Roster

        try:
            Roster.of(config)
        except ConfigError as error:
            yield error.at, str(error)

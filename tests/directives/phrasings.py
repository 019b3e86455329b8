"""Reads the files of labelled phrasings under data/."""

from pathlib import Path

from rootway.routing.directives import DirectiveReader

DATA = Path(__file__).parent / "data"


def load(path):
    """The file's reader, and its (label, turn) pairs."""
    roster, *lines = (line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))
    entries = (entry.partition("=") for entry in roster.split()[1:])
    reader = DirectiveReader({mission: aliases.split(",") if aliases else [] for mission, _, aliases in entries})
    return reader, [tuple(line.replace("\\n", "\n").split(" | ", 1)) for line in lines]


def targets(directives):
    return {directives.assignment, directives.standing, directives.corrected_to} - {None}


def is_right(label, directives):
    field, _, value = label.partition("=")
    if field.startswith("missed:"):  # Beyond the grammar: it may find nothing, but nothing wrong.
        return targets(directives) <= {value}
    if field == "request":  # Stricter than "none", which a negated directive may meet by excluding.
        return is_right("none", directives) and not (directives.exclusions or directives.thread_exclusions)
    if field == "none":
        released = directives.release and not (directives.tentative and directives.released)
        return not (targets(directives) or released or directives.correction or directives.unclear)
    found = getattr(directives, field)
    if isinstance(found, str):
        return targets(directives) == {found} == {value}
    return not targets(directives) and found == (tuple(value.split(",")) if value else True)


def operator_reader():
    return DirectiveReader(
        {
            "billing": ["finance"],
            "homelab": ["infra"],
            "research": [],
            "writing": ["editor"],
            "calendar": ["diary"],
            "support_inbox": ["support", "helpdesk"],
            "code": ["dev"],
        }
    )

import pytest

from tests.directives.phrasings import operator_reader, targets

READER = operator_reader()
LOG = "2027-01-02 03:14:07 WARN body=send this to billing\n" * 4000
PROSE = "The quarter went well and nothing much happened. "


@pytest.mark.parametrize(
    "text",
    [
        f"send this to infra\n{LOG}",
        f"@infra {PROSE * 90_000}",
        f"send this to infra: {'x' * 300_000}",
        f"{LOG}\nsend this to infra",
        f"the disk is full:\n\n{LOG}\nsend this to infra",
        f"```\n{PROSE}\n" + "plain line\n" * 20_000 + "```\nsend this to infra",
        f"{PROSE * 100}Send this to infra.",
    ],
    ids=range(7),
)
def test_a_directive_at_either_end_of_a_long_turn_is_found(text):
    found, request = READER.read(text)
    assert found.assignment == "homelab"
    assert "infra" not in request
    assert len(request) > len(text) - 30


@pytest.mark.parametrize(
    "opener", ['"', "```\n", "“", "<mail>", "From: a@example.com\n", "She wrote:\n", "Imagine this. "]
)
@pytest.mark.parametrize("filler", [PROSE, PROSE + "\n\n"])
@pytest.mark.parametrize(("before", "after"), [(0, 50), (50, 50), (20, 9_000), (9_000, 9_000), (9_000, 20)])
def test_a_cut_never_frees_quoted_text(opener, filler, before, after):
    text = f"{filler * before}\n{opener}{filler * after}\n\nSend this to billing."
    assert not targets(READER.read(text)[0])


@pytest.mark.parametrize("length", range(700, 1_520, 7))
def test_a_cut_never_shortens_a_clause(length):
    text = "a" * length + ". Send this to billing if it fails. " + PROSE * 400
    assert not targets(READER.read(text)[0])

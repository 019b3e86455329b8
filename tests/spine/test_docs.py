"""The examples of the README and of the pages on the library really run, and no link is broken."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from rootway import Router
from rootway.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def readme_roster(roster, monkeypatch):
    roster.write_text(blocks("README.md", "yaml")[0])
    monkeypatch.chdir(roster.parent)
    return roster


def test_the_readmes_first_command(monkeypatch):
    monkeypatch.chdir(ROOT)
    _, *arguments = shlex.split(blocks("README.md", "sh")[0].splitlines()[0], comments=True)
    assert CliRunner().invoke(main, [*arguments, "--state", ":memory:"]).output.startswith("Routed to billing")


@pytest.mark.parametrize(
    ("page", "first", "last"), [("README.md", "support", "on its way."), ("docs/python.md", "billing", "billing")]
)
def test_python_examples(readme_roster, capsys, page, first, last):
    exec(blocks(page, "python")[0], {})
    printed = capsys.readouterr().out.strip()
    assert (printed.startswith(first), printed.endswith(last)) == (True, True), printed


def test_the_policy_and_commands_of_authority_and_the_record(readme_roster):
    readme_roster.with_name("rootway.cedar").write_text(blocks("docs/authority.md", "cedar")[0])
    readme_roster.write_text(f"{readme_roster.read_text()}policy: rootway.cedar\n{blocks('docs/record.md', 'yaml')[0]}")
    with Router.from_file(readme_roster) as router:
        exec(blocks("docs/authority.md", "python")[0], {"router": router})
        by_user, by_finance = router.decisions()
    assert (by_finance.disposition, by_user.disposition) == ("routed", "authorization_required")
    for line in "".join(blocks("docs/authority.md", "sh") + blocks("docs/record.md", "sh")).splitlines():
        _, *arguments = shlex.split(line.partition(">")[0].replace(" ID", f" {by_user.id}"), comments=True)
        assert CliRunner().invoke(main, arguments).exit_code == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

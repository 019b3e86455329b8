"""The inventory of the legacy router, the drop in complexity, and the way back to its code."""

import json
import shutil
import subprocess
import zipfile

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from rootway.cli import main
from rootway.contracts.errors import ConfigError, InputError, NotFoundError, NotPermittedError
from rootway.contracts.turn import Principal
from rootway.learning.errors import StaleProposalError
from rootway.migration import code, source
from rootway.migration.errors import MigrationError
from rootway.migration.source import Size
from tests.migration import keywords
from tests.migration.desk import CHARGED, PRINTER, put_at

RULES = """WORDS = {"charged": "billing"}
KEY = "hunter2"

# A comment.
def route(text):
    for word in WORDS:
        if word in text:
            return WORDS[word]

def tidy(text):
    return text.strip()
"""


@pytest.fixture
def old(desk):
    folder = desk.folder / "old"
    (folder / "node_modules").mkdir(parents=True)
    (folder / "node_modules/library.js").write_text("function theirs() {}\n")
    (folder / "rules.py").write_text(RULES)
    (folder / "[id].js").write_text("function pick(a) {\n  return a ? 1 : 2;\n}\n")
    (folder / "notes.txt").write_text("Not code.\n")
    return folder


def gather(router):
    put_at(router, "shadow").route(CHARGED)
    router.migration.classify(router.route(PRINTER).id, "improvement")


def test_a_scan_enters_each_function_and_keeps_none_of_the_code(desk, router, old):
    items = router.migration.inventory.scan(old)
    assert {item.name: item.size for item in items if item.size} == {
        "old/[id].js::pick": Size(3, 1, 2),
        "old/rules.py": Size(2),
        "old/rules.py::route": Size(4, 1, 3),
        "old/rules.py::tidy": Size(2, 1, 1),
    }
    assert {item.fate for item in items} == {"investigate"}
    assert "topic:threads" in [item.name for item in items]
    router.migration.set("replay_only")
    assert not any(b"hunter2" in file.read_bytes() for file in (desk.folder / "state").iterdir())


def test_nothing_migrates_while_something_on_the_path_is_unknown(desk, router, old):
    inventory = router.migration.inventory
    gather(router)
    assert desk.blocking(router, "limited", "clear") == ()
    inventory.scan(old)
    inventory.decide("replace", "topic:*", "old/rules.py*")
    assert desk.blocking(router, "limited", "clear") == ("inventory_is_decided",)
    inventory.decide("investigate", "old/[id].js::pick", critical=False)
    promotion = router.migration.propose("limited", ["clear"], cases=[desk.cases])
    assert promotion.blocking == ()
    inventory.add("the nightly report")
    with pytest.raises(StaleProposalError, match="inventory"):
        router.migration.accept(promotion.id)


def test_another_scan_keeps_what_was_decided_and_the_first_measure(router, old):
    inventory = router.migration.inventory
    inventory.scan(old)
    inventory.decide("keep", "*::tidy", note="The app needs it.")
    (old / "[id].js").unlink()
    (old / "adapter.py").write_text("def ask(text):\n    return text\n")
    items = {item.name: (item.fate, item.note) for item in inventory.scan(old, old / "adapter.py")}
    assert items["old/rules.py::tidy"] == ("keep", "The app needs it.")
    assert ("old/adapter.py::ask" in items, "old/[id].js::pick" in items) == (True, False)
    assert router.migration.complexity().before == Size(11, 3, 6)


def test_bad_input_changes_nothing(desk, router, old, monkeypatch):
    inventory = router.migration.inventory
    with pytest.raises(NotFoundError, match="comes first"):
        router.migration.complexity()
    with pytest.raises(NotFoundError, match="no such file"):
        inventory.scan(old, desk.folder / "olf")
    with pytest.raises(InputError, match="no source code"):
        inventory.scan(desk.folder / "state")
    with pytest.raises(NotPermittedError):
        inventory.scan(old, by=Principal("ann"))
    before = inventory.scan(old)
    with pytest.raises(NotFoundError, match="rout'"):
        inventory.decide("keep", "*::tidy", "*::rout")
    with pytest.raises(InputError, match="a fate is"):
        inventory.decide("delete", "*")
    for limit, message in (("MAX_FILE_BYTES", "generated code"), ("MAX_FILES", "source files")):
        monkeypatch.setattr(source, limit, 1)
        with pytest.raises(InputError, match=message):
            inventory.scan(old)
    assert inventory.items() == before


def test_the_system_is_simpler_only_once_the_old_code_and_the_debts_have_gone(desk, old):
    def migrate(*arguments):
        options = ["--config", str(desk.path), "--state", desk.state, "--json"]
        result = CliRunner().invoke(main, ["migrate", *map(str, arguments), *options], catch_exceptions=False)
        return result.exit_code, json.loads(result.stdout)

    migrate("inventory", "--scan", old)
    migrate("decide", "retire", "*")
    migrate("decide", "keep", "*::tidy")
    (old / "rules.py").write_text("def tidy(text):\n    return text.strip()\n")
    assert migrate("complexity")[1]["lingering"] == ["old/[id].js::pick"]
    (old / "[id].js").unlink()
    assert migrate("complexity")[0] == 1
    desk.write(top={"legacy": None})
    status, found = migrate("complexity")
    assert (status, found["before"]["branches"], found["now"]["branches"]) == (0, 6, 1)
    (glue := desk.folder / "glue.py").write_text(RULES * 2)
    assert migrate("complexity", "--also", glue)[0] == 1


def test_the_archive_holds_the_code(desk, router, old):
    router.migration.inventory.scan(old)
    router.migration.archive(desk.folder / "archive", desk.cases)
    with zipfile.ZipFile(desk.folder / "archive/legacy-source.zip") as zipped:
        assert (zipped.namelist(), zipped.read("rules.py").decode()) == (["[id].js", "rules.py"], RULES)


def test_a_rollback_puts_the_code_back_from_git_when_asked_and_loses_no_edit(desk, router, old):
    router.migration.inventory.scan(old)
    for stage in ("test_only", "replay_only"):
        router.migration.set(stage)
    (old / "rules.py").write_text("# Gutted.\n")
    with pytest.raises(MigrationError, match="git does not have"):
        router.migration.rollback(with_code=True)
    (old / "rules.py").write_text(RULES)
    for command in (["init", "--quiet"], ["add", "--force", "old"]):
        subprocess.run(["git", *command], cwd=desk.folder, check=True, capture_output=True)
    shutil.rmtree(old)
    (issue,) = router.migration.rollback().known_issues
    assert (issue.startswith("code:"), issue.endswith("old/[id].js, old/rules.py"), old.exists()) == (True, True, False)
    old.mkdir()
    (old / "rules.py").write_text("# Gutted.\n")
    receipt = router.migration.rollback(with_code=True)
    assert (receipt.restored, receipt.known_issues, (old / "rules.py").read_text()) == (("code",), (), RULES)
    assert (old / f"rules.py.before-rollback-{receipt.version}").read_text() == "# Gutted.\n"
    assert (old / "[id].js").exists()


def test_a_rollback_that_fails_changes_no_code_or_says_that_it_has(desk, router, old):
    router.migration.inventory.scan(old)
    for command in (["init", "--quiet"], ["add", "--force", "old"]):
        subprocess.run(["git", *command], cwd=desk.folder, check=True, capture_output=True)
    router.migration.inventory.decide("keep", "*")
    put_at(router, "replay_only").route(CHARGED)
    router.route(CHARGED)
    router.migration.replay()
    desk.promote(put_at(router, "shadow"), "limited", "clear")
    (old / "[id].js").write_text("// Edited.\n")
    (old / "rules.py").unlink()
    (old / "rules.py").mkdir()
    with pytest.raises(ConfigError, match=r"rules\.py: cannot be put back"):
        router.migration.rollback(with_code=True)
    assert ((old / "[id].js").read_text(), list(old.glob(".*"))) == ("// Edited.\n", [])
    (old / "rules.py").rmdir()
    keywords.instead.append(keywords.crash)
    with pytest.raises(MigrationError, match=r"does not answer.*code was put back.*before-rollback-4"):
        router.migration.rollback(with_code=True)


def test_a_rollback_names_the_packages_to_install_but_never_an_old_release_for_a_newer_state(tmp_path):
    now = code.code_now(tmp_path, ())
    then = replace(now, packages=now.packages | {"rootway": "rootway==0.0.1", "numpy": "numpy==1.0"})
    assert list(code.differences(now, tmp_path)) == []
    assert next(code.differences(then, tmp_path)).endswith("install numpy==1.0, rootway==0.0.1")
    release, packages = code.differences(replace(then, format="0000"), tmp_path)
    assert ("rootway==0.0.1 cannot open" in release, packages.endswith("install numpy==1.0")) == (True, True)

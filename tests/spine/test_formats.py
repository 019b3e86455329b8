"""What a released format stored opens whole. `python -m tests.spine.test_formats` freezes today's format."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from rootway import Router
from rootway.store.schema import known_versions
from rootway.store.store import Store
from tests.spine.support import REFUND, RESTART, write_roster

FORMATS = Path(__file__).with_name("formats")
FILES = ("ledger", "content")
CENTURY = 36_500


def open_router(folder):
    roster = write_roster(
        folder / "rootway.yaml",
        encoder={"model": None},
        billing={"access": "approval", "reply": "Refunded."},
        approval_minutes=CENTURY * 1440,
        retention={"text_days": CENTURY, "corrected_text_days": CENTURY, "thread_days": CENTURY},
    )
    return Router.from_file(roster, folder / "state")


def freeze():
    target = FORMATS / known_versions()[-1]
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        with open_router(Path(folder)) as router:
            router.approve(router.run("refund order 1").decision)
            router.run(REFUND, "held")
            router.correct(router.route(RESTART), "writing")
            router.route("/use servers", "standing")
            router.gate("health", "blocked")
        for name in FILES:
            with closing(sqlite3.connect(Path(folder, "state", f"{name}.db"))) as connection:
                (target / f"{name}.sql").write_text("\n".join(connection.iterdump()) + "\n", "utf-8")


def layout(path):
    with closing(sqlite3.connect(path)) as connection:
        named = connection.execute("SELECT type, name FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%'").fetchall()
        return {
            name: connection.execute(f"SELECT * FROM pragma_{kind}_info(?)", [name]).fetchall() for kind, name in named
        }


@pytest.mark.parametrize("version", known_versions())
def test_a_stored_state_opens_whole_and_ends_up_like_a_new_one(tmp_path, version):
    (tmp_path / "state").mkdir()
    for name in FILES:
        with closing(sqlite3.connect(tmp_path / f"state/{name}.db")) as connection:
            connection.executescript((FORMATS / version / f"{name}.sql").read_text("utf-8"))
            connection.execute("PRAGMA journal_mode = WAL")
    with open_router(tmp_path) as router:
        decisions = list(router.decisions(limit=None))
        assert "Outcome: completed" in router.explain(decisions[1])
        assert (router.replay().replayed, router.replay().different) == (len(decisions), 0) == (5, 0)
        assert router.runtime.texts.request_of(decisions[3].id) == RESTART
        assert router.run("/approve", "held").text == "Refunded."
        assert router.route(RESTART).mission == "writing"
        assert router.route("go ahead", "standing").mission == "servers"
        assert router.route("@health hello").disposition == "blocked"
    Store(tmp_path / "new").close()
    for name in FILES:
        assert layout(tmp_path / f"state/{name}.db") == layout(tmp_path / f"new/{name}.db")


if __name__ == "__main__":
    freeze()

"""A rollback restores what went together: authority, artifacts and, when asked, the roster."""

import pytest

from rootway.contracts.errors import StoreUnavailableError
from rootway.store import releases
from tests.migration import keywords
from tests.migration.desk import CHARGED, MISSIONS, PRINTER, put_at


def learn(router, text):
    router.correct(router.route(text), "support")
    return router.learn(activate=True).proposal.value


def limit(desk, router):
    put_at(router, "shadow").route(CHARGED)
    router.migration.classify(router.route(PRINTER).id, "improvement")
    desk.promote(router, "limited", "clear")


def test_what_was_learned_since_the_step_goes_with_it_and_what_came_before_stays(desk, any_state):
    desk.state = any_state
    router = desk.open()
    before = learn(router, "the marmot widget wobbles")
    limit(desk, router)
    learn(router, "recalibrate the quokka panel")
    receipt = router.migration.rollback()
    assert (receipt.restored, receipt.known_issues, router.runtime.live.artifacts.id) == (("artifacts",), (), before)


def test_artifacts_that_were_given_up_meanwhile_do_not_return(desk, router):
    learn(router, "the marmot widget wobbles")
    limit(desk, router)
    router.rollback()
    assert (router.migration.rollback().restored, router.runtime.live.artifacts.id) == ((), None)


def test_authority_and_artifacts_move_together_or_not_at_all(desk, router, monkeypatch):
    limit(desk, router)
    learned, claim = learn(router, "recalibrate the quokka panel"), releases.claim_version

    def failing(db, pointer, *rest):
        if pointer == "migration":
            raise StoreUnavailableError("the disk is full")
        return claim(db, pointer, *rest)

    monkeypatch.setattr(releases, "claim_version", failing)
    with pytest.raises(StoreUnavailableError):
        router.migration.rollback()
    assert router.learning.standing().active.value == learned


@pytest.mark.parametrize("with_config", [False, True])
def test_the_roster_is_put_back_only_when_asked_and_no_edit_is_lost(desk, router, with_config):
    desk.path.write_text(then := desk.path.read_text() + "# Our own note.\n")
    router.reload()
    limit(desk, router)
    state = router.runtime.live.effective.id
    desk.write(MISSIONS | {"people": {"examples": ["How many holidays do I have left?"]}})
    router.reload()
    edited = desk.path.read_text()
    receipt = router.migration.rollback(with_config=with_config)
    if with_config:
        assert (receipt.restored, desk.path.read_text(), router.runtime.live.effective.id) == (("config",), then, state)
        assert (desk.folder / f"rootway.yaml.before-rollback-{receipt.version}").read_text() == edited
    else:
        assert ([issue[:7] for issue in receipt.known_issues], desk.path.read_text()) == (["config:"], edited)


def test_a_probe_takes_any_name_for_an_answer(router):
    keywords.instead.append(lambda text: "unmapped")
    assert router.migration.probe().ok
    keywords.instead[:] = [lambda text: 1 / 0]
    assert not router.migration.probe().ok

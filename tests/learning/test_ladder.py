import pytest

from rootway import Router
from rootway.contracts.errors import NotPermittedError
from rootway.evaluation import Case, Corpus, evaluate
from rootway.evaluation.rosters import Setup, roster_subject
from rootway.routing.policy import Policy
from rootway.runtime.live import Parts
from rootway.runtime.past import Past
from tests.learning.support import ORDINARY, write_roster
from tests.waiting import eventually

POLICY = Policy(version="short-threads", fresh_seconds=600)


@pytest.fixture
def roster(tmp_path):
    return write_roster(tmp_path / "rootway.yaml", people={"data": "local_only"})


def packet_for(loaded, *partitions):
    cases = tuple(Case(ref=mission, text=text, mission=mission) for text, mission in ORDINARY.items())
    return evaluate(
        roster_subject("ours", Setup(loaded, parts=Parts(policy=POLICY))),
        roster_subject("built in", Setup(loaded)),
        [Corpus(name, cases, name) for name in partitions],
        loaded.config,
    )


def under_the_part(router, text):
    states = [router.route(text, f"t{number}").state for number in range(60)]
    router.runtime.recorder.flush()
    past = Past(router.runtime.store)
    return sum(past.state(id).manifest.policy == POLICY for id in states)


def test_limited_authority_is_a_few_threads_and_no_guarded_turn(router, roster):
    loaded, ladder = router.runtime.live.loaded, router.learning.ladder
    packet = packet_for(loaded, "shadow", "regression")
    part = ladder.enter("confidence_policy", "short threads", POLICY, loaded.config, origin="an agent")
    with Router.from_file(roster, parts=Parts(policy=POLICY)) as running:
        assert running.runtime.live.effective.manifest.policy == Policy()
        with pytest.raises(NotPermittedError, match="suite_is_of_this_part"):
            ladder.promote(part.name, Policy(version="another"), packet, reason="")
        while part.level != "limited_authority":
            part = ladder.promote(part.name, POLICY, packet, reason="our chats are brief")
        with pytest.raises(NotPermittedError, match="covers_holdout"):
            ladder.promote(part.name, POLICY, packet, reason="")
        eventually(lambda: running.runtime.state_for)
        assert 0 < under_the_part(running, "Refund order 1182") < 15
        assert under_the_part(running, "How many vacation days do I have left?") == 0
        assert running.replay().different == 0
        with running.delivery.kits.of(running.runtime.on_trial) as kit:
            pass
        with running.delivery.kits.of(running.runtime.on_trial) as again:
            assert again is kit, "its tools are not started anew for each turn"
        roster.write_text(roster.read_text().replace("March", "May"))
        running.reload()
        eventually(lambda: under_the_part(running, "Refund order 1182"))
        ladder.demote(part.name, "shadow", reason="threads ended too soon")
        eventually(lambda: running.runtime.state_for is None)
        assert under_the_part(running, "Refund order 1182") == 0
    ladder.record_fate(part.name, "rejected", "behaviour")
    assert [(one.level, one.fate) for one in ladder.components()] == [("shadow", "rejected")]


def test_production_authority_is_every_turn_until_it_is_withdrawn(router, roster):
    loaded, ladder = router.runtime.live.loaded, router.learning.ladder
    packet = packet_for(loaded, "shadow", "regression", "holdout")
    part = ladder.enter("confidence_policy", "short threads", POLICY, loaded.config)
    while part.level != "production_authority":
        part = ladder.promote(part.name, POLICY, packet, reason="our chats are brief")
    with Router.from_file(roster, parts=Parts(policy=POLICY)) as running:
        assert (running.runtime.live.effective.manifest.policy, running.runtime.state_for) == (POLICY, None)
        assert ladder.withdraw_since(1, reason="a migration was rolled back")
        eventually(lambda: running.runtime.live.effective.manifest.policy == Policy())
    assert ladder.components()[0].level == "shadow"
    assert not ladder.withdraw_since(1, reason="")

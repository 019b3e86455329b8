import pytest

from rootway import Router
from rootway.contracts.errors import NotPermittedError
from rootway.evaluation import Case, Corpus, evaluate
from rootway.evaluation.rosters import Setup, roster_subject
from rootway.routing.policy import Policy
from rootway.runtime.live import Parts
from tests.learning.support import ORDINARY
from tests.server.serving import eventually

POLICY = Policy(version="short-threads", fresh_seconds=600)


def test_a_part_runs_only_while_it_has_authority(router, roster):
    loaded, ladder = router.runtime.live.loaded, router.learning.ladder
    cases = tuple(Case(ref=mission, text=text, mission=mission) for text, mission in ORDINARY.items())
    packet = evaluate(
        roster_subject("ours", Setup(loaded, parts=Parts(policy=POLICY))),
        roster_subject("built in", Setup(loaded)),
        [Corpus(name, cases, name) for name in ("shadow", "regression")],
        loaded.config,
    )
    part = ladder.enter("confidence_policy", "short threads", POLICY, loaded.config, origin="an agent")
    with Router.from_file(roster, parts=Parts(policy=POLICY)) as running:
        assert running.runtime.live.effective.manifest.policy == Policy()
        with pytest.raises(NotPermittedError, match="suite_is_of_this_part"):
            ladder.promote(part.name, Policy(version="another"), packet, reason="")
        while part.level != "limited_authority":
            part = ladder.promote(part.name, POLICY, packet, reason="our chats are brief")
        with pytest.raises(NotPermittedError, match="covers_holdout"):
            ladder.promote(part.name, POLICY, packet, reason="")
        eventually(lambda: running.runtime.live.effective.manifest.policy == POLICY)
        ladder.demote(part.name, "shadow", reason="threads ended too soon")
        eventually(lambda: running.runtime.live.effective.manifest.policy == Policy())
    ladder.record_fate(part.name, "rejected", "behaviour")
    assert [(one.level, one.fate) for one in ladder.components()] == [("shadow", "rejected")]

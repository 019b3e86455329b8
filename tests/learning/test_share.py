"""Live routing and `learn` take the share of no-match from the same turns."""

import pytest
from msgspec.structs import replace

from rootway.contracts.evidence import Evidence
from rootway.learning.artifacts import NOTHING
from rootway.learning.tuning import tune_no_match_share
from rootway.routing.traffic import Traffic
from tests.learning.support import KESTREL


@pytest.mark.parametrize(
    ("before", "counts"),
    [
        ((), True),
        ((Evidence("continuity", ("billing",), note="stale"),), True),
        ((Evidence("continuity", ("billing",)),), False),
        ((Evidence("exclusion", ("billing",), opposes=True),), False),
    ],
    ids=["alone", "a stale thread", "a fresh thread", "a directive"],
)
def test_a_turn_counts_for_both_or_for_neither(router, before, counts):
    record = router.runtime.records.find(router.route(KESTREL).id)
    decision = replace(record.decision, evidence=(*before, Evidence("lexical", (), unowned=0.9)))
    records, traffic = [replace(record, decision=decision, fingerprint=bytes([n])) for n in range(100)], Traffic()
    for each in records:
        traffic.add(each)
    assert (bool(traffic.share), bool(tune_no_match_share(records, NOTHING, decision.state))) == (counts, counts)

"""ROOTWAY_SOAK_SECONDS sets the length. Latency is left to benchmarks/soak.py; CPU time stands for it here."""

import os

import pytest

from tests.cluster.soaking import soak


@pytest.mark.slow
async def test_ever_new_threads_and_users_leave_nothing_behind(any_state, tmp_path):
    seconds = float(os.environ.get("ROOTWAY_SOAK_SECONDS", 120))
    windows = [window async for window in soak(tmp_path, any_state, seconds, rate=20)]
    print("", *windows, sep="\n")
    # Pools fill in the first part. They are bounded, but a burst can still add to them later.
    warm, late = windows[3:6], windows[-3:]

    def growth(measure):
        return min(getattr(window, measure) for window in late) - max(getattr(window, measure) for window in warm)

    assert growth("megabytes") < 4
    assert growth("descriptors") < 64
    assert growth("threads") < 32
    assert growth("cpu_ms") < warm[0].cpu_ms / 2

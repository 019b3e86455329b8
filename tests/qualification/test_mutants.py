import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.qualification.mutation import AREAS

# Elsewhere a few mutants behave exactly as the original does, such as one that only removes a shortcut.
MOST_SURVIVING = {"governance": 0.0, "precedence": 0.1, "confidence": 0.1, "fall-through": 0.1}


@pytest.mark.slow
@pytest.mark.parametrize("area", AREAS)
def test_a_corruption_of_deciding_code_is_noticed(area):
    command = [sys.executable, "-m", "tests.qualification.mutation", area]
    result = json.loads(
        subprocess.run(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, check=True).stdout
    )
    print(json.dumps(result, indent=1))
    assert result["mutants"] > 40
    assert len(result["survivors"]) <= MOST_SURVIVING[area] * result["mutants"]

import json

import pytest


@pytest.fixture
def write_cases(tmp_path):
    def write(name, cases):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("".join(json.dumps(case) + "\n" for case in cases))
        return name

    return write

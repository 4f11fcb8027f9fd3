from pathlib import Path

import pytest
from support.vector_targets import TARGETS


@pytest.mark.parametrize("target", [each for each in TARGETS if each.id != "portable"])
def test_rows_go_through_tiles_and_come_back(target, tmp_path):
    source = Path(__file__).with_name("run_tiles.c")
    program = target.build(source, tmp_path / "run", "-DOPSMITH_TARGET=tested")
    assert target.run(program) == b"passed\n"

from pathlib import Path

ROOT = Path(__file__).parents[2]
TESTS = ROOT / "tests"
C_PROGRAMS = sorted(TESTS.glob("runtime/c/*.c"))

"""Random inputs, solved by every engine, by clingo and by brute force: python -m scripts.differential --help"""

import sys
from pathlib import Path

# The tests own the random inputs and the brute force.
sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "support"))

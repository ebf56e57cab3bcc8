"""For the browser test: a tiny model in the data folder, and a project with an idiom that it lacks.

python -m support.drifting HOME PROJECT
"""

import random
import sys
from pathlib import Path

from support import checkpoints, java
from support.process import jdrift


def method(chance):
    """Apart from its idiom, no two are alike, or training would drop them as duplicates."""
    first, last = (java.statement(chance, " " * 8, depth=2) for _ in range(2))
    body = f"{first}        if (name.isBlank()) {{}}\n{last}"
    return f"    void m{chance.randrange(1000)}(String name) {{\n{body}    }}\n"


def main(home, project):
    jdrift(home, "model", "import", checkpoints.write_codet5(home / "tiny"))
    chance = random.Random(0)
    (sources := project / "orders/src/main/java/app").mkdir()
    for number in range(100):
        text = java.source(f"Made{number:02}", [method(chance) for _ in range(8)])
        (sources / f"Made{number:02}.java").write_text(text, "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

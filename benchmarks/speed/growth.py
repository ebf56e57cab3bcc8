"""What a request costs, beside the model's steps, at a usual size of input and at ten times that.

python -m benchmarks.speed.growth
"""

import time
from collections.abc import Callable
from contextlib import suppress
from statistics import median

from jdrift.completion.completer import Completer
from jdrift.completion.limits import MAX_FILE_CHARACTERS, PastLimit
from jdrift.completion.request import Request
from jdrift.java.availability import Target
from jdrift.terminal import print_table

_KNOWN = "class A {\n    void f() {\n        items.add(name, 1);\n"
_TRIES = 9
_SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "lines in the file": (1000, lambda n: "".join(f"int a{i} = b({i});\n" for i in range(n))),
    "characters in the line": (1000, lambda n: "a = " + "b + " * (n // 4) + "c; "),
    "brackets around the cursor": (15, lambda n: "if (a) {\n" * n),
}


def main() -> None:
    rows = []
    for name, (usual, write) in _SHAPES.items():
        small, large = _ms(write(usual)), _ms(write(10 * usual))
        rows.append([name, f"{usual:,}", f"{small:.1f}", f"{large:.1f}", f"{large / small:.1f}"])
    print_table(["input", "usual size", "ms", "ms at ten times", "ratio"], rows)
    print(f"a file past the limit is refused in {_ms('a' * MAX_FILE_CHARACTERS):.2f} ms")


def _ms(code: str) -> float:
    """The project cache answers, and its answer passes through every check."""
    before, times = f"{_KNOWN}{code}items.ad", []
    request = Request(before + "\n    }\n}\n", len(before), False, Target(17))
    for _ in range(_TRIES):
        start = time.perf_counter()
        with suppress(PastLimit):
            assert Completer.local(None).complete(request).text
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


if __name__ == "__main__":
    main()

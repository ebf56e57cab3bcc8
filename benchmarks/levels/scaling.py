"""How detection grows with the number of modules, and what a repeated lookup costs.

python -m benchmarks.levels.scaling
"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from jdrift.project.detector import Detector

_LEVELS = (8, 11, 17, 21)
Build = Callable[[dict[str, int]], dict[str, str]]
"""From each module's name and level, to each build file's path and text."""


def maven_build(levels: dict[str, int]) -> dict[str, str]:
    root = "<groupId>g</groupId><artifactId>root</artifactId><version>1</version>"
    modules = "".join(f"<module>{name}</module>" for name in levels)
    release = "<properties><maven.compiler.release>${jdk}</maven.compiler.release></properties>"
    return {"pom.xml": f"<project>{root}<modules>{modules}</modules>{release}</project>"} | {
        f"{name}/pom.xml": f"<project><parent>{root}</parent><artifactId>{name}</artifactId>"
        f"<properties><jdk>{java}</jdk></properties></project>"
        for name, java in levels.items()
    }


def gradle_build(levels: dict[str, int]) -> dict[str, str]:
    return {
        "settings.gradle": "".join(f"include '{name}'\n" for name in levels),
        "build.gradle": "subprojects {\n  apply plugin: 'java'\n  sourceCompatibility = 8\n}\n",
    } | {f"{name}/build.gradle": f"sourceCompatibility = {java}\n" for name, java in levels.items()}


def main(small: int = 50, large: int = 500, repeats: int = 5) -> None:
    print("build", f"{small} (ms)", f"{large} (ms)", "ratio", "repeated lookup (ms)", sep="\t")
    for name, build in (("Maven", maven_build), ("Gradle", gradle_build)):
        few, _ = _measure(build, small, repeats)
        many, repeated = _measure(build, large, repeats)
        lookup = repeated / large
        print(name, f"{few:.0f}", f"{many:.0f}", f"{many / few:.1f}", f"{lookup:.2f}", sep="\t")


def _measure(build: Build, modules: int, repeats: int) -> tuple[float, float]:
    """The least CPU milliseconds to look up one file in every module: at first, and again."""
    levels = {f"module{number}": _LEVELS[number % len(_LEVELS)] for number in range(modules)}
    with TemporaryDirectory() as folder:
        top = Path(folder)
        for name, text in build(levels).items():
            (top / name).parent.mkdir(exist_ok=True)
            (top / name).write_text(text)
        expected = {top / name / "src/main/java/a/b/A.java": java for name, java in levels.items()}
        detectors = [Detector(top / "m2") for _ in range(repeats)]
        first = min(_sweep(detector, expected) for detector in detectors)
        return first, min(_sweep(detector, expected) for detector in detectors)


def _sweep(detector: Detector, expected: dict[Path, int]) -> float:
    start = time.process_time()
    found = {path: detector.level_of(path).java for path in expected}
    elapsed = time.process_time() - start
    if found != expected:
        raise SystemExit("the levels are wrong, so their timing would mean nothing")
    return 1000 * elapsed


if __name__ == "__main__":
    typer.run(main)

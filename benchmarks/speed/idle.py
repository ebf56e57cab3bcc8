"""The CPU time of an idle `jdrift serve`, after it has visited the modules of a Maven build.

python -m benchmarks.speed.idle

Each generated module is a copy of the Spring Boot 3 module of examples/web, so build that once.
"""

import asyncio
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import typer

from jdrift.lsp.client import start_editor
from jdrift.project.detector import Detector
from jdrift.terminal import print_table

_POM = Path(__file__).parents[2] / "examples/web/boot3/pom.xml"
_SOURCE = "package shop;\n\nclass Main {\n}\n"
_SECONDS_TO_SETTLE = 3


def main(modules: int = 30, seconds: float = 15) -> None:
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        files = _write_build(root := Path(scratch).resolve(), modules)
        libraries = Detector().dependencies_of(files[0])
        if libraries.missing:
            raise SystemExit(f"libraries are missing: run `mvn compile` in {_POM.parent}")
        print(f"{len(libraries.libraries)} jars in each module")
        rows = asyncio.run(_measure(root, files, seconds))
    print_table(("modules visited", "files open", "% of a core"), rows)


def _write_build(root: Path, count: int) -> list[Path]:
    """Returns one source file of each module."""
    names = [f"module{number}" for number in range(count)]
    listed = "".join(f"<module>{name}</module>" for name in names)
    (root / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>web</groupId>"
        "<artifactId>all</artifactId><version>1</version><packaging>pom</packaging>"
        f"<modules>{listed}</modules></project>"
    )
    files = [root / name / "src/main/java/shop/Main.java" for name in names]
    for name, file in zip(names, files, strict=True):
        file.parent.mkdir(parents=True)
        file.write_text(_SOURCE)
        (root / name / "pom.xml").write_text(_POM.read_text().replace("boot3", name))
    return files


async def _measure(root: Path, files: list[Path], seconds: float) -> list[tuple[str, str, str]]:
    rows = []
    async with start_editor(root=root, monitored=True) as editor:
        for visited, still_open in ((1, 1), (len(files), 1), (len(files), len(files))):
            for number, file in enumerate(files[:visited]):
                await editor.open(file, _SOURCE, "")
                if number < visited - still_open:
                    editor.close()
            percent = await _percent_of_a_core(editor.server, seconds)
            rows.append((str(visited), str(still_open), f"{percent:.1f}"))
            editor.close()
    return rows


async def _percent_of_a_core(server: psutil.Process, seconds: float) -> float:
    await asyncio.sleep(_SECONDS_TO_SETTLE)
    spent, start = sum(server.cpu_times()[:2]), time.monotonic()
    await asyncio.sleep(seconds)
    return 100 * (sum(server.cpu_times()[:2]) - spent) / (time.monotonic() - start)


if __name__ == "__main__":
    typer.run(main)

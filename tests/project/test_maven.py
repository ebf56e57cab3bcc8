"""Every shape in maven_shapes.toml, against its label and against Maven's own answer."""

import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from jdrift.project.detector import Detector
from support.maven import offline_arguments, with_debian_plugins

SHAPES = tomllib.loads(Path(__file__).with_name("maven_shapes.toml").read_text("utf-8"))
JUDGED = [name for name, shape in SHAPES.items() if "maven" not in shape and shape.get("java") != "unknown"]  # fmt: skip


@pytest.mark.parametrize("name", SHAPES)
def test_shape(tmp_path, name):
    shape, detector = SHAPES[name], Detector(tmp_path / "m2")
    marked = write(shape, tmp_path)
    levels = {path: detector.level_of(tmp_path / path) for path in expected_levels(shape)}
    assert {path: level.java for path, level in levels.items()} == expected_levels(shape)
    first = next(iter(levels.values()))
    assert first.preview == shape.get("preview", False)
    assert shape.get("says", "") in first.source
    assert marked in (None, first.source.partition(" (")[0])


@pytest.mark.parametrize("name", JUDGED)
def test_maven_agrees(judged, name):
    """The judge is javac's command line, in the last execution that compiled the file."""
    top, commands, errors = judged
    for path, java in expected_levels(SHAPES[name]).items():
        given = commands.get(str(top / name / path))
        assert given, f"Maven did not compile {path}: {errors[:3]}"
        assert int(re.findall(r"(?:--release|-source) (?:1\.)?(\d+)", given)[-1]) == java
        assert ("--enable-preview" in given) == SHAPES[name].get("preview", False)


def expected_levels(shape):
    levels = shape.get("levels") or {"src/main/java/A.java": shape["java"]}
    return {path: None if java == "unknown" else java for path, java in levels.items()}


def write(shape, top, group="test"):
    """Returns the place that is marked as deciding."""
    marked = None
    sources = dict.fromkeys(expected_levels(shape), "")
    with_sources = {source.partition("src/")[0] + "pom.xml" for source in sources}
    for name, text in (sources | (shape.get("files") or {"pom.xml": shape["pom"]})).items():
        path = top / name
        if path.name == "pom.xml" or path.suffix == ".pom":
            packaging = "jar" if name in with_sources else "pom"
            text = pom(text, Path(name).parent.name or "root", group, packaging)
        elif path.suffix == ".java":
            text = "module m {}" if "module" in path.stem else f"package p; class {path.stem} {{}}"
        if "★" in text:
            marked = f"{path}:{len(text.partition('★')[0].splitlines())}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace(" ★", ""), "utf-8")
    return marked


def pom(shorthand, artifact, group, packaging):
    def coordinates(*values):
        tags = ("groupId", "artifactId", "version")
        return elements(zip(tags, values, strict=True))

    def elements(pairs):
        return "".join(f"<{tag}>{value}</{tag}>" for tag, value in pairs)

    def properties(found):
        return f"<properties>{elements(p.split('=') for p in found[1].split(', '))}</properties>"

    def parent(found):
        named = found[1].split(":") if ":" in found[1] else (group, found[1], "1")
        return f"<parent>{coordinates(*named)}</parent>"

    if own := re.match(r"<artifactId>(.*?)</artifactId>", shorthand):
        artifact, shorthand = own[1], shorthand[own.end() :]
    text = re.sub(r"\[([\w.]+=.*?)]", properties, shorthand.replace(">test</gr", f">{group}</gr"))
    text = re.sub(r"<parent (\S+?)/>", parent, text).replace("</compiler>", "</plugin>")
    text = text.replace("<compiler>", "<plugin><artifactId>maven-compiler-plugin</artifactId>")
    head = f"<modelVersion>4.0.0</modelVersion>{coordinates(group, artifact, 1)}"
    return f"<project>{head}<packaging>{packaging}</packaging>\n{text}\n</project>"


@pytest.fixture(scope="module")
def maven(tmp_path_factory):
    """Compiles a folder, offline, and gives the debug log."""
    offline = offline_arguments(tmp_path_factory.mktemp("m2"))

    def run(folder):
        command = ["mvn", *offline, "-B", "-X", "-fn", "-Dmaven.compiler.target=17", "test-compile"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout

    return run


@pytest.fixture(scope="module")
def judged(tmp_path_factory, maven):
    """One run of Maven builds all shapes, but for those that configure Maven itself."""
    top = tmp_path_factory.mktemp("judged")
    log, modules = "", []
    for name in JUDGED:
        write(SHAPES[name], top / name, group=name)
        poms = sorted((top / name).rglob("pom.xml"))
        for path in poms:
            path.write_text(with_debian_plugins(path.read_text()))
        if (top / name / ".mvn").exists():
            log += maven(top / name)
        else:
            modules += [path for path in poms if "<modules>" in path.read_text()] or poms
    listed = "".join(f"<module>{path.relative_to(top)}</module>" for path in modules)
    (top / "pom.xml").write_text(pom(f"<modules>{listed}</modules>", "all", "all", "pom"))
    log += maven(top)
    return top, javac_commands(log), re.findall(r"\[ERROR.*", log)


def javac_commands(log):
    commands = {}
    for run in log.split("--- maven-compiler-plugin:")[1:]:
        if command := re.search(r"Command line options:\n(.*)", run):
            goal, execution = re.match(r".*?:(\w+) \((.*?)\)", run).groups()
            target = Path(re.search(r"buildDirectory = (.*)", run)[1])
            inputs = target / "maven-status/maven-compiler-plugin" / goal / execution
            sources = (inputs / "inputFiles.lst").read_text().splitlines()
            commands |= dict.fromkeys(sources, command[1])
    return commands

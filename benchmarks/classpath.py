"""Classpaths against those that Maven and Gradle resolve.

python -m benchmarks.classpath MANIFEST.tsv CHECKOUTS WORK

The manifest, such as classpath.tsv, has the columns repo, commit, build (maven or gradle) and
folder. Checkouts are named owner+name. WORK holds Maven's folder (m2), Gradle's (gradle), and each
tool's answers, which a later run reuses. GRADLE may name the program.

The tools download libraries and run the builds' plugins, so read a build first. Gradle is given
Maven Central alone. A module that its tool cannot resolve is not judged.
"""

import json
import os
import re
import subprocess
import zipfile
from collections import Counter
from pathlib import Path
from statistics import median
from time import perf_counter

import typer

from jdrift.project.detector import Detector
from jdrift.terminal import print_table
from jdrift_training.corpus.manifest import read_manifest

Answers = dict[str, list[str]]
"""The jars on a compile classpath, by a source folder that it serves."""

_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1"
_MODULE = re.compile(r"-< (\S+):(\S+) >-+\n.*Building .*?(\S+)(?: +\[\d+/\d+])?\n")
_SCOPES = {"main": "compile", "test": "test"}
_COUNTS = ("classpaths", "whole", "same", "ordered", "jars", "found", "extra")
_TIMED_JARS = 200
_GRADLE_SCRIPT = """
def central = { repositories ->
    repositories.all { if (it.name != 'central') repositories.remove(it) }
    repositories.mavenCentral { name = 'central' }
}
beforeSettings { central(it.pluginManagement.repositories) }
settingsEvaluated { central(it.dependencyResolutionManagement.repositories) }
allprojects { project ->
    central(project.buildscript.repositories)
    project.repositories.all {
        if (it.name != 'central') {
            project.repositories.remove(it)
            if (project.repositories.empty) project.repositories.mavenCentral { name = 'central' }
        }
    }
    project.tasks.register('printClasspaths') {
        doLast {
            project.extensions.findByName('sourceSets')?.each { set ->
                def folder = set.java.srcDirs.find { it.exists() }
                def jars = !folder ? [] : set.compileClasspath.files.findAll { it.isFile() }
                if (folder) println((['CLASSPATH', folder] + jars).join('\\t'))
            }
        }
    }
}
"""


def main(manifest: Path, checkouts: Path, work: Path) -> None:
    work, rows = work.resolve(), []
    sizes: dict[str, dict[str, int]] = {}
    totals: dict[str, Counter[str]] = {}
    for entry in read_manifest(manifest, also=("build", "folder")):
        build, top = entry.cells["build"], checkouts.resolve() / entry.folder_name
        kept = work / f"{entry.folder_name}.{build}.json"
        if not kept.exists():
            judge = _ask_maven if build == "maven" else _ask_gradle
            kept.write_text(json.dumps(judge(top / entry.cells["folder"], work), indent=1))
        answers: Answers = json.loads(kept.read_text())
        counts = _compare(answers, _detector(work))
        totals.setdefault(build, Counter()).update(counts)
        rows.append((entry.name, *_cells(counts)))
        sizes.setdefault(build, {}).update({folder: len(jars) for folder, jars in answers.items()})
    rows += [(f"all of {build}", *_cells(counts)) for build, counts in totals.items()]
    print_table(("project", *_COUNTS, "share"), rows)
    for of_build in filter(None, sizes.values()):
        _, folder = min((abs(size - _TIMED_JARS), folder) for folder, size in of_build.items())
        _time(Path(folder), work)


def _detector(work: Path) -> Detector:
    return Detector(work / "m2", work / "gradle")


def _compare(answers: Answers, detector: Detector) -> Counter[str]:
    counts: Counter[str] = Counter()
    for folder, jars in answers.items():
        found = detector.dependencies_of(Path(folder, "Any.java"))
        listed = [str(library.jar) for library in found.libraries]
        ours, theirs = set(listed), set(jars)
        counts.update(classpaths=1, whole=found.is_whole, same=ours == theirs)
        counts.update(ordered=listed == jars, jars=len(theirs))
        counts.update(found=len(ours & theirs), extra=len(ours - theirs))
        if ours != theirs:
            print(f"{folder}{', said to be whole' * found.is_whole}")
            for sign, differing in (("-", theirs - ours), ("+", ours - theirs)):
                print("".join(f"  {sign} {Path(jar).name}\n" for jar in sorted(differing)), end="")
    return counts


def _cells(counts: Counter[str]) -> list[str]:
    share = counts["found"] / max(counts["jars"], 1)
    return [*(f"{counts[name]:,}" for name in _COUNTS), f"{share:.2%}"]


def _time(folder: Path, work: Path) -> None:
    cold, warm = list[float](), list[float]()
    for _ in range(9):
        detector = _detector(work)
        for seconds in (cold, warm):
            start = perf_counter()
            found = detector.dependencies_of(folder / "Any.java")
            seconds.append(perf_counter() - start)
    print(
        f"{folder}, {len(found.libraries)} jars: "
        f"{median(cold) * 1000:.0f} ms cold, {median(warm) * 1000:.1f} ms warm"
    )


def _ask_maven(top: Path, work: Path) -> Answers:
    repository = work / "m2/repository"
    settings = work / "m2/settings.xml"

    def run(goal: str, *options: str) -> str:
        command = ["mvn", "-B", "-ntp", "-fn", f"-Dmaven.repo.local={repository}", *options]
        command += ["-s", str(settings)] * settings.exists()
        log = _run([*command, f"{_PLUGIN}:{goal}"], top)
        for error in re.findall(r"(?m)^\[ERROR] (?:Failed|.*Non-resolvable).{0,300}", log):
            print(f"not judged: {error}")
        return log

    # Without compiling, Maven resolves a sibling only if it is installed. An empty jar will do.
    stubs = [
        repository.joinpath(*group.split("."), name, version, f"{name}-{version}{suffix}.jar")
        for group, name, version in _MODULE.findall(run("collect"))
        for suffix in ("", "-tests")
    ]
    made = [stub for stub in stubs if not stub.exists()]
    for stub in made:
        stub.parent.mkdir(parents=True, exist_ok=True)
        zipfile.ZipFile(stub, "w").close()
    answers = {}
    for source_set, scope in _SCOPES.items():
        run("build-classpath", f"-DincludeScope={scope}", f"-Dmdep.outputFile={scope}.classpath")
        for listing in sorted(top.rglob(f"{scope}.classpath")):
            jars = [Path(jar) for jar in listing.read_text().strip().split(os.pathsep)]
            if (folder := listing.parent / "src" / source_set / "java").is_dir():
                answers[str(folder)] = [
                    str(jar) for jar in jars if jar.suffix == ".jar" and jar not in stubs
                ]
            listing.unlink()
    for stub in made:
        stub.unlink()
    return answers


def _ask_gradle(top: Path, work: Path) -> Answers:
    (script := work / "classpaths.init.gradle").write_text(_GRADLE_SCRIPT)
    options = ["--no-daemon", "--no-scan", "--no-configuration-cache", "--continue", "--quiet"]
    program = os.environ.get("GRADLE", "gradle")
    log = _run(
        [program, *options, "-g", str(work / "gradle"), "-I", str(script), "printClasspaths"], top
    )
    for error in re.findall(r"What went wrong:\n(.*\n.*)", log):
        print(f"not judged: {error}")
    rows = (line.split("\t") for line in re.findall(r"(?m)^CLASSPATH\t(.*)", log))
    return {folder: jars for folder, *jars in rows}


def _run(command: list[str], folder: Path) -> str:
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


if __name__ == "__main__":
    typer.run(main)

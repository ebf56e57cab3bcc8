import gzip
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from jdrift.errors import JdriftError
from jdrift_training.corpus.build import build_corpus
from jdrift_training.corpus.manifest import DEFAULT_MANIFEST, read_manifest
from jdrift_training.corpus.sources import find_sources
from support.java import commit_all, write_project
from support.maven import offline_arguments, with_debian_plugins
from support.process import jdrift, jdrift_json, refusal

COMMIT = "0123456789abcdef" * 2 + "01234567"


def build(tmp_path, *sources, mirrors=None, **options):
    found = find_sources(list(map(str, sources)), mirrors)
    return build_corpus(found, tmp_path / "corpus", lambda step: None, **options)


def levels(tmp_path, repository):
    found = repository.levels(tmp_path / "corpus")
    return {Path(path).name: target and target.java for path, target in found.items()}


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def test_the_default_manifest_spans_java_2_to_25():
    entries = read_manifest(DEFAULT_MANIFEST, also=("java", "licence"))
    assert len(entries) == 80
    assert {"2", "8", "25"} <= {entry.cells["java"] for entry in entries}


def test_a_manifest_is_fetched_at_its_commits_and_a_failure_is_skipped(tmp_path):
    project = write_project(tmp_path / "shop", 11, files=2)
    commit = commit_all(project)
    (project / "src/main/java/app/Later.java").write_text("class Later {}")
    commit_all(project)
    manifest = tmp_path / "list.tsv"
    manifest.write_text(
        f"repo\tcommit\n{(tmp_path / 'gone').as_uri()}\t{COMMIT}\n{project.as_uri()}\t{commit}\n"
    )
    taken, skipped = jdrift_json(tmp_path, "corpus", manifest)
    assert (taken["commit"], taken["files"], taken["error"]) == (commit, {"11": 2}, None)
    assert "does not appear to be a git repository" in skipped["error"]

    shutil.rmtree(project)  # a second run has no need of it
    assert jdrift_json(tmp_path, "corpus", manifest)[0] == taken


def test_mirrors(tmp_path):
    project, mirror = write_project(tmp_path / "shop", 17, files=1), tmp_path / "mirrors/a/shop.git"
    (project / "src/main/java/app/Link.java").symlink_to(project / "pom.xml")
    commit = commit_all(project)
    subprocess.run(["git", "clone", "--quiet", "--mirror", project, mirror], check=True)
    manifest = tmp_path / "list.csv"
    rows = f"\ufeffRepo,Commit\r\na/shop, {commit.upper()}\r\n,\r\na/shop,{COMMIT}\r\nb/c,{COMMIT}"
    manifest.write_bytes(rows.encode())
    corpus = build(tmp_path, manifest, mirror, mirrors=tmp_path / "mirrors")
    assert [(one.name, one.commit) for one in corpus.repositories] == [
        *(("a/shop", commit), ("shop", commit))
    ]
    assert levels(tmp_path, corpus.repositories[0]) == {"C0.java": 17}
    no_commit, no_mirror = (failure.reason for failure in corpus.failures)
    assert "has no commit 0123456789ab" in no_commit and "no mirror" in no_mirror


def test_a_folder_is_copied_without_what_it_ignores(tmp_path):
    project = write_project(tmp_path / "shop", 8, files=3)
    (project / ".gitignore").write_text("C*.java\n")
    (project / "src/.gitignore").write_text("!\n!C1.java\n")
    (project / os.fsdecode(b"Gr\xf6sse.java")).touch()
    shutil.copytree(project / "src", project / "target")
    [first] = build(tmp_path, project).repositories
    assert levels(tmp_path, first) == {"C1.java": 8}
    assert build(tmp_path, project).repositories == [first]

    (project / "src/main/java/app/C1.java").write_text("class C1 {}")
    assert build(tmp_path, project).repositories != [first]
    assert "void" in (first.files(tmp_path / "corpus") / "src/main/java/app/C1.java").read_text()


def test_archives(tmp_path):
    (tmp_path / "pom.xml").write_text(
        "<project><properties><maven.compiler.release>9</maven.compiler.release></properties></project>"
    )
    version = "enum SourceVersion { static V latest() { return RELEASE_21; } }"
    jdk = {"java.compiler/javax/lang/model/SourceVersion.java": version, "java.base/A.java": ""}
    plain = write_zip(tmp_path / "lib-sources.jar", {"a/A.java": ""})
    (tmp_path / "cut.zip").write_bytes(plain.read_bytes()[:30])
    tar = shutil.make_archive(tmp_path / "shop", "gztar", write_project(tmp_path / "p", 5, files=1))
    escape = write_zip(tmp_path / "up.zip", {"../../../../A.java": ""})

    corpus = build(
        tmp_path, write_zip(tmp_path / "src.zip", jdk), tar, plain, tmp_path / "cut.zip", escape
    )
    assert [set(levels(tmp_path, one).values()) for one in corpus.repositories] == [{21}, {5}]
    causes = ("--java", "cannot be read", "outside it")
    assert all(cause in one.reason for cause, one in zip(causes, corpus.failures, strict=True))
    assert not (tmp_path / "A.java").exists()
    assert levels(tmp_path, build(tmp_path, plain, java=6).repositories[0]) == {"A.java": 6}


def test_a_run_that_gets_nothing_keeps_the_corpus(tmp_path):
    jdrift(tmp_path, "corpus", write_project(tmp_path / "shop", 8))
    kept = (tmp_path / "corpus/corpus.json").read_text()
    (tmp_path / "empty").mkdir()
    assert "no repository" in refusal(tmp_path, "corpus", tmp_path / "empty")
    assert (tmp_path / "corpus/corpus.json").read_text() == kept


def test_maven_compiles_only_when_asked(tmp_path):
    offline = offline_arguments(tmp_path)
    projects = [write_project(tmp_path / name, 11, files=0) for name in ("good", "bad")]
    for project, text in zip(projects, ("class A {}", "class A extends Missing {}"), strict=True):
        (project / "src/main/java/app/A.java").write_text(text)
        pom = project / "pom.xml"
        pom.write_text(with_debian_plugins(pom.read_text()))
        (project / ".mvn").mkdir()
        (project / ".mvn/maven.config").write_text("\n".join(offline))
    assert len(build(tmp_path, *projects).repositories) == 2
    corpus = build(tmp_path, *projects, must_compile=True)
    assert [one.name for one in corpus.repositories] == ["good"]
    assert [(one.name, one.reason) for one in corpus.failures] == [("bad", "`mvn compile` failed")]
    assert not list(tmp_path.glob("**/target"))


def test_a_manifest_is_drawn_from_a_seart_export(tmp_path):
    heading = (
        "id,name,isFork,commits,mainLanguage,stargazers,contributors,totalIssues,lastCommitSHA"
    )
    rows = [
        "a/kept,false,101,Java,11,11,51",
        "a/fork,true,101,Java,11,11,51",
        "a/kotlin,false,101,Kotlin,11,11,51",
        "a/young,false,100,Java,11,11,51",
        "a/unloved,false,101,Java,10,11,51",
        "a/uncounted,false,101,Java,11,,51",
        "a/quiet,false,101,Java,11,11,50",
    ]
    text = "\n".join([heading, *(f"1,{row},{COMMIT}" for row in rows)])
    (export := tmp_path / "results.csv.gz").write_bytes(gzip.compress(text.encode()))
    printed = jdrift(tmp_path, "corpus", "--seart", export).stdout
    assert printed == f"repo\tcommit\na/kept\t{COMMIT}\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"repo,commit\na/b,{COMMIT}", "separated by tabs"),
        (f"repo\tcommit\n--upload-pack=x\t{COMMIT}", "list.tsv:2: .* is not a repository"),
        ("repo\tcommit\na/b\tmain", "whole hash"),
    ],
)
def test_a_bad_manifest_names_its_cause(tmp_path, text, cause):
    (tmp_path / "list.tsv").write_text(text)
    with pytest.raises(JdriftError, match=cause):
        read_manifest(tmp_path / "list.tsv")


def test_a_corpus_may_lie_up_a_folder(tmp_path):
    project = write_project(tmp_path / "shop", 8, files=1)
    result = jdrift(Path("../home"), "corpus", project, cwd=project)
    assert "skipped" not in result.stderr
    assert list((tmp_path / "home").rglob("C0.java"))

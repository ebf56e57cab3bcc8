"""What is ignored is not read by anything. git is the judge of what that is."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.guard import Guard
from jdrift.java.sites import find_site
from jdrift.workspace.walk import not_ignored, own_files
from jdrift_eval.replay.history import History
from support.java import commit_all
from support.scripted import write_files

KEYS = "package app; class Keys { String vault() { return null; } }"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return tmp_path / "home"


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True).stdout


def repository(folder, files):
    commit_all(write_files(folder, {"src/A.java": "class A {}"}))
    return write_files(folder, files)


def indexed(root):
    index = ProjectIndex(root)
    index.refresh()
    return index


def names(root):
    return [path.name for path in indexed(root).paths()]


@pytest.mark.parametrize("pattern", ["Keys.java", "/src/Keys.java", "src/K*"])
@pytest.mark.parametrize("where", ["default", "global", "local"])
@pytest.mark.parametrize("opened", [".", "src", ".."])
def test_the_users_own_excludes_hold(tmp_path, home, where, pattern, opened):
    root = repository(tmp_path / "code/shop", {"src/Keys.java": KEYS})
    write_files(home, {"git/ignore" if where == "default" else "hidden": pattern})
    if where != "default":
        git(root, "config", f"--{where}", "core.excludesFile", "~/hidden")
    assert names((root / opened).resolve()) == ["A.java"]


def test_a_worktree_has_its_repositorys_excludes(tmp_path):
    root = repository(tmp_path / "shop", {".git/info/exclude": "/src/Keys.java"})
    git(root, "worktree", "add", tmp_path / "branch")
    assert names(write_files(tmp_path / "branch", {"src/Keys.java": KEYS})) == ["A.java"]


def test_the_users_excludes_may_keep_a_file(tmp_path):
    files = {"src/Keys.java": KEYS, ".git/info/exclude": "/src/*\n!/src/A.java"}
    assert names(repository(tmp_path / "shop", files)) == ["A.java"]


@pytest.mark.parametrize("link", ["link", "shop/link"])
def test_a_folder_that_is_opened_through_a_link_keeps_its_rules(tmp_path, link):
    root = repository(tmp_path / "shop", {"src/Keys.java": KEYS, ".gitignore": "/src/Keys.java"})
    (opened := tmp_path / link).symlink_to(root / "src")
    assert indexed(opened).paths() == [opened / "A.java"]


@pytest.mark.parametrize("comment", [b"", b"# caf\xe9\n"])
def test_case_is_ignored_where_git_ignores_it(tmp_path, comment):
    root = repository(tmp_path / "shop", {"src/Keys.java": KEYS})
    (root / ".gitignore").write_bytes(comment + b"keys.java")
    git(root, "config", "core.ignoreCase", "false")
    assert names(root) == ["A.java", "Keys.java"]
    git(root, "config", "core.ignoreCase", "true")
    assert names(root) == ["A.java"]
    assert not_ignored(root, ["src/A.java", "src/Keys.java"]) == {"src/A.java"}


def test_an_ignore_above_the_folder_holds_without_git(tmp_path):
    files = {"src/A.java": "class A {}", "src/Keys.java": KEYS, ".ignore": "/src/Keys.java"}
    assert names(write_files(tmp_path / "shop", files) / "src") == ["A.java"]


def test_no_gitignore_overrides_an_ignore(tmp_path):
    files = {"src/Keys.java": KEYS, ".ignore": "Keys.java", "src/.gitignore": "!*.java"}
    assert names(repository(tmp_path / "shop", files)) == ["A.java"]


def test_a_folder_that_is_ignored_whole_is_read_when_it_is_opened(tmp_path):
    root = repository(tmp_path / "shop", {".gitignore": "/trial/", "trial/B.java": "class B {}"})
    assert names(root / "trial") == ["B.java"]


def test_a_pattern_of_many_stars_is_matched(tmp_path):
    name = "a" * 60
    files = {".gitignore": "*a" * 30 + "*b.java", f"{name}.java": KEYS, f"{name}b.java": KEYS}
    assert names(write_files(tmp_path, files)) == [f"{name}.java"]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfKeys.java",
        b"# keys\r\nKeys.java\r\n",
        "# 密钥\nKeys.java".encode("gbk"),
        b"Keys.java\n!\n",
    ],
)
def test_rules_as_people_save_them(tmp_path, saved):
    root = repository(tmp_path / "shop", {"src/Keys.java": KEYS})
    (root / ".gitignore").write_bytes(saved)
    assert names(root) == ["A.java"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Keys.java".encode("utf-16"), "is UTF-16"),
        ("密钥/\nKeys.java".encode("utf-16"), "is UTF-16"),
        (b"target/\n" + "Keys.java\r\n".encode("utf-16-le"), "is UTF-16"),  # by PowerShell's >>
        (b"target/\rKeys.java\r", "ends its lines with CR"),
        (None, "cannot be read"),
    ],
)
def test_nothing_is_read_below_rules_that_cannot_be(tmp_path, content, cause):
    root = repository(tmp_path / "shop", {"local/Keys.java": KEYS})
    rules = root / "local/.gitignore"
    rules.write_bytes(content) if content else rules.symlink_to("gone")
    index = indexed(root)
    assert index.paths() == [root / "src/A.java"]
    assert f"{rules} {cause}" in index.workspace.problem
    with pytest.raises(JdriftError, match=cause):
        own_files(root)

    rules.unlink()
    index.refresh(root / "local")
    assert (len(index.paths()), index.workspace.problem) == (2, None)


@pytest.mark.parametrize(
    ("name", "named"),
    [(b"caf\xe9/B.java", r"caf\xe9"), (b"z/\xe9.java", r"z/\xe9.java"), (b"caf\xe9.txt", None)],
)
def test_a_name_that_is_not_utf8_is_named_and_stops_nothing(tmp_path, name, named):
    index = indexed(write_files(tmp_path, {os.fsdecode(name): KEYS, "z/A.java": KEYS}))
    assert index.paths() == own_files(tmp_path) == [tmp_path / "z/A.java"]
    assert index.workspace.problem == (
        named and f"{tmp_path}/{named} is not read, since its name is not UTF-8: rename it"
    )


def test_an_opened_folder_whose_name_is_not_utf8_says_so(tmp_path):
    root = write_files(tmp_path / os.fsdecode(b"caf\xe9"), {"A.java": KEYS})
    with pytest.raises(JdriftError, match="name is not UTF-8"):
        own_files(root)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere names do not depend on the locale")
def test_a_locale_that_cannot_spell_a_name_is_named(tmp_path):
    write_files(tmp_path, {"café/A.java": KEYS})
    script = "from jdrift.workspace.walk import *; print(ascii(walk(Path.cwd()).misnamed))"
    locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=locale)
    assert rb"caf\xe9 is not read, since the locale is not UTF-8" in said


def test_git_agrees_on_random_rules(tmp_path):
    folders = ["", "a/", "b/", "a/b/", "a/a/", "b/a/b/"]
    root = tmp_path / "shop"
    write_files(root, {f"{folder}{name}": "" for folder in folders for name in ("A.java", "b.txt")})
    git(root, "init")
    chance, parts = random.Random(0), ["a", "b", "*", "**", "*.java", "A.java", "?", "[ab]", "A*"]
    for _ in range(60):
        for folder in ("", "a/"):
            paths = ("/".join(chance.choices(parts, k=chance.randint(1, 2))) for _ in range(2))
            lines = [
                chance.choice(["", "", "/", "!"]) + path + chance.choice(["", "/"])
                for path in paths
            ]
            write_files(root, {f"{folder}.gitignore": "\n".join(lines)})
        listed = git(root, "ls-files", "--others", "--exclude-standard").decode().split()
        assert {*own_files(root)} == {root / name for name in listed}


def is_vetoed(root):
    site = find_site("package app; class A { Object f(Keys k) { return k.vault().", "} }")
    classpath = indexed(root).classpath(root / "src/main/java/app/A.java")
    return bool(Guard().violations(site, "isBlank();", Target(8), classpath))


def test_the_guard_reads_no_ignored_file(tmp_path):
    assert is_vetoed(write_files(tmp_path, {"src/main/java/app/Keys.java": KEYS}))
    assert not is_vetoed(write_files(tmp_path, {".ignore": "Keys.java"}))


@pytest.mark.parametrize("folder", ["target/generated-sources/x", "build/generated/sources"])
def test_generated_sources_give_signatures_but_no_text(tmp_path, folder):
    files = {
        "pom.xml": "<project/>",
        ".gitignore": "target/\nbuild/",
        f"{folder}/app/Keys.java": KEYS,
    }
    assert is_vetoed(write_files(tmp_path, files))
    assert names(tmp_path) == []


def test_a_link_does_not_pass_for_generated_sources(tmp_path):
    root = write_files(tmp_path / "shop", {"pom.xml": "<project/>"})
    (root / "target").symlink_to(
        write_files(tmp_path / "bank", {"generated-sources/Keys.java": KEYS})
    )
    assert not is_vetoed(root)


def test_a_replay_reads_no_ignored_file(tmp_path):
    root = repository(tmp_path / "shop", {"src/B.java": KEYS, "gone/Keys.java": KEYS})
    commit = commit_all(root)
    git(root, "rm", "-r", "gone")
    write_files(root, {".ignore": "Keys.java"})
    change = History(root, "HEAD").change(commit)
    assert [Path(name).name for name in change.tree] == ["A.java", "B.java"]
    assert change.written == ("src/B.java",)

"""A list of repositories and commits, and how to draw one from SEART's GitHub search."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift_training.corpus.git import folder_name
from jdrift_training.tables import read_table, whole_number

DEFAULT_MANIFEST = Path(__file__).with_name("default.tsv")
ADAPTERS_MANIFEST = Path(__file__).with_name("adapters.tsv")
"""Shares no repository with the default one, which so stays fit to measure adapters on."""
_GITHUB_NAME = re.compile(r"\w[\w.-]*/(?!\.+$)[\w.-]+", re.ASCII)
_URL = re.compile(r"(https?://|ssh://|file://|\w+@)\w?\S+", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# The study takes repositories with more than this many of each.
_SEART_THRESHOLDS = {"commits": 100, "contributors": 10, "totalIssues": 50, "stargazers": 10}


@dataclass(frozen=True)
class ManifestRow:
    repo: str
    """`owner/name` on GitHub, or a git URL."""
    commit: str
    cells: dict[str, str] = field(default_factory=dict, compare=False)
    """The whole row, for columns that only some readers need."""

    @property
    def name(self) -> str:
        """Without any password in the URL."""
        return re.sub(r"(?<=://)[^/]*@", "", self.repo)

    @property
    def url(self) -> str:
        on_github = _GITHUB_NAME.fullmatch(self.repo)
        return f"https://github.com/{self.repo}.git" if on_github else self.repo

    @property
    def folder_name(self) -> str:
        return folder_name(self.repo)


def read_manifest(path: Path, also: tuple[str, ...] = ()) -> list[ManifestRow]:
    """`also` names further columns that must be there."""
    separator = "," if path.suffix.lower() == ".csv" else "\t"
    rows = read_table(path, "a manifest", ("repo", "commit", *also), separator)
    entries = (_entry(place, row["repo"], row["commit"], row) for place, row in rows)
    return list(dict.fromkeys(entries))


def draw_from_seart(path: Path) -> list[ManifestRow]:
    """Java repositories that are neither forks nor toys, each at its last commit."""
    columns = ("name", "isFork", "mainLanguage", "lastCommitSHA", *_SEART_THRESHOLDS)
    entries = []
    for place, row in read_table(path, "a SEART export", columns):
        if row["isfork"].lower() not in ("true", "false"):
            raise JdriftError(f"{place}: isFork is {row['isfork']!r}: write true or false")
        # SEART leaves a cell empty where it could not count.
        is_large = all(
            row[column.lower()] and whole_number(place, row, column) > threshold
            for column, threshold in _SEART_THRESHOLDS.items()
        )
        is_original_java = (row["isfork"].lower(), row["mainlanguage"].lower()) == ("false", "java")
        if is_large and is_original_java and row["lastcommitsha"]:
            entries.append(_entry(place, row["name"], row["lastcommitsha"], row))
    if not entries:
        raise JdriftError(f"no repository in {path} passes the study's filters: widen the search")
    return list(dict.fromkeys(entries))


def manifest_text(entries: list[ManifestRow]) -> str:
    return "repo\tcommit\n" + "".join(f"{entry.repo}\t{entry.commit}\n" for entry in entries)


def _entry(place: str, repo: str, commit: str, cells: dict[str, str]) -> ManifestRow:
    if not (_GITHUB_NAME.fullmatch(repo) or _URL.fullmatch(repo)):
        raise JdriftError(f"{place}: {repo!r} is not a repository: write owner/name or a git URL")
    if not _COMMIT.fullmatch(commit.lower()):
        raise JdriftError(f"{place}: {commit!r} is not a commit: write its whole hash")
    return ManifestRow(repo, commit.lower(), cells)

"""The rules of docs/architecture.md that can be read off the source's classes."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = [path for top in ("server", "training", "eval") for path in (ROOT / top).rglob("*.py")]
CLASSES = [
    node
    for path in SOURCES
    for node in ast.parse(path.read_text("utf-8")).body
    if isinstance(node, ast.ClassDef)
]


def test_each_class_has_a_name_of_its_own():
    assert [name for name, times in Counter(one.name for one in CLASSES).items() if times > 1] == []


def test_the_pipeline_is_extended_by_providers_and_backends_and_not_by_subclasses():
    bases = {ast.unparse(base) for one in CLASSES for base in one.bases}
    assert not bases & {"Completer", "Checker", "ModelDecoder", "OnnxModel", "Session"}


def test_the_architecture_names_only_files_that_exist():
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    files = [f"/{path.as_posix()}" for path in (*SOURCES, *(ROOT / "tests").rglob("*"))]
    missing = [name for name in named if not any(one.endswith(f"/{name}") for one in files)]
    assert missing == ["server/jdrift/completion/providers/never.py"]  # the example to add

"""Serving, scoring and training agree on prompts only if one package builds them all."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]
MODELS = ROOT / "server/jdrift/models"


def builds_a_prompt(source):
    nodes = list(ast.walk(ast.parse(source)))
    names = {
        one.asname or one.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module == "jdrift.models.prompt"
        for one in node.names
        if one.name in ("Prompt", "Query")
    }
    return any(isinstance(node, ast.Call) and ast.unparse(node.func) in names for node in nodes)


def test_prompts_are_built_only_in_the_formats():
    paths = (path for top in ("server", "training", "eval") for path in (ROOT / top).rglob("*.py"))
    builders = [path for path in paths if builds_a_prompt(path.read_text("utf-8"))]
    assert MODELS / "formats/prefix.py" in builders
    assert [path for path in builders if path.parent != MODELS / "formats"] == []

"""The tables of settings are made from the code. A failure prints the one to paste."""

import json
from pathlib import Path

from jdrift.lsp.options import Options

ROOT = Path(__file__).parents[2]


def check(page, heading, rows):
    lines = [f"| {heading} | default | meaning |", "|---|---|---|"]
    lines += [f"| `{name}` | `{json.dumps(default)}` | {text} |" for name, default, text in rows]
    table = "\n".join(lines)
    assert f"\n\n{table}\n\n" in (ROOT / page).read_text("utf-8"), f"{page} needs:\n{table}"


def test_the_servers_options():
    fields = Options.model_fields.values()
    check("docs/server.md", "option", [(f.alias, f.default, f.description) for f in fields])


def test_the_extensions_settings():
    def meaning(setting):
        choices = zip(setting.get("enum", ()), setting.get("enumDescriptions", ()), strict=True)
        opening = setting.get("markdownDescription") or setting["description"]
        return " ".join([opening, *(f"`{value}`: {text}" for value, text in choices)])

    package = json.loads((ROOT / "editors/vscode/package.json").read_text("utf-8"))
    settings = package["contributes"]["configuration"]["properties"].items()
    rows = [(name, one["default"], meaning(one)) for name, one in settings]
    check("editors/vscode/README.md", "setting", rows)

"""Runs the installed `jdrift` command."""

import json
import os
import shutil
import subprocess
import sys

from typer.testing import CliRunner

from jdrift.cli import app

JDRIFT = [sys.executable, "-m", "jdrift"]


def environment(home, online=False, **more):
    """Unless `online`, the hub is whatever lies in the home's `hub` folder."""
    offline = {} if online else {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(home / "hub")}
    return os.environ | {"JDRIFT_HOME": str(home)} | offline | more


def publish(home, name, checkpoint):
    """Puts a checkpoint where the hub's client finds it when offline."""
    repository = home / "hub" / f"models--{name.replace('/', '--')}"
    shutil.copytree(checkpoint, repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("0" * 40)


def jdrift(home, *arguments, expect=0, cwd=None, under=(), **options):
    result = subprocess.run(
        [*under, *JDRIFT, *map(str, arguments)],
        env=environment(home, **options),
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert expect in (None, result.returncode), result.stderr
    return result


def jdrift_json(home, *arguments, **options):
    return json.loads(jdrift(home, *arguments, "--json", **options).stdout)


def refusal(home, *arguments, **options):
    """The one line that a user's mistake earns."""
    result = jdrift(home, *arguments, expect=1, **options)
    assert result.stdout == ""
    assert result.stderr.splitlines()[-1].startswith("jdrift: ")
    return result.stderr.splitlines()[-1]


def in_process(*arguments):
    """Spares a command the seconds that importing torch takes. Set JDRIFT_HOME first."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout

"""The files in deploy/host: nginx's for real, and the others against their schemas."""

import subprocess
import sys

import kubernetes_validate
import pytest
import yaml
from typer.main import get_command

from benchmarks.host.failover import JAVA, ride_out
from benchmarks.host.rig import DEPLOY
from jdrift.cli import app
from jdrift.completion.request import Request
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.java.availability import Target
from jdrift.models.adapters.peft_folder import read_peft_folder
from jdrift.models.store import ModelStore
from support.checkpoints import ARGUMENT
from support.scripted import CURSOR

COMPOSE = sorted(DEPLOY.glob("compose*.yaml"))
LISTED = yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())["resources"]
MANIFESTS = [one for name in LISTED for one in yaml.safe_load_all((DEPLOY / name).read_text())]


def test_nobody_notices_swaps_or_a_killed_replica(own_home, taught, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    monkeypatch.setenv("SSL_CERT_FILE", "")  # so that it is put back
    [stored], _ = ModelStore().scan()
    model = load_model(stored, Device.CPU, exact=True)
    adapters = [
        read_peft_folder(one, model.manifest.name, model.lora_widths) for one in taught.iterdir()
    ]
    # The letters typed tell the users' answers apart, however sure the tiny model is of each.
    sources = [ARGUMENT.replace(CURSOR, typed + CURSOR) for typed in ("", "p", "co")]
    sources.append(ARGUMENT.replace("größe", "ö"))
    requests = [
        Request(one.replace(CURSOR, ""), one.index(CURSOR), False, Target(JAVA)) for one in sources
    ]
    assert list(ride_out(model, requests, adapters, swaps=20)) == ["right"]


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda one: one["kind"])
def test_a_manifest_fits_its_schema(manifest):
    kubernetes_validate.validate(manifest, "1.33", strict=True)


def test_the_compose_files_fit_their_schema():
    command = "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec", *COMPOSE
    subprocess.run([sys.executable, *command], check=True)


def test_the_replicas_commands_are_jdrifts():
    commands = [
        yaml.safe_load(path.read_text())["services"]["replica"]["command"] for path in COMPOSE
    ]
    [pod] = (
        one["spec"]["template"]["spec"]
        for one in MANIFESTS
        if one["kind"] == "Deployment" and one["metadata"]["name"] == "replica"
    )
    options = {
        name
        for one in get_command(app).commands["host"].commands["serve"].params
        for name in one.opts
    }
    for command in (*commands, pod["containers"][0]["args"]):
        assert command[:2] == ["host", "serve"]
        assert set(command[2::2]) <= options

import asyncio
import json
import os
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch

from jdrift.errors import JdriftError
from jdrift.inference.router import Router, levels_in_reach
from jdrift.inference.runtime import Device
from jdrift.lsp.model_manager import ModelManager
from jdrift.models.adapters.peft_folder import CONFIG, WEIGHTS, read_peft_folder
from jdrift.models.adapters.registry import Registry
from jdrift.models.store import ModelStore
from jdrift_training.pretrained import load_checkpoint
from support.checkpoints import ARGUMENT, teach_adapter, write_adapter
from support.editor import editor_on
from support.process import jdrift, jdrift_json, refusal
from support.scripted import CURSOR, write_files

# They differ in each of several tokens, so that a mixture would show.
SAYS = {"first": "price", "second": "cost"}


@pytest.fixture(scope="module")
def adapters(tmp_path_factory, codet5):
    root = tmp_path_factory.mktemp("adapters")
    for name, text in SAYS.items():
        teach_adapter(root / name, codet5, {ARGUMENT: [f" {text}"]})
    return root


@pytest.fixture
def project(tmp_path):
    text = ARGUMENT.replace(CURSOR, "")
    files = {
        f"{n}/{name}": t
        for n in (8, 17, 21)
        for name, t in ((".jdrift.toml", f"java = {n}"), ("A.java", text))
    }
    return write_files(tmp_path / "project", files)


def read(folder, model):
    return read_peft_folder(folder, model.manifest.name, model.lora_widths)


async def test_the_server_sees_the_built_in_adapters_turned_off(own_home, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    await (models := ModelManager(ModelStore(), Device.CPU)).load(lambda: None)
    before = models.stamp
    Registry(models.local.completer.model.manifest).serve_built_in(False)
    assert models.stamp != before


async def test_a_running_server_routes_and_follows_each_command(own_home, adapters, project):
    uris = {java: (project / f"{java}/A.java").as_uri() for java in (8, 17, 21)}
    async with editor_on(own_home) as editor:

        async def answers():
            return [(await editor.texts(editor.open(ARGUMENT, u), uri=u))[0] for u in uris.values()]

        assert await answers() == ["size"] * 3
        jdrift(own_home, "adapter", "install", adapters / "first", "--java", 17)
        assert await answers() == ["size", SAYS["first"], SAYS["first"]]
        status = await editor.status(uris[21])
        assert (status.adapter, status.adapter_java) == (str(adapters / "first"), 17)

        jdrift(own_home, "adapter", "install", "second", "--java", 17, "--java", 8, cwd=adapters)
        assert "no adapter_config.json" in refusal(
            own_home, "adapter", "install", project, "--java", 8
        )
        assert await answers() == [SAYS["second"]] * 3
        listed = jdrift_json(own_home, "adapter", "list")
        assert [(row["java"], row["serving"]) for row in listed] == [
            (8, True),
            (17, True),
            (17, False),
        ]

        jdrift(own_home, "adapter", "rollback", "--java", 17)
        jdrift(own_home, "adapter", "remove", adapters / "second")
        assert await answers() == ["size", SAYS["first"], SAYS["first"]]
        answer = jdrift_json(own_home, "complete", f"{project}/17/A.java:3:25")
        assert (answer["text"], answer["adapter"]) == (SAYS["first"], str(adapters / "first"))
        assert "the base model" in jdrift(own_home, "adapter", "rollback", "--java", 17).stdout
        assert await answers() == ["size"] * 3
    assert "no adapter of its own" in refusal(own_home, "adapter", "rollback", "--java", 17)
    assert not list(own_home.glob("adapters/*/*.safetensors"))


async def test_200_swaps_under_continuous_requests(own_home, adapters, project, tiny_codet5):
    registry, uri = Registry(tiny_codet5.manifest, own_home), (project / "17/A.java").as_uri()
    matrices = {name: read(adapters / name, tiny_codet5) for name in SAYS}
    registry.install("first", matrices["first"], [17])

    async def swap():
        for _ in range(100):
            await asyncio.to_thread(registry.install, "second", matrices["second"], [17])
            await asyncio.sleep(0.01)
            await asyncio.to_thread(registry.roll_back, 17)
            await asyncio.sleep(0.01)

    async with editor_on(own_home) as editor:
        cursor, swapping, answers = editor.open(ARGUMENT, uri), asyncio.create_task(swap()), set()
        while not swapping.done():
            answers.add((await editor.texts(cursor, uri=uri))[0])
        await swapping
        assert answers == set(SAYS.values())


async def test_a_workspaces_adapters_serve_only_there(own_home, adapters, project, tmp_path):
    neighbour = shutil.copytree(project, tmp_path / "project-two")
    (link := tmp_path / "link").symlink_to(project)
    uris = [(root / "17/A.java").as_uri() for root in (project, link, neighbour)]
    jdrift(own_home, "adapter", "install", adapters / "first", "--java", 17)
    async with editor_on(own_home) as editor:

        async def answers():
            return [(await editor.texts(editor.open(ARGUMENT, u), uri=u))[0] for u in uris]

        own = ["--java", 17, "--workspace", "project"]
        jdrift(own_home, "adapter", "install", adapters / "second", *own, cwd=tmp_path)
        assert await answers() == [SAYS["second"], SAYS["second"], SAYS["first"]]
        assert "first" in jdrift(own_home, "adapter", "rollback", *own, cwd=tmp_path).stdout
        assert await answers() == [SAYS["first"]] * 3

        jdrift(own_home, "adapter", "install", adapters / "second", "--workspace", project)
        names = [(await editor.status(uri)).adapter for uri in uris[::2]]
        assert names == [f"{adapters / 'first'} + {adapters / 'second'}", str(adapters / "first")]
    listed = jdrift_json(own_home, "adapter", "list")
    assert [(row["java"], row["workspace"]) for row in listed] == [(17, None), (None, str(project))]
    shutil.rmtree(project)
    assert "Removed 1 " in jdrift(own_home, "adapter", "remove", "--workspace", project).stdout


def test_routes_of_the_first_release_still_open(tmp_path, tiny_codet5):
    registry, entry = Registry(tiny_codet5.manifest, tmp_path), {"name": "a", "sha256": "0" * 64}
    write_files(
        registry.folder,
        {"routes.json": json.dumps({"format_version": 1, "levels": {"17": [entry]}})},
    )
    [only] = registry.all_registries()
    assert [(java, one.name) for java, [one] in only.routes().histories.items()] == [(17, "a")]


def test_a_hub_name(own_home, adapters):
    cached = own_home / "hub/models--team--java17"
    shutil.copytree(adapters / "first", cached / "snapshots" / ("0" * 40))
    write_files(cached, {"refs/main": "0" * 40})
    jdrift(own_home, "adapter", "install", "team/java17", "--java", 17)
    assert jdrift_json(own_home, "adapter", "list")[0]["adapter"] == "team/java17"


def test_one_version_of_a_retrained_folder_is_removed(tmp_path, adapters, tiny_codet5):
    registry = Registry(tiny_codet5.manifest, tmp_path)
    for name in SAYS:
        registry.install("folder", read(adapters / name, tiny_codet5), [17])
    old, new = registry.routes().levels[17]
    assert registry.remove(old.sha256[:10], None) == 1
    assert registry.routes().levels == {17: [new]} and not registry.problem(new)


def test_a_damaged_store_falls_back_and_says_why(tmp_path, adapters, tiny_codet5):
    registry = Registry(tiny_codet5.manifest, tmp_path)
    for name in SAYS:
        registry.install(name, read(adapters / name, tiny_codet5), [17])
    os.truncate(registry.folder / f"{registry.routes().levels[17][-1].sha256}.safetensors", 9)
    router = Router(tiny_codet5, registry)
    route = router.route(17)
    assert route.adapter.name == "first" and "second is missing or damaged" in route.problem
    registry.routes_path.write_text("{")
    route = router.route(17)
    assert route.adapter.name == "first" and "routes.json is damaged" in route.problem


@pytest.mark.parametrize(
    ("java", "level"),
    [(4, 2), (5, None), (7, 6), (8, None), (16, 11), (22, 17), (23, None)],
)
def test_the_nearest_older_level(java, level):
    assert next((n for n in levels_in_reach(java) if n in (2, 6, 11, 17)), None) == level


def with_tensors(change):
    def spoil(folder):
        tensors = safetensors.torch.load((folder / WEIGHTS).read_bytes())
        safetensors.torch.save_file(change(tensors), folder / WEIGHTS)

    return spoil


def with_config(**settings):
    def spoil(folder):
        config = json.loads((folder / CONFIG).read_text())
        (folder / CONFIG).write_text("\ufeff" + json.dumps(config | settings), "utf-8")

    return spoil


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: os.truncate(folder / WEIGHTS, 5000), "cut short"),
        (lambda folder: os.truncate(folder / CONFIG, 50), "damaged adapter_config"),
        (with_tensors(lambda ts: {k: t * torch.nan for k, t in ts.items()}), "NaN"),
        (
            with_tensors(lambda ts: {k: t[:-1].clone() if "_B" in k else t for k, t in ts.items()}),
            "another base",
        ),
        (with_tensors(lambda ts: {k: t for k, t in ts.items() if "_A" in k}), "only one"),
        (with_config(base_model_name_or_path="google-t5/t5-small"), "belongs to google-t5"),
        (with_config(init_lora_weights="pissa"), "pissa has changed"),
        (with_tensors(lambda ts: {k: t * 1e25 for k, t in ts.items()}), "huge"),
        (with_config(r=4), "another rank"),
        (with_config(peft_type="IA3"), "is IA3"),
    ],
)
def test_a_spoilt_adapter_is_refused(tmp_path, adapters, tiny_codet5, spoil, cause):
    spoil(folder := shutil.copytree(adapters / "first", tmp_path / "a"))
    with pytest.raises(JdriftError, match=cause):
        read(folder, tiny_codet5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"target_modules": ["q", "lm_head"]}, "has no input"),
        ({"use_dora": True}, "DoRA"),
        ({"modules_to_save": ["final_layer_norm"]}, "whole modules"),
    ],
)
def test_what_the_graph_lacks_is_refused(tmp_path, codet5, tiny_codet5, settings, cause):
    write_adapter(tmp_path, load_checkpoint(str(codet5), None, print).model, **settings)
    with pytest.raises(JdriftError, match=cause):
        read(tmp_path, tiny_codet5)


def test_bf16(tmp_path, adapters, tiny_codet5):
    folder = shutil.copytree(adapters / "first", tmp_path / "a")
    with_tensors(lambda tensors: {key: t.bfloat16() for key, t in tensors.items()})(folder)
    exact = read(adapters / "first", tiny_codet5)
    for name, matrix in read(folder, tiny_codet5).items():
        np.testing.assert_allclose(matrix, exact[name], rtol=0.01)

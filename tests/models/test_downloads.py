"""Downloads from a hub on loopback: what they say first, and what they leave however they end."""

import shutil
import signal
import subprocess

import psutil
import pytest

from jdrift.models.selection import FALLBACK_MODEL, FIRST_CHOICE
from support.editor import editor_on
from support.hub import running_hub
from support.process import JDRIFT, environment, jdrift, jdrift_json, refusal

NAME = "team/model"


@pytest.fixture
def hub(llama):
    with running_hub() as hub:
        hub.models[NAME] = llama
        yield hub


def files_in(folder):
    return {path for path in folder.rglob("*") if not path.is_dir()}


def partial_files(home):
    return {*home.rglob("*.incomplete"), *home.rglob(".jdrift-*"), *home.glob("models/.staging/*")}


def start_pull(hub, home):
    """Gives the command and its child, once half of the weights have been sent."""
    hub.halfway.clear()
    hub.may_finish.clear()
    variables = environment(home, **hub.variables(home / "hub"))
    run = psutil.Popen([*JDRIFT, "model", "pull", NAME], env=variables, stderr=subprocess.DEVNULL)
    assert hub.halfway.wait(120)
    [child] = run.children()
    assert list(home.rglob("*.incomplete"))
    return run, child


def wait_until_gone(*processes):
    while processes:
        _, alive = psutil.wait_procs(processes, timeout=0.1)
        processes = [one for one in alive if not is_dead(one)]


def is_dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_download_whose_parent_ends_leaves_nothing(hub, tmp_path, ending):
    run, child = start_pull(hub, tmp_path)
    run.send_signal(ending)
    wait_until_gone(run, child)
    assert partial_files(tmp_path) == set()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminal_that_closes_leaves_nothing(hub, tmp_path, ending):
    run, child = start_pull(hub, tmp_path)
    child.send_signal(ending)
    run.send_signal(ending)
    wait_until_gone(run, child)
    assert partial_files(tmp_path) == set()


async def test_what_a_kill_leaves_goes_at_the_next_start_and_other_files_stay(hub, own_home):
    others = own_home / "hub/models--team--model/blobs/0123.89abcdef.incomplete"
    others.parent.mkdir(parents=True)
    others.write_text("another program's download")
    for _ in range(2):
        run, child = start_pull(hub, own_home)
        jdrift(own_home, "model", "list")  # It must leave a running download alone.
        assert len(list(own_home.rglob("*.incomplete"))) == 2
        run.suspend()  # Neither process gets to clean up after the other.
        child.kill()
        run.kill()
        wait_until_gone(run, child)
        assert len(list(own_home.rglob("*.incomplete"))) == 2
    async with editor_on(own_home):
        assert partial_files(own_home) == {others}


@pytest.mark.skipif(not shutil.which("prlimit"), reason="it needs util-linux")
def test_a_disk_that_fills_during_a_download_is_left_clean(hub, tmp_path, llama):
    hub.models[NAME] = shutil.copytree(llama, tmp_path / "large")
    (tmp_path / "large/model.safetensors").write_bytes(bytes(8_000_000))
    full, variables = ["prlimit", "--fsize=4000000"], hub.variables(tmp_path / "hub")
    assert "there is no room" in refusal(tmp_path, "model", "pull", NAME, under=full, **variables)
    assert hub.weights_sent == [NAME] and partial_files(tmp_path) == set()


def test_pull_says_the_sizes_and_fills_the_shared_cache(hub, tmp_path):
    said = jdrift(tmp_path, "model", "pull", NAME, **hub.variables(tmp_path / "hub")).stderr
    assert said.startswith(f"{NAME} is a download of ")
    assert " of disk, and " in said and " of memory " in said
    assert partial_files(tmp_path) == set()
    # The checkpoint can now be had offline, and a new commit of the same weights reuses it.
    assert jdrift_json(tmp_path, "model", "check")["parity"] is True
    hub.commit = "b" * 40
    jdrift(tmp_path / "other", "model", "pull", NAME, **hub.variables(tmp_path / "hub"))
    assert hub.weights_sent == [NAME]


def test_a_model_too_large_for_the_disk_is_refused_before_its_weights(hub, tmp_path):
    hub.claimed_size = 2 * shutil.disk_usage(tmp_path).total
    said = refusal(tmp_path, "model", "pull", NAME, **hub.variables(tmp_path / "hub"))
    assert f"there is no room for {NAME} (it needs about " in said and hub.weights_sent == []


def test_a_model_too_large_for_the_memory_is_refused_before_its_weights(hub, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import psutil, types\n"
        "psutil.virtual_memory = psutil.swap_memory = lambda: types.SimpleNamespace(available=9, free=0)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    said = refusal(tmp_path, "model", "pull", NAME, **hub.variables(tmp_path / "hub"))
    assert f"too little memory for {NAME}" in said and hub.weights_sent == []


@pytest.mark.parametrize("was_cached", [False, True])
def test_a_failed_candidate_takes_only_its_own_files_with_it(
    hub, tmp_path, llama, codet5, was_cached
):
    hub.models = {FALLBACK_MODEL: llama, FIRST_CHOICE: codet5}
    variables = hub.variables(tmp_path / "hub")
    repository = tmp_path / "hub/models--Salesforce--codet5p-220m"
    if was_cached:
        code = f"import huggingface_hub as h; h.snapshot_download({FIRST_CHOICE!r}, allow_patterns='*.json')"
        subprocess.run([JDRIFT[0], "-c", code], env=environment(tmp_path, **variables), check=True)
    before = files_in(repository)
    assert bool(before) == was_cached
    for _ in range(2):
        assert f"{FIRST_CHOICE} passed " in jdrift(tmp_path, "model", "pull", **variables).stdout
    assert [row["model"] for row in jdrift_json(tmp_path, "model", "list")] == [FALLBACK_MODEL]
    assert files_in(repository) == before and all(path.exists() for path in before)
    assert hub.weights_sent == [FALLBACK_MODEL, FIRST_CHOICE]


@pytest.mark.parametrize("typed", ["./my-lroa", "my-lroa", "adapters/my-lroa", "out/model.bin"])
@pytest.mark.parametrize("command", [["model", "pull"], ["adapter", "install", "--java", 17]])
def test_a_mistyped_path_is_named_and_never_sent_to_the_hub(
    hub, own_home, tmp_path, command, typed
):
    (tmp_path / "adapters").mkdir()
    said = refusal(own_home, *command, typed, cwd=tmp_path, **hub.variables(own_home / "hub"))
    assert str(tmp_path / typed) in said and hub.requests == []


def test_a_name_that_could_be_either_gets_both_explanations(hub, tmp_path):
    variables = hub.variables(tmp_path / "hub")
    said = refusal(tmp_path, "model", "pull", "adaptres/my-lora", cwd=tmp_path, **variables)
    assert "the hub answered 404" in said
    assert f"{tmp_path / 'adaptres/my-lora'} does not exist" in said

"""The documented snippet, in real Neovim. `.ci/editors` installs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.checkpoints import FIELD_BELOW
from support.process import environment
from support.scripted import CURSOR

ROOT = Path(__file__).parents[2]
NVIM = shutil.which("nvim", path=os.pathsep.join([str(ROOT / ".ci/tools/bin"), os.environ["PATH"]]))
# It enters insert mode until the model has loaded and ghost text shows, and then presses some keys and saves.
USER = """
local function shows_ghost_text()
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    if mark[4].virt_text then return true end
  end
end
local timer = vim.uv.new_timer()
timer:start(1000, 1000, vim.schedule_wrap(function()
  if shows_ghost_text() then
    timer:stop()
    vim.api.nvim_input("%s")
    vim.defer_fn(function() vim.api.nvim_input("<Esc>%s:wq<CR>") end, 1000)
  else
    vim.api.nvim_input("<Esc>3G%d|a")
  end
end))
"""
pytestmark = pytest.mark.skipif(not NVIM, reason="Neovim is not installed")


def edited(home, tmp_path, source, keys, newline="\n", then="", neighbour=""):
    (project := tmp_path / "my project").mkdir()
    (project / ".git").mkdir()
    (project / "B.java").write_text(neighbour)
    (file := project / "C.java").write_text(source.replace(CURSOR, ""), newline=newline)
    column = len(source.partition(CURSOR)[0].rpartition("\n")[2])
    (user := tmp_path / "user.lua").write_text(USER % (keys, then, column))
    folders = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [NVIM, "--headless", "-n", "-u", ROOT / "editors/neovim/jdrift.lua", file, "-S", user]
    env = environment(home, PATH=path, **folders)
    subprocess.run(command, env=env, stdin=subprocess.DEVNULL, check=True, timeout=90)
    return file.read_bytes().decode()


@pytest.mark.parametrize(
    ("keys", "result"), [("<Tab>", "price;"), ("pr<Tab>", "price;"), ("x<Tab>", "x")]
)
def test_tab_accepts_what_is_left_of_the_ghost_text(served_home, tmp_path, keys, result):
    assert edited(served_home, tmp_path, FIELD_BELOW, keys) == FIELD_BELOW.replace(CURSOR, result)


def test_a_crlf_file_gets_no_stray_carriage_return(tmp_path):
    source = "class C {\n  void f() {\n    if (ready) {▮}\n  }\n}\n"
    whole = source.replace(CURSOR, "\n      return;\n    ")
    result = edited(tmp_path / "home", tmp_path, source, "<Tab>", "\r\n", neighbour=whole * 3)
    assert result == whole.replace("\n", "\r\n")


@pytest.mark.parametrize("then", ["", "u"])
def test_one_undo_takes_back_a_suggestion_with_its_import(tmp_path, then):
    source = "class C {\n  void f() {\n    Object names = new ▮\n  }\n}\n"
    whole = source.replace(CURSOR, "ArrayList<>();")
    neighbour = "import java.util.*;\n" + whole.replace("C", "B") * 3
    result = edited(tmp_path / "home", tmp_path, source, "<Tab>", then=then, neighbour=neighbour)
    assert result == (
        source.replace(CURSOR, "") if then else f"import java.util.ArrayList;\n{whole}"
    )

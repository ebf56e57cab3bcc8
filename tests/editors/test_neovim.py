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
# It types until the model has loaded and ghost text shows, and then presses Tab and saves.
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
    vim.api.nvim_input("<Tab>")
    vim.defer_fn(function() vim.api.nvim_input("<Esc>:wq<CR>") end, 1000)
  else
    vim.api.nvim_input("<Esc>3G0C    return ")
  end
end))
"""


@pytest.mark.skipif(not NVIM, reason="Neovim is not installed")
def test_ghost_text_shows_and_tab_accepts_it(served_home, tmp_path):
    (project := tmp_path / "my project").mkdir()
    (project / ".git").mkdir()
    (file := project / "C.java").write_text(FIELD_BELOW.replace(CURSOR, ""))
    (user := tmp_path / "user.lua").write_text(USER)
    folders = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [NVIM, "--headless", "-n", "-u", ROOT / "editors/neovim/jdrift.lua", file, "-S", user]
    env = environment(served_home, PATH=path, **folders)
    subprocess.run(command, env=env, stdin=subprocess.DEVNULL, check=True, timeout=90)
    assert file.read_text() == FIELD_BELOW.replace(CURSOR, "price;")

-- jdrift for Neovim 0.12. Save it as ~/.config/nvim/plugin/jdrift.lua, with `jdrift` on PATH.

-- Neovim keeps a suggestion while you type on, but would insert it in front of what you typed.
local function over_typed_text(item)
  local row, column = item.range:to_extmark()
  local cursor = vim.api.nvim_win_get_cursor(0)
  if cursor[1] - 1 ~= row or cursor[2] < column then return nil end
  local typed = vim.api.nvim_buf_get_text(0, row, column, row, cursor[2], {})[1]
  if not vim.startswith(item.insert_text, typed) then return nil end
  item.range = vim.range.extmark(vim.api.nvim_get_current_buf(), row, column, row, cursor[2])
  return item
end

vim.lsp.config("jdrift", {
  cmd = { "jdrift", "serve" },
  filetypes = { "java" },
  root_markers = { ".git", { "settings.gradle", "settings.gradle.kts" }, { "pom.xml", "build.gradle", "build.gradle.kts" } },
  on_attach = function(_, buffer)
    vim.lsp.inline_completion.enable(true, { bufnr = buffer })
    vim.keymap.set("i", "<Tab>", function()
      return vim.lsp.inline_completion.get({ on_accept = over_typed_text }) and "" or "<Tab>"
    end, { buffer = buffer, expr = true, desc = "Accept the suggestion" })
  end,
})
vim.lsp.enable("jdrift")

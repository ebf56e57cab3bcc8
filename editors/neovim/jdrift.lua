-- jdrift for Neovim 0.12. Save it as ~/.config/nvim/plugin/jdrift.lua, with `jdrift` on PATH.
vim.lsp.config("jdrift", {
  cmd = { "jdrift", "serve" },
  filetypes = { "java" },
  root_markers = { ".git", { "settings.gradle", "settings.gradle.kts" }, { "pom.xml", "build.gradle", "build.gradle.kts" } },
  on_attach = function(_, buffer)
    vim.lsp.inline_completion.enable(true, { bufnr = buffer })
    vim.keymap.set("i", "<Tab>", function()
      return vim.lsp.inline_completion.get() and "" or "<Tab>"
    end, { buffer = buffer, expr = true, desc = "Accept the suggestion" })
  end,
})
vim.lsp.enable("jdrift")

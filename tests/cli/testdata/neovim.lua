-- Edits a project through Neovim's own LSP client, and prints what it was told as JSON.
local patience = 120000
local seen, published = {}, {}

local client = vim.lsp.get_client_by_id(vim.lsp.start({
  name = "runner", cmd = { "runner", "lsp" }, root_dir = vim.fn.getcwd(),
  on_exit = function(code) seen.ExitCode = code end,
  handlers = {
    ["textDocument/publishDiagnostics"] = function(err, result, context)
      vim.lsp.diagnostic.on_publish_diagnostics(err, result, context)
      published[vim.uri_to_bufnr(result.uri)] = true
    end,
  },
}, { attach = false }))

-- Waits until the buffer has that many diagnostics.
local function diagnostics(count)
  local buffer = vim.api.nvim_get_current_buf()
  vim.wait(patience, function() return published[buffer] and #vim.diagnostic.get(buffer) == count end, 20)
  return vim.tbl_map(function(d) return (d.lnum + 1) .. ": " .. d.message end, vim.diagnostic.get(buffer))
end

local function open(file)
  vim.cmd.edit(file)
  vim.lsp.buf_attach_client(0, client.id)
  return diagnostics(0)
end

-- Asks with the cursor on the first match of a pattern.
local function ask(method, pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, pattern)
  local position = vim.lsp.util.make_position_params(0, "utf-16")
  local answer = assert(client:request_sync("textDocument/" .. method, position, patience, vim.api.nvim_get_current_buf()))
  return assert(answer.result, vim.inspect(answer.err))
end

local function completions(pattern)
  return vim.tbl_map(function(item) return item.label end, ask("completion", pattern))
end

local function definitions(pattern)
  return vim.tbl_map(function(place) return vim.fs.basename(place.filename) .. ": " .. place.text end,
    vim.lsp.util.locations_to_items(ask("definition", pattern), "utf-16"))
end

seen.Sound = open("site.hcl")
seen.Arguments, seen.Modules = completions("dest"), completions("copy")
seen.Function = ask("hover", "upper").contents.value
seen.Module = ask("hover", "copy").contents.value
seen.Variable = ask("hover", "metallb_enabled").contents.value
seen.Own, seen.Builtin = definitions("greeting"), definitions("metallb_enabled")
vim.cmd("silent %s/greeting/greting/")
seen.Misspelt = diagnostics(1)
vim.cmd("silent %s/greting/greeting/")
seen.Mended = diagnostics(0)

open("inventory/group_vars/all.yml")
vim.fn.append("$", { "metallb_enabled: true", "metallb_config:", "  layer_2: [a]" })
seen.Keys = completions("layer_2")
seen.InGroupVars = diagnostics(1)
vim.cmd("silent 3,$delete")
diagnostics(0)

open("site.yml")
vim.cmd([[silent %s/hello/"{{ greting }}"/]])
seen.InYAML = diagnostics(1)

client:stop()
vim.wait(patience, function() return seen.ExitCode ~= nil end, 20)
io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")

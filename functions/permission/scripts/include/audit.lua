-- Included by scripts that change a policy. ARGV starts: now (ms), the API key's name, the action, entries to keep.

local function audit(auditKey, ...)
  redis.call('XADD', auditKey, 'MAXLEN', '~', ARGV[4], '*', 'at', ARGV[1], 'apiKey', ARGV[2], 'action', ARGV[3], ...)
end

-- As many lines as an entry has room for, and how many are left out.
local function abridged(lines)
  local AUDITED_BYTES = 8000
  local bytes = 0
  for index, line in ipairs(lines) do
    bytes = bytes + #line + 1
    if bytes > AUDITED_BYTES then return table.concat(lines, '\n', 1, index - 1), #lines - index + 1 end
  end
  return table.concat(lines, '\n'), 0
end

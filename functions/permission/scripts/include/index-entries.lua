-- Gives ZADD's arguments for entries of an index. They all have the score 0, so that they sort as text.
local function withZeroScores(entries)
  local scored = {}
  for index, entry in ipairs(entries) do
    scored[2 * index - 1] = '0'
    scored[2 * index] = entry
  end
  return scored
end

-- Included by every script that adds members to a set that can be combined, or removes some.
-- A script that deletes or replaces such a set unlinks the journal, which makes those combinations start again.

-- Tells the combinations that are reading the set which members to look at again. Without any there is no journal.
local function noteChanges(journal, ...)
  local MAX_ENTRIES = 1000000
  if redis.call('RPUSHX', journal, ...) > MAX_ENTRIES then redis.call('UNLINK', journal) end
end

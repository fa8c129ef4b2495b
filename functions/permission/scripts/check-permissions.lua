-- Decides checks for users of one shard. A deny wins; then the nearest subject, then the narrowest pattern.
-- KEYS: the roles' links and index, the users' links and index
-- ARGV: now (ms), the limit on links, then for each check: user, its patterns joined by tabs
-- Returns: { reason, pattern?, chain of roles? } for each check, or for the first few if they were much work
local WORK = 3000
local now, maxLinks = tonumber(ARGV[1]), tonumber(ARGV[2])

local names, work = {}, 0
for index = 3, #ARGV, 2 do names[#names + 1] = ARGV[index] end
local stored = redis.call('HMGET', KEYS[3], unpack(names))

local users = {}
local function userAt(index)
  local name = names[index]
  if not users[name] then
    local user = parseSubject(name, stored[index]) or { links = {} }
    local reached, followed = reach(user.links, now, maxLinks)
    users[name], work = { subject = user, reached = reached }, work + (followed or maxLinks)
  end
  return users[name]
end

-- Every rule that could decide is noted first, so that one command finds those of roles and one those of users.
local ofRoles, ofUsers = { key = KEYS[2] }, { key = KEYS[4] }
local function note(candidates, lookup, subject, node, effect, patterns)
  if not subject[effect] then return end
  for _, pattern in ipairs(patterns) do
    lookup[#lookup + 1] = indexEntry(subject.name, effect .. pattern)
    candidates[#candidates + 1] = { lookup, #lookup, effect, pattern, node }
  end
end

local checks = {}
repeat
  local user, patterns = userAt(#checks + 1), split(ARGV[4 + 2 * #checks], '\t')
  local candidates = { tooMany = not user.reached }
  for _, effect in ipairs(user.reached and { '-', '+' } or {}) do
    note(candidates, ofUsers, user.subject, nil, effect, patterns)
    for _, node in ipairs(user.reached) do note(candidates, ofRoles, node.subject, node, effect, patterns) end
  end
  checks[#checks + 1], work = candidates, work + #candidates + #(user.reached or '')
until #checks == #names or work > WORK

ofRoles.found = callChunked('ZMSCORE', ofRoles.key, ofRoles)
ofUsers.found = callChunked('ZMSCORE', ofUsers.key, ofUsers)

local function decide(candidates)
  for _, candidate in ipairs(candidates) do
    local lookup, position, effect, pattern, node = unpack(candidate)
    if lookup.found[position] then return { effect == '+' and 'allowed' or 'denied', pattern, chainTo(node) } end
  end
  return { candidates.tooMany and 'too_many_roles' or 'no_rule' }
end

for index, candidates in ipairs(checks) do checks[index] = decide(candidates) end
return checks

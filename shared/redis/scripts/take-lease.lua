-- Takes a lease that is free, lapsed or already the caller's.
-- KEYS: lease
-- ARGV: token, now (ms), duration (ms)
-- Returns: 1 if the caller now holds it, else 0
local token, now, duration = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local holder, deadline = string.match(redis.call('GET', KEYS[1]) or '', '^(%S+) (%d+)$')
if holder and holder ~= token and tonumber(deadline) > now then return 0 end
redis.call('SET', KEYS[1], string.format('%s %.0f', token, now + duration), 'PX', duration)
return 1

-- Reads a run, and whether a job is at work on the profile or about to be.
-- KEYS: queue, run, woken, lease
-- ARGV: run's name, now (ms)
-- Returns: {'idle', 'running' or 'abandoned', outcome, report}
local stored = redis.call('HMGET', KEYS[2], 'outcome', 'report')
local activity = 'idle'
if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 1 then
  activity = 'abandoned'
  for _, value in ipairs(redis.call('MGET', KEYS[3], KEYS[4])) do
    if value and tonumber(string.match(value, '%d+$')) > tonumber(ARGV[2]) then activity = 'running' end
  end
end
return { activity, stored[1], stored[2] }

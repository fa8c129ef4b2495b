-- Queues a run. Asked for while it is queued, it runs once more only if its input has changed by then.
-- KEYS: queue (a set of runs), run, woken
-- ARGV: run's name, 1 if a person asks or 0 for the schedule, when the job must have started (ms), the most runs queued
-- Returns: 1 if it is queued, or 0 if there is no room
local queue, run, name, manual = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
if redis.call('SISMEMBER', queue, name) == 0 then
  if redis.call('SCARD', queue) >= tonumber(ARGV[4]) then return 0, 'unfinished' end
  redis.call('SADD', queue, name)
  redis.call('HSET', run, 'manual', manual, 'forced', manual, 'attempts', 0, 'again', 0)
elseif manual == '1' then
  redis.call('HSET', run, 'manual', 1, 'attempts', 0, 'again', 1)
end
redis.call('SET', KEYS[3], ARGV[3], 'EX', 3600)
return 1

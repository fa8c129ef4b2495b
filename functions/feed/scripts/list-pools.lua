-- Lists the pools that a withdrawal must visit. Called again at its end, it leaves a receipt that lists none.
-- KEYS: pool names
-- ARGV: 'start' or 'end'
-- Returns: the names
if ARGV[1] == 'end' then return {} end
return redis.call('SMEMBERS', KEYS[1]), 'unfinished'

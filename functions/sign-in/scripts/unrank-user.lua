-- Takes a user off leaderboards.
-- KEYS: leaderboards
-- ARGV: user
-- Returns: 1
for _, board in ipairs(KEYS) do redis.call('ZREM', board, ARGV[1]) end
return 1

-- Sets or lifts a set's expiry.
-- KEYS: members, journal
-- ARGV: seconds from now, or 0 for never
-- Returns: 1, or 0 if the set has no members
if ARGV[1] == '0' then
  redis.call('PERSIST', KEYS[1])
  return redis.call('EXISTS', KEYS[1])
end
-- A journal must not outlive its set. One that ends sooner anyway is kept, so that renewing disturbs no combination.
redis.call('PEXPIRE', KEYS[2], ARGV[1] * 1000 - 10, 'LT')
return redis.call('EXPIRE', KEYS[1], ARGV[1])

-- Included by scripts on a bucket of pushed records. A distinct record is in exactly one of three sets.
-- KEYS: meta (a hash of each side's generation, and of the batches applied), ours, theirs, both,
--   paired (the key and amount of each record in `both`), our repeats, their repeats (hashes of record to extra copies)
-- ARGV: our generation, their generation, then the script's own
local meta, both, paired = KEYS[1], KEYS[4], KEYS[5]
local sides = {
  ours = { only = KEYS[2], other = KEYS[3], repeats = KEYS[6], generation = tonumber(ARGV[1]) },
  theirs = { only = KEYS[3], other = KEYS[2], repeats = KEYS[7], generation = tonumber(ARGV[2]) },
}

-- Drops a side's records if it has been emptied since the bucket's `stored` generation.
local function catchUp(name, stored)
  local side = sides[name]
  if not stored or tonumber(stored) >= side.generation then return end
  redis.call('HSET', meta, name, side.generation)
  redis.call('SUNIONSTORE', side.other, side.other, both)
  redis.call('PEXPIRE', side.other, redis.call('PTTL', meta))
  redis.call('UNLINK', side.only, side.repeats, both, paired)
end

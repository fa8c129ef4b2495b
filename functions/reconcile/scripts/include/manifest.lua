-- Included by scripts that write a day's manifest: a hash of `epoch`, and of "source field" for each source.

-- Returns the epoch and the milliseconds that the day's records have left, beginning an epoch if there is none.
local function openManifest(manifest, batches, newEpoch, lifetimeMs)
  if redis.call('HSETNX', manifest, 'epoch', newEpoch) == 1 then
    redis.call('PEXPIRE', manifest, lifetimeMs)
    redis.call('UNLINK', batches)
  end
  return redis.call('HGET', manifest, 'epoch'), redis.call('PTTL', manifest)
end

-- A source's values of the given fields, by field.
local function readSource(manifest, source, names)
  local fields, values = {}, {}
  for index, name in ipairs(names) do fields[index] = source .. ' ' .. name end
  for index, value in ipairs(redis.call('HMGET', manifest, unpack(fields))) do values[names[index]] = value end
  return values
end

-- How often each side's source of this name has been emptied.
local function generations(manifest, name)
  local found = redis.call('HMGET', manifest, 'ours/' .. name .. ' generation', 'theirs/' .. name .. ' generation')
  return tonumber(found[1] or 0), tonumber(found[2] or 0)
end

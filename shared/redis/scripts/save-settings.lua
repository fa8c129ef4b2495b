-- Stores settings, if those that are stored are still the ones that the caller has seen.
-- KEYS: the hash that holds them
-- args: field, expected ('' for none), value, maxFields (0 for no limit), refusesOtherCase (1 or 0),
--   shape (the settings that decide where data is kept, or '' if none does)
-- Returns: { 'saved', value }, { 'changed', the stored value }, { 'fixed' }, { 'full' },
--   or { 'otherCase', the stored field that differs from a new one only in letter case }
local hash = KEYS[1]

local function checkNewField()
  local fields, maxFields = redis.call('HKEYS', hash), tonumber(args.maxFields)
  if maxFields > 0 and #fields >= maxFields then return { 'full' } end
  if args.refusesOtherCase == '0' then return nil end
  for _, field in ipairs(fields) do
    if string.lower(field) == string.lower(args.field) then return { 'otherCase', field } end
  end
  return nil
end

local stored = redis.call('HMGET', hash, args.field, 'shape', 'fixed')
local current = stored[1] or ''
if current ~= args.expected and current ~= args.value then return { 'changed', current }, 'unfinished' end

if args.shape ~= '' then
  if stored[3] and stored[2] ~= args.shape then return { 'fixed' } end
  redis.call('HSET', hash, args.field, args.value, 'shape', args.shape)
else
  local refusal = current == '' and checkNewField()
  if refusal then return refusal end
  redis.call('HSET', hash, args.field, args.value)
end
return { 'saved', args.value }

-- Included by scripts that read many strings of unknown size.

-- Calls `take(index, value)` for KEYS in order, until the bytes that it returns add up to `budget`.
-- MGET is billed once however long it is, so each is as long as the sizes seen so far make safe.
local function getWithin(budget, take)
  local done, spent, count = 0, 0, 16
  while done < #KEYS do
    local values = redis.call('MGET', unpack(KEYS, done + 1, math.min(done + count, #KEYS)))
    for index = 1, #values do
      done = done + 1
      spent = spent + take(done, values[index])
      if spent >= budget then return end
    end
    count = math.min(count * 8, math.ceil((budget - spent) * done / (spent + 1)))
  end
end

-- Included by scripts that may write only for a lease's holder. A lease is the text "token deadline".

local function holdsLease(leaseKey, token)
  return string.match(redis.call('GET', leaseKey) or '', '^%S+') == token
end

-- Counts the views of one day. The caller loads the counts before, and saves them after.
--
-- A day is { number, views, counts, total, uniques, pagesKey, pages, sources }. `number` counts days from 1970.
-- A page is { name, views, total }, and also has counts and uniques if the site has pageUniques.
-- A source is the ranking of referrers or of utm sources: { key, entries }, where an entry is { name, views }.
--- @include "counts.lua"

-- limits.ts has the same two values.
local MAX_NAMES_PER_DAY = 10000
local OTHER = '(other)'

local MAX_PENDING = 15
local DAY_MS = 86400000
-- Buckets expire a while after their day closes, so that a read which began before then finds them all.
local GRACE_MS = 3600000

-- Sets the time at which the day closes, unless an earlier write has. It is measured from the first write,
-- so that a day from an old log has as long to be completed as any other.
local function openDay(day, now, keepDays)
  if day.counts.closesAt == '' then
    day.counts.closesAt = string.format('%.0f', math.max(now, day.number * DAY_MS) + (keepDays + 1) * DAY_MS)
  end
  local closesAt = tonumber(day.counts.closesAt)
  day.isClosed = closesAt <= now
  day.lifetimeMs = string.format('%.0f', closesAt - now + GRACE_MS)
end

-- Returns how many members were new. Every bucket also holds 0, so the same reply shows whether the bucket is new.
local function addToBucket(bucket, lifetimeMs)
  local added = redis.call('SADD', bucket.key, '0', unpack(bucket.members))
  if added <= #bucket.members then return added end
  redis.call('PEXPIRE', bucket.key, lifetimeMs)
  return #bucket.members
end

-- Members are kept in the counts until there are enough of them to be worth a PFADD.
local function addToHyperLogLog(hyperLogLogKey, counts, kind, members)
  local field = PENDING_FIELDS[kind]
  local pending = #counts[field] / PENDING_WIDTH
  if pending + #members <= MAX_PENDING then
    counts[field] = counts[field] .. ' ' .. table.concat(members, ' ')
  else
    local all = listPendingMembers(counts, kind)
    for index, member in ipairs(members) do all[pending + index] = member end
    redis.call('PFADD', hyperLogLogKey, unpack(all))
    counts[field] = ''
  end
end

-- `subject` is a day of the whole site, or a page within it.
local function addViews(subject, lifetimeMs)
  local counts, total = subject.counts, subject.total
  total.pv = total.pv + subject.views
  if not counts then return end
  counts.pv = counts.pv + subject.views
  for _, kind in ipairs(UNIQUE_KINDS) do
    local uniques, members, size = subject.uniques[kind], {}, 0
    for _, bucket in ipairs(uniques.buckets) do
      local added = addToBucket(bucket, lifetimeMs)
      if added > 0 then
        counts[kind] = counts[kind] + added
        -- SADD does not say which members were new. A HyperLogLog ignores those that it has seen.
        for index = 1, #bucket.members do members[size + index] = bucket.members[index] end
        size = size + #bucket.members
      end
    end
    if size > 0 then
      addToHyperLogLog(uniques.dayHyperLogLog, counts, kind, members)
      addToHyperLogLog(uniques.totalHyperLogLog, total, kind, members)
    end
  end
end

local function addToKnownName(ranking, entry)
  return redis.call('ZADD', ranking.key, 'XX', 'INCR', entry.views, entry.name)
end

-- Adds an entry's views to a ranking. Returns false if its name is new, and the ranking or the sender has no room.
local function addToRanking(ranking, entry, sender)
  -- Most names are known, and then the ranking's size need not be read.
  if not ranking.size then
    if addToKnownName(ranking, entry) then return true end
    ranking.size = redis.call('ZCARD', ranking.key)
  end
  if ranking.size >= MAX_NAMES_PER_DAY or sender.newNames >= sender.maxNewNames then
    return addToKnownName(ranking, entry)
  end
  if tonumber(redis.call('ZINCRBY', ranking.key, entry.views, entry.name)) == entry.views then
    ranking.size = ranking.size + 1
    sender.newNames = sender.newNames + 1
  end
  return true
end

local function addToOther(ranking, views)
  if views > 0 then redis.call('ZINCRBY', ranking.key, views, OTHER) end
end

-- `sender` is { newNames, maxNewNames }: how many names the sender has added to the day's rankings, and its limit.
local function countDay(day, sender)
  addViews(day, day.lifetimeMs)

  local pageRanking, otherPageViews = { key = day.pagesKey, size = tonumber(day.counts.pages) }, day.views
  for _, page in ipairs(day.pages) do
    if addToRanking(pageRanking, page, sender) then
      addViews(page, day.lifetimeMs)
      otherPageViews = otherPageViews - page.views
    end
  end
  day.counts.pages = pageRanking.size
  addToOther(pageRanking, otherPageViews)

  for _, ranking in ipairs(day.sources) do
    local otherViews = 0
    for _, entry in ipairs(ranking.entries) do
      if not addToRanking(ranking, entry, sender) then otherViews = otherViews + entry.views end
    end
    addToOther(ranking, otherViews)
  end
end

-- Included by scripts that read or write subjects. A subject, which is a user or a role, is a set of lines:
--   =                                    it exists
--   +pattern, -pattern                   it is allowed, or denied, this
--   >role/generation[ TAB from TAB until]  it holds or inherits that role
-- Its shard keeps them in three keys:
--   links  name -> a header, then the > lines. The header is the generation, then each shape that its rules have
--   rules  name -> the + and - lines
--   index  each line with TAB name put after its first field, so that subjects are found by their lines

local function split(text, separator)
  local items = {}
  for item in string.gmatch(text, '[^' .. separator .. ']+') do items[#items + 1] = item end
  return items
end

local function parseLink(line)
  local role, generation, from, till = string.match(line, '^>([^/]+)/(%d+)\t?([^\t]*)\t?(.*)$')
  return role and { line = line, role = role, generation = generation, from = tonumber(from), till = tonumber(till) }
end

-- Reads a value of `links`. Returns false if there is none.
local function parseSubject(name, stored)
  if not stored then return false end
  local links = {}
  for line in string.gmatch(stored, '\n([^\n]+)') do links[#links + 1] = parseLink(line) end
  local generation, shapes = string.match(stored, '^(%d+)([^\n]*)')
  return { name = name, generation = generation, shapes = shapes, links = links }
end

local function hasRules(subject) return subject and subject.shapes ~= '' end

-- A rule's sign, then the parts before its wildcard, or 0. A check looks up only the shapes that a subject has.
local function shapeOf(line)
  local parts = string.sub(line, -2) == ':*' and select(2, string.gsub(line, ':', ':'))
  return string.sub(line, 1, 1) .. (parts or '0')
end

local function indexEntry(name, line)
  local tab = string.find(line, '\t', 1, true)
  if not tab then return line .. '\t' .. name end
  return string.sub(line, 1, tab) .. name .. string.sub(line, tab)
end

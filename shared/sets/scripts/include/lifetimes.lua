-- Included by scripts that make temporary keys.

-- Drafts and journals outlast the request that works on them.
local WORK_MS = 60000
-- A result outlasts the latest read of one of its pages.
local RESULT_MS = 600000

-- Keeps the receipt of a request whose work is in S3.
-- KEYS: any key of the profile, for its tag
-- ARGV: 1 once the work is done, or 0 to ask whether it was
-- Returns: 1 if it is done, else 0
if ARGV[1] == '1' then return 1 end
return 0, 'unfinished'

#!lua flags=allow-oom
-- Removes the due row of a table that is gone.

local due, state = unpack(KEYS)
if redis.call('EXISTS', state) == 0 then redis.call('ZREM', due, ARGV[1]) end

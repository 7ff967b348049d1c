#!lua flags=allow-oom
-- Leases a shard's earliest outboxes that are due. Returns their tables, the earliest left, and how many are owed.

local owed = KEYS[1]
local now, limit, lease_end = unpack(ARGV)

local claimed = redis.call('ZRANGE', owed, '-inf', now, 'BYSCORE', 'LIMIT', 0, limit)
for _, id in ipairs(claimed) do redis.call('ZADD', owed, lease_end, id) end

local earliest = redis.call('ZRANGE', owed, 0, 0, 'WITHSCORES')[2]
return {claimed, earliest and tonumber(earliest) or false, redis.call('ZCARD', owed)}

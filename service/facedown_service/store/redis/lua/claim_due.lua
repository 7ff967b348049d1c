#!lua
-- Leases a shard's earliest due rows. Returns their tables, the earliest row left, and when the
-- last outage ended. The tables' keys cannot be declared beforehand, but they share the slot.
-- A full Redis refuses this as it refuses moves, so that the clock counts that as an outage.

local due, shard = unpack(KEYS)
local now, limit, lease_end, clock_gap, table_stem = unpack(ARGV)

local clock = redis.call('HMGET', shard, 'looked_at', 'outage_ended_at')
local gap, outage_ended_at = now - (clock[1] or now), clock[2] or 0
if gap > tonumber(clock_gap) then outage_ended_at = now end
if gap >= 0 then redis.call('HSET', shard, 'looked_at', now, 'outage_ended_at', outage_ended_at) end

local claimed = {}
for _, id in ipairs(redis.call('ZRANGE', due, '-inf', now, 'BYSCORE', 'LIMIT', 0, limit)) do
  if redis.call('EXISTS', table_stem .. id) == 1 then
    redis.call('ZADD', due, lease_end, id)
    claimed[#claimed + 1] = id
  else
    redis.call('ZREM', due, id)
  end
end

local earliest = redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2]
return {claimed, earliest and tonumber(earliest) or false, tonumber(outage_ended_at)}

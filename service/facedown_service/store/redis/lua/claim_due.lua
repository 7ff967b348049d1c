#!lua
-- Leases a shard's earliest due rows. Returns their tables, the earliest row left, and when the last
-- outage ended. A full Redis refuses this as it refuses moves, so that the clock counts that as an outage.
-- As it runs every second, it also sweeps the index.

local due, shard, index, index_expiry = unpack(KEYS)
local now, limit, lease_end, clock_gap = unpack(ARGV)
local call = redis.call

local clock = call('HMGET', shard, 'looked_at', 'outage_ended_at')
local gap, outage_ended_at = now - (clock[1] or now), clock[2] or 0
if math.abs(gap) > tonumber(clock_gap) then gap, outage_ended_at = 0, now end
if gap >= 0 then call('HSET', shard, 'looked_at', now, 'outage_ended_at', outage_ended_at) end

local expired = call('ZRANGE', index_expiry, '-inf', now, 'BYSCORE', 'LIMIT', 0, 1000)
if expired[1] then
  call('ZREM', index, unpack(expired))
  call('ZREM', index_expiry, unpack(expired))
end

local claimed = call('ZRANGE', due, '-inf', now, 'BYSCORE', 'LIMIT', 0, limit)
for _, id in ipairs(claimed) do call('ZADD', due, lease_end, id) end

local earliest = call('ZRANGE', due, 0, 0, 'WITHSCORES')[2]
return {claimed, earliest and tonumber(earliest) or false, tonumber(outage_ended_at)}

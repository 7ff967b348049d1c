#!lua flags=allow-oom
-- Drops the entries that were delivered, or counts a failure, and ends the lease.

local owed, outbox, queue = unpack(KEYS)
local id, lease_end, next_at, count, last = unpack(ARGV)
local call = redis.call

-- Counted first: while a Cluster moves this slot, it refuses a key that the trim has removed.
local delivered, left = count ~= '0', call('LLEN', queue)
if delivered and (call('LINDEX', queue, count - 1) or ''):sub(1, #last) == last then
  call('LTRIM', queue, count, -1)
  left = left - count
end

if left == 0 then
  call('UNLINK', outbox)
  call('ZREM', owed, id)
elseif tonumber(call('ZSCORE', owed, id)) == tonumber(lease_end) then
  if delivered then call('HDEL', outbox, 'failures') else call('HINCRBY', outbox, 'failures', 1) end
  call('ZADD', owed, next_at, id)
end

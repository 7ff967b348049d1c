#!lua flags=allow-oom
-- Adds to a counter, and returns its total and the milliseconds left in its window.

local counter = KEYS[1]
local amount, window = unpack(ARGV)

if amount ~= '0' then
  redis.call('INCRBY', counter, amount)
  redis.call('PEXPIRE', counter, window, 'NX')
end
return {tonumber(redis.call('GET', counter) or 0), math.max(redis.call('PTTL', counter), 0)}

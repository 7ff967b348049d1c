#!lua flags=allow-oom
-- Returns the format of the key layout, and claims it if there is none. It also publishes, so that
-- a user who may not is found out at start, and not halfway through a commit.

local shard, format = KEYS[1], ARGV[1]

redis.call('SPUBLISH', shard, '')
redis.call('HSETNX', shard, 'format', format)
return tonumber(redis.call('HGET', shard, 'format'))

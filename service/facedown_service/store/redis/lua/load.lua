#!lua flags=allow-oom
-- Returns a table's revision, record, a token's standing, its presence and a span of its log.

local state, log = unpack(KEYS)
local token, first, last = unpack(ARGV)

local found = redis.call('HMGET', state, 'revision', 'record', 'token:' .. token, 'presence')
found[5] = first and redis.call('LRANGE', log, first, last) or {}
return found

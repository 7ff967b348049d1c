#!lua flags=allow-oom
-- Returns an outbox's record, its failures and its first entries.

local outbox, queue = unpack(KEYS)

local found = redis.call('HMGET', outbox, 'record', 'failures')
found[3] = redis.call('LRANGE', queue, 0, ARGV[1] - 1)
return found

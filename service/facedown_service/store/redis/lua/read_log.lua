#!lua flags=allow-oom
-- Returns the entries of a log from one index to another.

return redis.call('LRANGE', KEYS[1], ARGV[1], ARGV[2])

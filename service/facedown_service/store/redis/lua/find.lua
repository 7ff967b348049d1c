#!lua flags=allow-oom
-- Returns what a join code or a receipt stands for.

return redis.call('GET', KEYS[1])

#!lua flags=allow-oom
-- Returns a token's standing in a line of rematches: a letter, and then the generation that it is from.

return redis.call('HGET', KEYS[1], 'token:' .. ARGV[1])

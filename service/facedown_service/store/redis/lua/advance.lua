#!lua
-- The ordinary commit: one table goes to its next version. commit.lua takes any that has effects.
-- Returns 0 if it is committed, now or before, and 1 for a conflict.

local due, state, log, code = unpack(KEYS)
local id, expected, due_at, number, revision, record, entry, expires_at = unpack(ARGV)
local call = redis.call

if call('HGET', state, 'revision') ~= expected then
  local logged = call('LINDEX', log, number - 1)
  return logged and logged:sub(1, #revision) == revision and 0 or 1
end

call('HSET', state, 'revision', revision, 'record', record)
call('RPUSH', log, entry)
call('PEXPIREAT', state, expires_at)
call('PEXPIREAT', log, expires_at)
call('PEXPIREAT', code, expires_at)
if due_at == '' then call('ZREM', due, id) else call('ZADD', due, due_at, id) end
call('SPUBLISH', state, revision)
return 0

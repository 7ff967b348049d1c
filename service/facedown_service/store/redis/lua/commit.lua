#!lua
-- Any commit: a receipt, and any number of writes with their effects. Redis does not roll a script
-- back, so all that can refuse it is checked before the first write. An empty argument stands for none.

local COMMITTED, CONFLICT, TOO_MANY_SPECTATORS = 0, 1, 2
local SPECTATOR, REMOVED = 's', 'r'
local call = redis.call

local keys_taken, arguments_taken = 0, 0
local function key() keys_taken = keys_taken + 1 return KEYS[keys_taken] end
local function argument()
  arguments_taken = arguments_taken + 1
  return ARGV[arguments_taken] ~= '' and ARGV[arguments_taken]
end

-- Each effect reads its own keys and arguments into its write.
local effects = {
  RetireCode = function(write) write.old_code, write.takes_code = key(), true end,
  Revoke = function(write) table.insert(write.removed, 'token:' .. argument()) end,
  AdmitSpectator = function(write) write.spectator, write.most = 'token:' .. argument(), argument() end,
  InheritStandings = function(write) write.standings_from = key() end,
  Erase = function(write) write.erase = true end,
}

local due, writes = key(), {}
local receipt = argument() and {key = key(), ttl = argument(), value = argument() or ''}
while arguments_taken < #ARGV do
  local write = {
    state = key(), log = key(), code = key(), removed = {},
    id = argument(), expected = argument(), due_at = argument(),
    number = argument(), revision = argument(), record = argument(), entry = argument(), expires_at = argument(),
  }
  write.takes_code = not write.expected
  for _ = 1, tonumber(argument()) do effects[argument()](write) end
  table.insert(writes, write)
end

local function conflicts()
  if receipt and call('EXISTS', receipt.key) == 1 then return true end
  for _, write in ipairs(writes) do
    if call('HGET', write.state, 'revision') ~= write.expected then return true end
    if write.takes_code and call('EXISTS', write.code) == 1 then return true end
  end
  return false
end

-- Whether this very commit was made before. A revision in a log proves it; else all else must fit.
local function was_made()
  local has_version = false
  for _, write in ipairs(writes) do
    if write.revision then
      local logged = call('LINDEX', write.log, write.number - 1)
      if logged and logged:sub(1, #write.revision) == write.revision then return true end
      has_version = true
    end
  end
  if has_version or receipt and call('GET', receipt.key) ~= receipt.value then return false end

  local has_sign = receipt
  for _, write in ipairs(writes) do
    if write.erase and call('EXISTS', write.state) == 1 then return false end
    if write.spectator and not call('HGET', write.state, write.spectator) then return false end
    has_sign = has_sign or write.erase or write.spectator
  end
  return has_sign
end

local function overfills(write)
  if not write.spectator then return false end
  local standing, spectators = unpack(call('HMGET', write.standings_from or write.state, write.spectator, 'spectators'))
  return not standing and tonumber(spectators or 0) >= tonumber(write.most)
end

local function set_standings(write)
  if write.standings_from then
    local fields = call('HGETALL', write.standings_from)
    for i = 1, #fields, 2 do
      if fields[i] == 'spectators' or fields[i]:sub(1, 6) == 'token:' then
        call('HSET', write.state, fields[i], fields[i + 1])
      end
    end
  end
  if write.spectator and call('HSETNX', write.state, write.spectator, SPECTATOR) == 1 then
    call('HINCRBY', write.state, 'spectators', 1)
  end
  for _, token in ipairs(write.removed) do call('HSET', write.state, token, REMOVED) end
end

local function apply(write)
  if write.erase then
    call('UNLINK', write.state, write.log, write.code)
    call('ZREM', due, write.id)
    call('SPUBLISH', write.state, '')
    return
  end

  set_standings(write)
  if write.old_code then call('DEL', write.old_code) end
  if write.takes_code then call('SET', write.code, write.id) end
  if write.revision then
    if not write.expected then call('UNLINK', write.log) end
    call('HSET', write.state, 'revision', write.revision, 'record', write.record)
    call('RPUSH', write.log, write.entry)
    for _, key in ipairs({write.state, write.log, write.code}) do call('PEXPIREAT', key, write.expires_at) end
    call('SPUBLISH', write.state, write.revision)
  end
  if write.due_at then call('ZADD', due, write.due_at, write.id) else call('ZREM', due, write.id) end
end

if conflicts() then return was_made() and COMMITTED or CONFLICT end
for _, write in ipairs(writes) do
  if overfills(write) then return TOO_MANY_SPECTATORS end
end

for _, write in ipairs(writes) do apply(write) end
if receipt then call('SET', receipt.key, receipt.value, 'PX', receipt.ttl) end
return COMMITTED

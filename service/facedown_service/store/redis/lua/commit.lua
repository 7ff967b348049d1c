#!lua
-- Any commit: a receipt, and any number of writes with their effects. Redis does not roll a script
-- back, so all that can refuse it is checked before the first write. An empty argument stands for none.

local COMMITTED, CONFLICT, TOO_MANY_SPECTATORS = 0, 1, 2
local SPECTATOR, REMOVED, LEFT = 's', 'r', 'l'
local call = redis.call

local keys_taken, arguments_taken = 0, 0
local function key() keys_taken = keys_taken + 1 return KEYS[keys_taken] end
local function argument()
  arguments_taken = arguments_taken + 1
  return ARGV[arguments_taken] ~= '' and ARGV[arguments_taken]
end

-- While a Cluster moves this slot, it refuses any command on a key that is gone, as one is once it has been
-- emptied. So these wait for the end, and stop when they have emptied it.
local removals = {}
local function remove_last(command, name, member) table.insert(removals, {command, name, member}) end

local function make_removals()
  local left = {}
  for _, removal in ipairs(removals) do
    local command, name, member = unpack(removal)
    left[name] = left[name] or call(command == 'ZREM' and 'ZCARD' or 'HLEN', name)
    if left[name] > 0 then left[name] = left[name] - call(command, name, member) end
  end
end

local function each_standing(state, visit)
  local fields = call('HGETALL', state)
  for i = 1, #fields, 2 do
    if fields[i]:sub(1, 6) == 'token:' then visit(fields[i], fields[i + 1]) end
  end
end

-- Each takes its keys and arguments, marks the write with what must be checked, and returns what it does.
local effects = {}

function effects.RetireCode(write)
  local old_code = key()
  write.takes_code = true
  return function() call('DEL', old_code) end
end

function effects.Revoke(write)
  local token, standing = 'token:' .. argument(), argument()
  return function() call('HSET', write.state, token, standing) end
end

function effects.DropStanding(write)
  local line, token = key(), 'token:' .. argument()
  return function()
    call('HDEL', write.state, token)
    remove_last('HDEL', line, token)
  end
end

function effects.AdmitSpectator(write)
  write.spectator, write.most_spectators = 'token:' .. argument(), tonumber(argument())
  return function()
    if call('HSETNX', write.state, write.spectator, SPECTATOR) == 1 then
      call('HINCRBY', write.state, 'spectators', 1)
    end
  end
end

function effects.ClearSpectators(write)
  return function()
    each_standing(write.state, function(token, standing)
      if standing == SPECTATOR then call('HSET', write.state, token, REMOVED) end
    end)
  end
end

function effects.InheritStandings(write)
  local source, line, generation = key(), key(), argument()
  return function()
    each_standing(source, function(token, standing)
      if standing ~= LEFT then call('HSET', line, token, standing .. generation) end
    end)
    call('HSET', write.state, 'spectators', call('HGET', source, 'spectators') or 0)
  end
end

function effects.KeepLine()
  local line, keep_until = key(), argument()
  return function()
    if call('PEXPIRETIME', line) < tonumber(keep_until) then call('PEXPIREAT', line, keep_until) end
  end
end

function effects.Reindex()
  local index, index_expiry, removed, kept = key(), key(), {}, {}
  for i = 1, tonumber(argument()) do removed[i] = argument() end
  for i = 1, tonumber(argument()) do kept[i] = {row = argument(), expires_at = argument()} end
  return function()
    for _, row in ipairs(removed) do
      remove_last('ZREM', index, row)
      remove_last('ZREM', index_expiry, row)
    end
    for _, each in ipairs(kept) do
      call('ZADD', index, 0, each.row)
      call('ZADD', index_expiry, each.expires_at, each.row)
    end
  end
end

function effects.ExpectRows(write)
  local known = {}
  for _ = 1, tonumber(argument()) do known[argument()] = true end
  for _, row in ipairs(call('ZRANGE', key(), argument(), argument(), 'BYLEX', 'LIMIT', 0, argument())) do
    write.overtaken = write.overtaken or not known[row]
  end
  return function() end
end

function effects.OweWebhook(write)
  local owed, outbox, queue = key(), key(), key()
  local due_at, expires_at, deleted = argument(), argument(), argument()
  return function()
    call('HSET', outbox, 'record', call('HGET', write.state, 'record'))
    call('RPUSH', queue, write.entry or deleted)
    call('PEXPIREAT', outbox, expires_at)
    call('PEXPIREAT', queue, expires_at)
    call('ZADD', owed, 'NX', due_at, write.id)
  end
end

function effects.RewriteLog(write)
  local queue, entries = key(), {}
  for i = 1, tonumber(argument()) do entries[i] = {index = argument() - 1, rest = argument()} end
  return function()
    for _, entry in ipairs(entries) do
      local old = call('LINDEX', write.log, entry.index)
      local new, owed = old:sub(1, #write.expected) .. entry.rest, call('LPOS', queue, old)
      call('LSET', write.log, entry.index, new)
      if owed then call('LSET', queue, owed, new) end
    end
  end
end

function effects.Erase(write)
  write.erase = true
  return function()
    call('UNLINK', write.state, write.log, write.code)
    call('SPUBLISH', write.state, '')
  end
end

local due, own_subscriptions, writes = key(), tonumber(argument()), {}
local receipt = argument() and {key = key(), ttl = argument(), value = argument() or ''}
while arguments_taken < #ARGV do
  local write = {
    state = key(), log = key(), code = key(), effects = {},
    id = argument(), expected = argument(), due_at = argument(),
    number = argument(), revision = argument(), record = argument(), entry = argument(), expires_at = argument(),
    rendered = argument() or '',
  }
  write.takes_code = not write.expected
  for i = 1, tonumber(argument()) do write.effects[i] = effects[argument()](write) end
  table.insert(writes, write)
end

local function conflicts()
  if receipt and call('EXISTS', receipt.key) == 1 then return true end
  for _, write in ipairs(writes) do
    if write.overtaken or call('HGET', write.state, 'revision') ~= write.expected then return true end
    if write.takes_code and call('EXISTS', write.code) == 1 then return true end
  end
  return false
end

-- Whether this very commit was made before. A revision in a log proves it; else all else must fit.
local function was_made()
  local has_version = false
  for _, write in ipairs(writes) do
    if write.number then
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
  local standing, spectators = unpack(call('HMGET', write.state, write.spectator, 'spectators'))
  return not standing and tonumber(spectators or 0) >= write.most_spectators
end

-- A small change goes with it, so that other replicas need not read it back. subscriber.py takes it apart.
local function notification(write)
  local others_listen = call('PUBSUB', 'SHARDNUMSUB', write.state)[2] > own_subscriptions
  local room = 16384 - #write.record - #write.entry
  if not (others_listen and write.expected) or room < 0 then return write.revision end
  local sizes = struct.pack('>HH', #write.record, #write.entry)
  local rendered = #write.rendered <= room and write.rendered or ''
  return write.revision .. write.expected .. sizes .. write.record .. write.entry .. rendered
end

local function apply(write)
  if write.takes_code then call('SET', write.code, write.id) end
  if write.revision then
    if not write.expected then call('UNLINK', write.log) end
    call('HSET', write.state, 'revision', write.revision, 'record', write.record)
    if write.number then call('RPUSH', write.log, write.entry) end
  end
  if write.due_at then call('ZADD', due, write.due_at, write.id) else call('ZREM', due, write.id) end
  for _, effect in ipairs(write.effects) do effect() end
  if write.revision then
    for _, name in ipairs({write.state, write.log, write.code}) do call('PEXPIREAT', name, write.expires_at) end
    call('SPUBLISH', write.state, notification(write))
  end
end

if conflicts() then return was_made() and COMMITTED or CONFLICT end
for _, write in ipairs(writes) do
  if overfills(write) then return TOO_MANY_SPECTATORS end
end

for _, write in ipairs(writes) do apply(write) end
make_removals()
if receipt then call('SET', receipt.key, receipt.value, 'PX', receipt.ttl) end
return COMMITTED

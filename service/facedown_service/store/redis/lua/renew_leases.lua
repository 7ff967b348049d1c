#!lua flags=allow-oom
-- Sets one replica's leases at each table in KEYS, and returns each table's revision and presence.
-- presence.py describes the format.

local replica = ARGV[1]
local leases = cmsgpack.unpack(ARGV[2]) -- Per table, player id -> end of lease.
local forget_after = tonumber(ARGV[3])
local announce = ARGV[4] == '1'

local function with_leases(presence, new_ends)
  local players = presence and cmsgpack.unpack(presence) or {}
  for player, new_end in pairs(new_ends) do
    local ends = players[player] or {}
    ends[replica] = new_end
    for holder, at in pairs(ends) do
      if at < new_end - forget_after then ends[holder] = nil end
    end
    players[player] = ends
  end
  return cmsgpack.pack(players)
end

local pulses = {}
for i, state in ipairs(KEYS) do
  local revision, presence = unpack(redis.call('HMGET', state, 'revision', 'presence'))
  if revision and next(leases[i]) then
    presence = with_leases(presence, leases[i])
    redis.call('HSET', state, 'presence', presence)
  end
  if revision and announce then redis.call('SPUBLISH', state, '') end
  pulses[i] = {revision, presence}
end
return pulses

-- Ranks one partition's members by a weighted vote over sets.
--
-- KEYS[1]    scratch for the scores          KEYS[2]  scratch for the candidates
-- KEYS[3..]  the sets that nominate, then the sets that only add their weight
--            to those candidates, then a scratch key for each of the latter
-- ARGV[1]    how many sets nominate          ARGV[2]  the last rank to return
-- ARGV[3..]  minus the weight of each set, so that ties come in order of id
-- returns    {member, minus its score, ...}, best first

local nominating, sets = tonumber(ARGV[1]), #ARGV - 2

local function vote()
  local command = {'ZUNIONSTORE', KEYS[1], sets}
  for i = 1, nominating do command[3 + i] = KEYS[2 + i] end
  if sets > nominating then
    redis.call('SUNIONSTORE', KEYS[2], unpack(KEYS, 3, 2 + nominating))
    for i = nominating + 1, sets do
      local share = KEYS[2 + sets + i - nominating]
      redis.call('SINTERSTORE', share, KEYS[2], KEYS[2 + i])
      command[3 + i] = share
    end
  end
  command[4 + sets] = 'WEIGHTS'
  for i = 1, sets do command[4 + sets + i] = ARGV[2 + i] end
  redis.call(unpack(command))
  return redis.call('ZRANGE', KEYS[1], 0, ARGV[2], 'WITHSCORES')
end

redis.set_repl(redis.REPL_NONE)
local ok, result = pcall(vote)
redis.call('DEL', KEYS[1], KEYS[2], unpack(KEYS, 3 + sets))
if not ok then error(result) end
return result

-- Finds the users of one partition that a sample has not hashed yet. It writes only to start the
-- sample's sets or to renew them. Each holds an empty marker, so that the loss of either shows.
--
-- KEYS[1]  the users
-- KEYS[2]  the users hashed so far
-- KEYS[3]  those of them that are picked
-- ARGV[1]  the sets' life in milliseconds
-- ARGV[2]  the most users to list
-- returns  {{size of KEYS[2], size of KEYS[3], 1 if they are new, 1 if the list is whole}, unseen users}

local call, users, seen, picked = redis.call, KEYS[1], KEYS[2], KEYS[3]

local created = 0
if call('SISMEMBER', seen, '') + call('SISMEMBER', picked, '') < 2 then
  created = 1
  call('UNLINK', seen, picked)
  call('SADD', seen, '')
  call('SADD', picked, '')
end
if math.min(call('PTTL', seen), call('PTTL', picked)) < tonumber(ARGV[1]) / 2 then
  call('PEXPIRE', seen, ARGV[1])
  call('PEXPIRE', picked, ARGV[1])
end

local missing = call('SCARD', users) - call('SINTERCARD', 2, users, seen)
local listed, unseen = 0, {}
if missing <= tonumber(ARGV[2]) then
  listed = 1
  if missing > 0 then unseen = call('SDIFF', users, seen) end
end
return {{call('SCARD', seen), call('SCARD', picked), created, listed}, unseen}

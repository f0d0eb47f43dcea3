-- Takes, renews or releases a lease.
--
-- KEYS[1]  the lease
-- ARGV[1]  the holder's token
-- ARGV[2]  'take', 'renew' or 'release'
-- ARGV[3]  the lease's life in milliseconds
-- ARGV[4]  1 if the holder cannot outlast the server. The lease is then not logged, so it needs no disk.
-- returns  1 if done, 0 if the lease is not this holder's

local holder = redis.call('GET', KEYS[1])
if holder ~= ARGV[1] and (holder or ARGV[2] ~= 'take') then return 0 end

if ARGV[4] == '1' then redis.set_repl(redis.REPL_NONE) end
if ARGV[2] == 'release' then
  redis.call('DEL', KEYS[1])
else
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
end
return 1

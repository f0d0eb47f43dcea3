-- Creates the store's format record, unless there is one.
--
-- KEYS[1]  the format hash
-- ARGV     the fields and values to create it with
-- returns  its fields and values

if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], unpack(ARGV))
end
return redis.call('HGETALL', KEYS[1])

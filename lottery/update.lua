-- Sets fields of a lottery's head if one field is still as the caller read it.
--
-- KEYS[1]    the head
-- ARGV[1]    the seed hash, which tells this lottery from a later one of the same name
-- ARGV[2..3] a field and the value it must have
-- ARGV[4..]  fields and values to set
-- returns    1 if they were set, else 0

local head = redis.call('HMGET', KEYS[1], 'seed_hash', ARGV[2])
if head[1] ~= ARGV[1] or head[2] ~= ARGV[3] then return 0 end
redis.call('HSET', KEYS[1], unpack(ARGV, 4))
redis.call('HINCRBY', KEYS[1], 'revision', 1)
return 1

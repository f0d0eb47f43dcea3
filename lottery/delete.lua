-- Deletes a lottery that has not changed since the caller read it.
--
-- KEYS       the head, then every other key
-- ARGV[1..2] the seed hash and the revision
-- returns    1 if it was deleted, else 0

local head = redis.call('HMGET', KEYS[1], 'seed_hash', 'revision')
if head[1] ~= ARGV[1] or head[2] ~= ARGV[2] then return 0 end
redis.call('UNLINK', unpack(KEYS))
return 1

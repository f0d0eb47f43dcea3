-- Takes a tag out of one partition's catalog, unless someone there still holds it.
--
-- KEYS[1]  the catalog
-- KEYS[2]  the tag's users
-- ARGV[1]  the tag
-- returns  1 if the tag is gone, 0 if it has holders

if redis.call('SCARD', KEYS[2]) > 0 then return 0 end
redis.call('ZREM', KEYS[1], ARGV[1])
return 1

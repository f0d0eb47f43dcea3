-- Confirms that an address is still listed under a user, and can remove it.
--
-- KEYS[1]    the addresses
-- ARGV[1..2] the address and the user
-- ARGV[3]    1 to remove it
-- returns    1 if it was listed under that user, else 0

if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
if ARGV[3] == '1' then redis.call('HDEL', KEYS[1], ARGV[1]) end
return 1

-- The plain recipe's tag write.
--
-- KEYS[1]    the user's tags
-- KEYS[2..]  each tag's users
-- ARGV[1]    the user
-- ARGV[2..]  the tags
-- returns    how many tags were new

for i = 2, #KEYS do redis.call('SADD', KEYS[i], ARGV[1]) end
return redis.call('SADD', KEYS[1], unpack(ARGV, 2))

-- Takes a subject off its roster, unless it has gained an edge meanwhile.
--
-- KEYS[1]    the roster
-- KEYS[2..]  the subject's set in each relation
-- ARGV[1]    the subject
-- returns    1 if the subject is gone, 0 if it still has edges

if redis.call('EXISTS', unpack(KEYS, 2)) > 0 then return 0 end
redis.call('SREM', KEYS[1], ARGV[1])
return 1

-- Records a forfeit, if no other has come first, and pops a voucher code for the replacement.
--
-- KEYS       the head, the forfeits, the given codes and, if the prize has codes, the unused ones
-- ARGV[1..2] the commitment and the public value
-- ARGV[3]    the forfeit's number
-- ARGV[4..5] the forfeit, and "slot entry user" of the replacement
-- returns    1 if it was recorded, else 0

local head = redis.call('HMGET', KEYS[1], 'commitment', 'randomness', 'forfeits')
if head[1] ~= ARGV[1] or head[2] ~= ARGV[2] or tonumber(head[3] or '0') + 1 ~= tonumber(ARGV[3]) then return 0 end

local code = KEYS[4] and redis.call('SPOP', KEYS[4])
if code then redis.call('HSET', KEYS[3], ARGV[5], code) end
redis.call('HSET', KEYS[2], ARGV[3], ARGV[4])
redis.call('HSET', KEYS[1], 'forfeits', ARGV[3])
redis.call('HINCRBY', KEYS[1], 'revision', 1)
return 1

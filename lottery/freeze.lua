-- Stores pages of a closing lottery's entry list. Whoever computes them gets the same pages.
--
-- KEYS       the head, the frozen list
-- ARGV[1..2] the seed hash and the closing time
-- ARGV[3..]  page numbers and pages
-- returns    1, or 0 if the lottery is no longer closing

local head = redis.call('HMGET', KEYS[1], 'seed_hash', 'closed_at', 'phase')
if head[1] ~= ARGV[1] or head[2] ~= ARGV[2] or head[3] ~= 'closing' then return 0 end
redis.call('HSET', KEYS[2], unpack(ARGV, 3))
redis.call('HINCRBY', KEYS[1], 'revision', 1)
return 1

-- Takes a user out of an open lottery.
--
-- KEYS      the head, the entrants, the tickets
-- ARGV      the time in milliseconds, the user
-- returns   1, or 0 if the lottery is not open

local head = redis.call('HMGET', KEYS[1], 'phase', 'closes_at')
if head[1] ~= 'open' then return 0 end
local closes = tonumber(head[2])
if closes > 0 and closes <= tonumber(ARGV[1]) then return 0 end

redis.call('SREM', KEYS[2], ARGV[2])
redis.call('HDEL', KEYS[3], ARGV[2])
return 1

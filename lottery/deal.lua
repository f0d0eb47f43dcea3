-- Stores the first winners of some slots of one prize, and pops a voucher code for each.
-- Whoever computes them gets the same winners, and a slot is dealt only once.
--
-- KEYS       the head, the slots, the given codes and, if the prize has codes, the unused ones
-- ARGV[1..2] the commitment and the public value
-- ARGV[3..]  slots and "entry user"
-- returns    1, or 0 if the first draw is not under way

local head = redis.call('HMGET', KEYS[1], 'commitment', 'randomness', 'phase')
if head[1] ~= ARGV[1] or head[2] ~= ARGV[2] or head[3] ~= 'dealing' then return 0 end

if KEYS[4] then
  for i = 3, #ARGV, 2 do
    if redis.call('HEXISTS', KEYS[2], ARGV[i]) == 0 then
      local code = redis.call('SPOP', KEYS[4])
      if code then redis.call('HSET', KEYS[3], ARGV[i] .. ' ' .. ARGV[i + 1], code) end
    end
  end
end
redis.call('HSET', KEYS[2], unpack(ARGV, 3))
redis.call('HINCRBY', KEYS[1], 'revision', 1)
return 1

-- Reveals the next slots of some prizes, once for each idempotency key.
--
-- KEYS       the head, the draws
-- ARGV[1..2] the commitment and the public value
-- ARGV[3..4] the idempotency key, and a word that stands for the request
-- ARGV[5]    the most slots to reveal
-- ARGV[6..]  for each prize to draw from, in order, its number and how many of its slots have a winner
-- returns    the request's word, then "prize from to" for each run of slots, with spaces between;
--            or '' if the lottery is not drawn

local head = redis.call('HMGET', KEYS[1], 'commitment', 'randomness', 'phase')
if head[1] ~= ARGV[1] or head[2] ~= ARGV[2] or head[3] ~= 'drawn' then return '' end
local earlier = redis.call('HGET', KEYS[2], ARGV[3])
if earlier then return earlier end

local words = {ARGV[4]}
local wanted = tonumber(ARGV[5])
for i = 6, #ARGV, 2 do
  if wanted == 0 then break end
  local field = 'drawn:' .. ARGV[i]
  local from = tonumber(redis.call('HGET', KEYS[1], field) or '0')
  local to = math.min(from + wanted, tonumber(ARGV[i + 1]))
  if to > from then
    redis.call('HSET', KEYS[1], field, string.format('%d', to))
    words[#words + 1] = string.format('%s %d %d', ARGV[i], from, to)
    wanted = wanted - (to - from)
  end
end
if #words == 1 then return ARGV[4] end

local draw = table.concat(words, ' ')
redis.call('HSET', KEYS[2], ARGV[3], draw)
redis.call('HINCRBY', KEYS[1], 'revision', 1)
return draw

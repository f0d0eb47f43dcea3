-- Enters users in an open lottery.
--
-- KEYS      the head, the entrants, the tickets
-- ARGV[1]   the seed hash
-- ARGV[2]   the time, in milliseconds
-- ARGV[3]   1 if the users' earlier tickets are to be replaced
-- ARGV[4]   n; then n users; then a user and tickets for each who has more than one
-- returns   how many were new, or -1 if the lottery is not open

local head = redis.call('HMGET', KEYS[1], 'seed_hash', 'phase', 'closes_at')
if head[1] ~= ARGV[1] or head[2] ~= 'open' then return -1 end
local closes = tonumber(head[3])
if closes > 0 and closes <= tonumber(ARGV[2]) then return -1 end

local function send(command, key, from, to)
  local changed = 0
  for i = from, to, 2000 do
    changed = changed + redis.call(command, key, unpack(ARGV, i, math.min(i + 1999, to)))
  end
  return changed
end

local last = 4 + tonumber(ARGV[4])
local added = send('SADD', KEYS[2], 5, last)
if ARGV[3] == '1' and redis.call('EXISTS', KEYS[3]) == 1 then send('HDEL', KEYS[3], 5, last) end
send('HSET', KEYS[3], last + 1, #ARGV)
return added

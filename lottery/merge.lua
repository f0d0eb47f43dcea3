-- Follows the merging of one user into another. In an open lottery the entry moves, and of two
-- entries the larger stays. A closed one keeps its list and notes whose entry it now is.
--
-- KEYS      the head, the entrants, the tickets, the merged users
-- ARGV      the time in milliseconds, the user who goes, the user who stays
-- returns   0

local from, into = ARGV[2], ARGV[3]
local head = redis.call('HMGET', KEYS[1], 'phase', 'closes_at')
if not head[1] then return 0 end
local closes = tonumber(head[2])
local entered = redis.call('SISMEMBER', KEYS[2], from) == 1

if head[1] == 'open' and (closes == 0 or closes > tonumber(ARGV[1])) then
  if not entered then return 0 end
  local tickets = redis.call('HMGET', KEYS[3], from, into)
  if tonumber(tickets[1] or '1') > tonumber(tickets[2] or '1') then
    redis.call('HSET', KEYS[3], into, tickets[1])
  end
  redis.call('HDEL', KEYS[3], from)
  redis.call('SREM', KEYS[2], from)
  redis.call('SADD', KEYS[2], into)
  return 0
end

local lists = redis.call('HMGET', KEYS[4], from, into)
local moved = (lists[1] or '') .. (entered and from .. '\n' or '')
if moved ~= '' then
  redis.call('HSET', KEYS[4], into, (lists[2] or '') .. moved)
  redis.call('HDEL', KEYS[4], from)
  redis.call('HINCRBY', KEYS[1], 'revision', 1)
end
return 0

-- Follows the merging of users. In an open lottery an entry moves, and of two entries the larger
-- stays. A closed one keeps its list, and notes whose entry it now is.
--
-- KEYS       the head, the entrants, the tickets, the merged users
-- ARGV[1]    the time, in milliseconds
-- ARGV[2..]  pairs of a user who goes and a user who stays
-- returns    0

local function move(from, into)
  if redis.call('SREM', KEYS[2], from) == 0 then return end
  redis.call('SADD', KEYS[2], into)
  local tickets = redis.call('HMGET', KEYS[3], from, into)
  if tonumber(tickets[1] or '1') > tonumber(tickets[2] or '1') then
    redis.call('HSET', KEYS[3], into, tickets[1])
  end
  redis.call('HDEL', KEYS[3], from)
end

local function note(from, into)
  local lists = redis.call('HMGET', KEYS[4], from, into)
  local moved = lists[1] or ''
  if redis.call('SISMEMBER', KEYS[2], from) == 1 then moved = moved .. from .. '\n' end
  if moved == '' then return end
  redis.call('HSET', KEYS[4], into, (lists[2] or '') .. moved)
  redis.call('HDEL', KEYS[4], from)
end

local head = redis.call('HMGET', KEYS[1], 'phase', 'closes_at')
if not head[1] then return 0 end
local closes = tonumber(head[2])
local open = head[1] == 'open' and (closes == 0 or closes > tonumber(ARGV[1]))
local follow = open and move or note
for i = 2, #ARGV, 2 do follow(ARGV[i], ARGV[i + 1]) end
if not open then redis.call('HINCRBY', KEYS[1], 'revision', 1) end
return 0

-- Creates a lottery or changes the terms of an open one, and swaps in its voucher codes.
--
-- KEYS       the head; the new voucher sets; the voucher sets they replace
-- ARGV[1..2] the seed hash and the revision that the caller read (0 to create)
-- ARGV[3]    the time, in milliseconds
-- ARGV[4]    a random word, by which a repeat of this call knows that it has run
-- ARGV[5]    n; then the size that each of the n new sets must have; then the head's fields and values
-- returns    1, or 0 when nothing was written and the caller should read again

local head = redis.call('HMGET', KEYS[1], 'seed_hash', 'revision', 'closes_at', 'defined')
if head[4] == ARGV[4] then return 1 end
if (head[2] or '0') ~= ARGV[2] then return 0 end
if head[1] then
  local closes = tonumber(head[3])
  if head[1] ~= ARGV[1] or (closes > 0 and closes <= tonumber(ARGV[3])) then return 0 end
end
local sets = tonumber(ARGV[5])
for i = 1, sets do
  if redis.call('SCARD', KEYS[1 + i]) ~= tonumber(ARGV[5 + i]) then return 0 end
end

for i = 2, #KEYS do
  redis.call(i <= 1 + sets and 'PERSIST' or 'UNLINK', KEYS[i])
end
redis.call('HSET', KEYS[1], 'defined', ARGV[4], unpack(ARGV, 6 + sets))
redis.call('HINCRBY', KEYS[1], 'revision', 1)
return 1

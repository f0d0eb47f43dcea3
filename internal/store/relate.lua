-- Changes both directions of a relation, for any number of one partition's subjects.
--
-- KEYS       five sections in a row: guard sets, sets to remove from, sets to add to, catalogs, and
--            standings, each followed by the reverse set of every target in its arguments
-- ARGV[1..5] the number of keys in each section
-- ARGV[6..]  for each key in turn, a count and then that many arguments (few enough to unpack)
-- returns    {counts, {}} with the members changed for each key past the guards; or, when a guard
--            set holds one of its members, {{}, {key, member, ...}} and nothing is written

local call, keys, argv = redis.call, KEYS, ARGV
local guards = tonumber(argv[1])
local at = 6

local barred = {}
for k = 1, guards do
  local last = at + tonumber(argv[at])
  local held = call('SMISMEMBER', keys[k], unpack(argv, at + 1, last))
  for i = 1, #held do
    if held[i] == 1 then
      barred[#barred + 1] = keys[k]
      barred[#barred + 1] = argv[at + i]
    end
  end
  at = last + 1
end
if #barred > 0 then return {{}, barred} end

local counts = {}
local done = guards
for section, command in ipairs({'SREM', 'SADD', 'ZADD'}) do
  local through = done + tonumber(argv[section + 1])
  for k = done + 1, through do
    local last = at + tonumber(argv[at])
    counts[#counts + 1] = call(command, keys[k], unpack(argv, at + 1, last))
    at = last + 1
  end
  done = through
end

while done < #keys do
  local standings, targets = done + 1, tonumber(argv[at])
  local scored = {}
  for i = 1, targets do
    local size = call('SCARD', keys[standings + i])
    if size == 0 then
      call('ZREM', keys[standings], argv[at + i])
    else
      scored[#scored + 1] = -size
      scored[#scored + 1] = argv[at + i]
    end
  end
  if #scored > 0 then call('ZADD', keys[standings], unpack(scored)) end
  done = standings + targets
  at = at + 2 * targets + 1
end
return {counts, barred}

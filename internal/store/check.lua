-- Looks at one edge in a single step, so that a write in progress is not taken for damage.
-- A repair completes the edge, unless all that is left is a stranger in the reverse set.
--
-- KEYS[1]  the subject's set     KEYS[2]  the target's set
-- KEYS[3]  the roster            KEYS[4]  the catalog, if the relation has one
-- ARGV[1]  the subject           ARGV[2]  the target
-- ARGV[3]  '1' to repair
-- returns  what is wrong, or '' if nothing is

local subject, target = ARGV[1], ARGV[2]
local forward = redis.call('SISMEMBER', KEYS[1], target) == 1
local reverse = redis.call('SISMEMBER', KEYS[2], subject) == 1
local listed = redis.call('SISMEMBER', KEYS[3], subject) == 1

local problem
if not forward and not reverse then
  return ''
elseif not forward then
  problem = 'missing from ' .. KEYS[1]
elseif not reverse then
  problem = 'missing from ' .. KEYS[2]
elseif not listed then
  problem = 'missing from ' .. KEYS[3]
elseif KEYS[4] and not redis.call('ZSCORE', KEYS[4], target) then
  problem = 'missing from ' .. KEYS[4]
else
  return ''
end

if ARGV[3] ~= '1' then return problem end
if forward or listed then
  redis.call('SADD', KEYS[1], target)
  redis.call('SADD', KEYS[2], subject)
  redis.call('SADD', KEYS[3], subject)
  if KEYS[4] then redis.call('ZADD', KEYS[4], 0, target) end
else
  redis.call('SREM', KEYS[2], subject)
end
return problem

-- Edits the saved definitions, unless someone else has since they were read.
--
-- KEYS[1]    the hash of definitions
-- ARGV[1]    the version that was read
-- ARGV[2]    the new version
-- ARGV[3..]  field, value, field, value...; an empty value deletes
-- returns    1 if the edit is in, 0 if the version is another

local version = redis.call('HGET', KEYS[1], 'version') or ''
if version == ARGV[2] then return 1 end
if version ~= ARGV[1] then return 0 end

redis.call('HSET', KEYS[1], 'version', ARGV[2])
for i = 3, #ARGV, 2 do
  if ARGV[i + 1] == '' then
    redis.call('HDEL', KEYS[1], ARGV[i])
  else
    redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1])
  end
end
return 1

-- Reads the store's format record, creating it if asked.
--
-- KEYS[1]  the format hash
-- ARGV[1]  the version to create
-- ARGV[2]  the number of partitions to create, or 0 to create nothing
-- returns  {version, partitions}, or {} when there is no store

if redis.call('EXISTS', KEYS[1]) == 0 then
  if ARGV[2] == '0' then return {} end
  redis.call('HSET', KEYS[1], 'version', ARGV[1], 'partitions', ARGV[2])
end
return {redis.call('HGET', KEYS[1], 'version') or '', redis.call('HGET', KEYS[1], 'partitions') or ''}

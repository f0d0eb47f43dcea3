-- The plain recipe's count of (KEYS[1] OR KEYS[2]) AND KEYS[3] AND KEYS[4] AND NOT KEYS[5], written as
-- well as it can be: the scratch set KEYS[6] is not logged, and the last steps store nothing.

redis.set_repl(redis.REPL_NONE)
redis.call('SUNIONSTORE', KEYS[6], KEYS[1], KEYS[2])
local count = redis.call('SINTERCARD', 3, KEYS[6], KEYS[3], KEYS[4])
  - redis.call('SINTERCARD', 4, KEYS[6], KEYS[3], KEYS[4], KEYS[5])
redis.call('UNLINK', KEYS[6])
return count

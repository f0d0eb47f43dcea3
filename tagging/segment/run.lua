-- Runs a query's program in one partition, or on one slice of its users.
--
-- KEYS[1]     the catalog of tags
-- KEYS[2..n]  scratch sets, of which the first three are this script's own
-- KEYS[n+1..] the sets that the program reads; last, to keep or add, the set to fill
-- ARGV[1..2]  'count', 0; 'draw' and how many members; or 'keep' or 'add' and a life in ms (0 for good)
-- ARGV[3]     n
-- ARGV[4]     the time limit in microseconds; 0 for none
-- ARGV[5..]   three counts, each with that many items: tags to look up; pairs of a set and the least it
--             must hold; users to put in KEYS[4]. Then the steps. A set is its index in KEYS, a list is
--             a count and that many sets, and a step is: the set to fill (0 for a result), the votes it
--             needs (0 unless it is a tally), the number of groups, a list for each, and a list to leave out.
-- returns     {sizes of the results, tags not in the catalog (counted from 0), members drawn};
--             {'expired'} if a set holds too little; {'slow'} if the time ran out

local call, keys, argv, tonumber, unpack = redis.call, KEYS, ARGV, tonumber, unpack
local mode, amount, lastScratch, limit = argv[1], argv[2], tonumber(argv[3]), tonumber(argv[4])
local work, spare, slice = keys[2], keys[3], keys[4]
local chunk = 1000 -- few enough to unpack
local at, stored, late, deadline = 4, false, false, nil

local function number()
  at = at + 1
  return tonumber(argv[at])
end

local function list()
  local sets, start = {}, at + 1
  at = start + tonumber(argv[start])
  for i = 1, at - start do sets[i] = keys[tonumber(argv[start + i])] end
  return sets
end

local function watchClock()
  local time = call('TIME')
  local now = tonumber(time[1]) * 1000000 + tonumber(time[2])
  deadline = deadline or now + limit
  if now > deadline then
    late = true
    error('out of time')
  end
end

local function store(command, into, ...)
  if limit > 0 then watchClock() end
  stored = true
  return call(command, into, ...)
end

local function common(sets)
  if #sets == 1 then return call('SCARD', sets[1]) end
  if limit > 0 then watchClock() end
  return call('SINTERCARD', #sets, unpack(sets))
end

local function addAll(set, members, first, last)
  stored = true
  for i = first, last, chunk do call('SADD', set, unpack(members, i, math.min(i + chunk - 1, last))) end
end

-- Stores those who are in at least votes more of the sets ayes than of the sets noes.
local function tally(into, votes, ayes, noes)
  local args, count = {}, #ayes + #noes
  for i = 1, count do args[i] = ayes[i] or noes[i - #ayes] end
  args[count + 1] = 'WEIGHTS'
  for i = 1, count do args[count + 1 + i] = ayes[i] and '1' or '-1' end
  store('ZUNIONSTORE', spare, count, unpack(args))
  local members = call('ZRANGEBYSCORE', spare, votes, '+inf')
  call('UNLINK', spare, into)
  addAll(into, members, 1, #members)
  return #members
end

-- Returns one set that holds the intersection of sets, and its size.
local function collapse(sets)
  if #sets == 1 then return sets[1], call('SCARD', sets[1]) end
  return work, store('SINTERSTORE', work, unpack(sets))
end

local function smaller(a, b) return a.size < b.size end

-- Returns sets whose intersection is that of the given sets and unions. It starts from the smallest,
-- and never builds a union much larger than what is left to match against it.
local function narrow(sets, unions)
  if #sets + #unions > 1 then
    for _, union in ipairs(unions) do
      local size = 0
      for i = 1, #union do size = size + call('SCARD', union[i]) end
      union.size = size
    end
    table.sort(unions, smaller)
  end
  for _, union in ipairs(unions) do
    if #sets == 0 then
      store('SUNIONSTORE', work, unpack(union))
      sets = {work}
    else
      local left, size = collapse(sets)
      if 2 * size < union.size then
        store('SDIFFSTORE', spare, left, unpack(union))
        store('SDIFFSTORE', work, left, spare)
        sets = {work}
      else
        store('SUNIONSTORE', spare, unpack(union))
        sets = {left, spare}
      end
    end
  end
  return sets
end

-- Runs the next step and returns its size. With no set to fill it stores as little as it can.
local function step(into)
  local votes, sets, unions = number(), {}, {}
  for _ = 1, number() do
    local group = list()
    if votes > 0 then return tally(into, votes, group, list()) end
    if #group == 1 then sets[#sets + 1] = group[1] else unions[#unions + 1] = group end
  end
  local without = list()

  if #sets + #unions == 0 then
    if into then call('UNLINK', into) end
    return 0
  end
  if #sets == 0 and #unions == 1 and #without == 0 then
    local union = unions[1]
    if into or #union > 2 then return store('SUNIONSTORE', into or work, unpack(union)) end
    return call('SCARD', union[1]) + call('SCARD', union[2]) - common(union)
  end
  if #unions > 0 then sets = narrow(sets, unions) end
  if #without == 0 then
    if into then return store('SINTERSTORE', into, unpack(sets)) end
    return common(sets)
  end
  if #without == 1 and not into then
    local size = common(sets)
    sets[#sets + 1] = without[1]
    return size - common(sets)
  end
  local left = collapse(sets)
  return store('SDIFFSTORE', into or work, left, unpack(without))
end

local unknown, sizes, drawn = {}, {}, {}
for i = 1, number() do
  at = at + 1
  if not call('ZSCORE', keys[1], argv[at]) then unknown[#unknown + 1] = i - 1 end
end
for _ = 1, number() do
  local set = keys[number()]
  if call('SCARD', set) < number() then return {'expired'} end
end

local function run()
  local users = number()
  if users > 0 then addAll(slice, argv, at + 1, at + users) end
  at = at + users

  local kept, result = keys[#keys], nil
  if mode == 'keep' then result = kept elseif mode ~= 'count' then result = work end
  while at < #argv do
    local into = keys[number()]
    local size = step(into or result)
    if not into then sizes[#sizes + 1] = size end
  end
  if not result then return end
  if sizes[1] == 0 then
    call('UNLINK', result) -- miniredis would keep it, empty
  elseif mode == 'draw' then
    drawn = call('SRANDMEMBER', result, amount)
  else
    if mode == 'add' then call('SUNIONSTORE', kept, kept, result) end
    if amount ~= '0' then call('PEXPIRE', kept, amount) end
  end
end

-- Redis replicates a *STORE as the command, so a set that is kept needs its scratch replicated too.
if mode == 'count' or mode == 'draw' then redis.set_repl(redis.REPL_NONE) end
local ok, failure = pcall(run)
if stored then
  for first = 2, lastScratch, chunk do call('UNLINK', unpack(keys, first, math.min(first + chunk - 1, lastScratch))) end
end
if ok then return {sizes, unknown, drawn} end
if late then return {'slow'} end
if type(failure) == 'table' then return failure end
return redis.error_reply(failure)

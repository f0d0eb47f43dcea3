-- Runs a query's program in one partition.
--
-- KEYS[1]     the catalog of tags
-- KEYS[2..n]  scratch sets, of which the first two are this script's own
-- KEYS[n+1..] the sets that the program reads; last, in 'keep' mode, the set to fill
-- ARGV[1..2]  'count', 0; or 'draw' and how many members; or 'keep' and a life in ms (0 for good)
-- ARGV[3]     n
-- ARGV[4..]   a count and that many tags to look up; a count and that many pairs of a set and the least
--             it must hold; then the steps. A set is its index in KEYS, a list is a count and that many
--             sets, and a step is: the set to fill (0 for a result), the number of groups, a list for
--             each group, and a list of sets to leave out.
-- returns     {sizes of the results, tags not in the catalog (counted from 0), members drawn};
--             or {} if a set holds too little, which means that it expired

local call, keys, argv, tonumber, unpack = redis.call, KEYS, ARGV, tonumber, unpack
local mode, amount, lastScratch = argv[1], argv[2], tonumber(argv[3])
local work, spare = keys[2], keys[3]
local at, stored = 3, false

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

local function store(command, into, ...)
  stored = true
  return call(command, into, ...)
end

local function common(sets)
  if #sets == 1 then return call('SCARD', sets[1]) end
  return call('SINTERCARD', #sets, unpack(sets))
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
  local sets, unions = {}, {}
  for _ = 1, number() do
    local group = list()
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
  if call('SCARD', set) < number() then return {} end
end

local function run()
  local result = nil
  if mode == 'keep' then result = keys[#keys] elseif mode == 'draw' then result = work end
  while at < #argv do
    local into = keys[number()]
    local size = step(into or result)
    if not into then sizes[#sizes + 1] = size end
  end
  if result and sizes[1] == 0 then
    call('UNLINK', result) -- miniredis would keep it, empty
  elseif mode == 'draw' then
    drawn = call('SRANDMEMBER', result, amount)
  elseif mode == 'keep' and amount ~= '0' then
    call('PEXPIRE', result, amount)
  end
end

-- Redis replicates a *STORE as the command, so a set that is kept needs its scratch replicated too.
if mode ~= 'keep' then redis.set_repl(redis.REPL_NONE) end
local ok, failure = pcall(run)
if stored then
  for first = 2, lastScratch, 1000 do call('UNLINK', unpack(keys, first, math.min(first + 999, lastScratch))) end
end
if ok then return {sizes, unknown, drawn} end
if type(failure) == 'table' then return failure end
return redis.error_reply(failure)

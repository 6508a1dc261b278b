-- Applies a batch of writes in order, each wholly or not at all.
--
-- KEYS: see keys.all.
-- ARGV: format, upkeep (1 or 0), how many receipts make a generation, how many microseconds do,
--       the count of ids, the ids, the count of item keys, the item keys, and then for each write:
--         the number of its id (0 for none), its counts of conditions, puts and appends,
--         each condition: the number of the item key, version
--         each put:       the number of the item key, delete (1 or 0), value, indexes, due, expires
--         each append:    the number of the stream in KEYS, stamp (0 for the next), data
-- Returns the time, and for each write 0 (conflict), its outcome as a number (applied) or as text (repeated).
local meta, receipts, oldReceipts, versions, items, listings, due, expires = unpack(KEYS, 1, 8)
local call, tonumber, format = redis.call, tonumber, string.format

local state = call('HMGET', meta, 'format', 'stamp', 'generation')
if state[1] and tonumber(state[1]) > tonumber(ARGV[1]) then
  return redis.error_reply('FORMAT the store has format ' .. state[1] .. ', which is newer than this program: upgrade sayso')
end
local time = call('TIME')
local now = time[1] * 1000000 + time[2]
local stamp = math.max(tonumber(state[2]) or 0, now)

-- Reads many fields with few calls. The step stays within Lua's stack.
local function fetch(hash, first, count)
  if count == 0 then return {} end
  if count <= 4000 then return call('HMGET', hash, unpack(ARGV, first, first + count - 1)) end
  local values = fetch(hash, first, 4000)
  for i, value in ipairs(fetch(hash, first + 4000, count - 4000)) do values[4000 + i] = value end
  return values
end

local ids, idCount = 5, tonumber(ARGV[5])
local keys = ids + idCount + 1
local keyCount = tonumber(ARGV[keys])
local known, old = fetch(receipts, ids + 1, idCount), fetch(oldReceipts, ids + 1, idCount)
local current = fetch(versions, keys + 1, keyCount)

-- A full Redis judges a script by its first write: it refuses one that adds, and lets the rest follow one that removes.
local admitted = false
local function admit()
  if admitted then return end
  admitted = true
  call('HSET', meta, 'format', ARGV[1])
end
if ARGV[2] == '1' then call('HDEL', meta, '') end

local function schedule(set, key, at, existed)
  if at ~= '' then call('ZADD', set, at, key) elseif existed then call('ZREM', set, key) end
end

local function put(at, version)
  admit()
  local number = tonumber(ARGV[at])
  local key, before, indexes = ARGV[keys + number], current[number], ARGV[at + 3]
  if before then
    for index in string.gmatch(before, '%z(%Z+)') do call('ZREM', listings, index .. '\0' .. key) end
  end
  if ARGV[at + 1] == '1' then
    current[number] = false
    call('HDEL', versions, key)
    call('HDEL', items, key)
  else
    current[number] = version .. indexes
    call('HSET', versions, key, current[number])
    call('HSET', items, key, version .. ARGV[at + 2])
    for index in string.gmatch(indexes, '%z(%Z+)') do call('ZADD', listings, '0', index .. '\0' .. key) end
  end
  schedule(due, key, ARGV[at + 4], before)
  schedule(expires, key, ARGV[at + 5], before)
end

local function holds(first, last)
  for at = first, last, 2 do
    local have, want = current[tonumber(ARGV[at])], ARGV[at + 1]
    if have then
      if tonumber(string.sub(have, 1, 16)) ~= tonumber(want) then return false end
    elseif want ~= '0' then
      return false
    end
  end
  return true
end

local replies, fresh, tails = { now }, {}, {}
local at, argCount = keys + keyCount + 1, #ARGV
while at <= argCount do
  local id = tonumber(ARGV[at])
  local conditions = at + 4
  local puts = conditions + 2 * ARGV[at + 1]
  local appends = puts + 6 * ARGV[at + 2]
  at = appends + 3 * ARGV[at + 3]

  local reply = known[id] or old[id]
  if not reply and holds(conditions, puts - 1) then
    stamp = stamp + 1
    local text = format('%016d', stamp)
    local outcome = text
    reply = stamp
    if appends == at then reply, outcome = -stamp, '-' .. text end
    for i = puts, appends - 1, 6 do put(i, text) end
    for i = appends, at - 1, 3 do
      if ARGV[i + 1] ~= '0' then
        text = format('%016d', ARGV[i + 1])
        stamp = math.max(stamp, tonumber(text))
      elseif i > appends then
        stamp = stamp + 1
        text = format('%016d', stamp)
      end
      local stream = KEYS[tonumber(ARGV[i])]
      call('XADD', stream, text, 'd', ARGV[i + 2])
      tails[stream] = text
    end
    if id > 0 then
      known[id] = outcome
      fresh[#fresh + 1] = ARGV[ids + id]
      fresh[#fresh + 1] = outcome
    end
  end
  replies[#replies + 1] = reply or 0
end

-- Meta is written even if nothing else was, so that a WAIT after the script covers all that the script saw.
local changes = { 'HSET', meta, 'stamp', format('%016d', stamp) }
local function change(field, value)
  changes[#changes + 1] = field
  changes[#changes + 1] = value
end
for stream, tail in pairs(tails) do change('tail ' .. stream, tail) end
if not state[1] then change('format', ARGV[1]) end
if #fresh > 0 then
  call('HSET', receipts, unpack(fresh))
  if now - (tonumber(state[3]) or 0) > tonumber(ARGV[4]) or call('HLEN', receipts) >= tonumber(ARGV[3]) then
    call('UNLINK', oldReceipts)
    call('RENAME', receipts, oldReceipts)
    change('generation', format('%016d', now))
  end
end
call(unpack(changes))
return replies

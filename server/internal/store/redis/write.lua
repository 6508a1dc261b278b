-- Applies a batch of writes in order, each wholly or not at all.
--
-- KEYS: see keys.all.
-- ARGV: the plan, and then texts: the ids, the item keys, and the others.
-- The plan is one JSON array of numbers, which costs less than an argument for each. It names a text by its place
-- among those of its kind, from 1. It holds:
--   format, upkeep (1 or 0), how many receipts make a generation, how many microseconds do, the count of ids,
--   the count of item keys, and then for each write:
--     its id (0 for none), its counts of conditions, puts and appends,
--     each condition: item key, version
--     each put:       item key, value (0 to delete; the next three texts are its indexes, due time and expiry)
--     each append:    the place of the stream in KEYS, stamp (0 for the next), data
-- Returns the time, and for each write 0 (conflict), its outcome as a number (applied) or as text (repeated).
local meta, receipts, oldReceipts, versions, items, listings, due, expires = unpack(KEYS, 1, 8)
local call, tonumber, format = redis.call, tonumber, string.format
local plan = cjson.decode(ARGV[1])

local state = call('HMGET', meta, 'format', 'stamp', 'generation')
if state[1] and tonumber(state[1]) > plan[1] then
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

local idCount, keyCount = plan[5], plan[6]
local ids, keys, texts = 1, 1 + idCount, 1 + idCount + keyCount
local known, old = fetch(receipts, ids + 1, idCount), fetch(oldReceipts, ids + 1, idCount)
local current = fetch(versions, keys + 1, keyCount)

-- A full Redis judges a script by its first write: it refuses one that adds, and lets the rest follow one that removes.
local admitted = false
local function admit()
  if admitted then return end
  admitted = true
  call('HSET', meta, 'format', plan[1])
end
if plan[2] == 1 then call('HDEL', meta, '') end

local function schedule(set, key, at, existed)
  if at ~= '' then call('ZADD', set, at, key) elseif existed then call('ZREM', set, key) end
end

local function put(at, version)
  admit()
  local number = plan[at]
  local key, before = ARGV[keys + number], current[number]
  local value, indexes, dueAt, expiresAt = false, '', '', ''
  if plan[at + 1] > 0 then value, indexes, dueAt, expiresAt = unpack(ARGV, texts + plan[at + 1], texts + plan[at + 1] + 3) end
  if before then
    for index in string.gmatch(before, '%z(%Z+)') do call('ZREM', listings, index .. '\0' .. key) end
  end
  if not value then
    current[number] = false
    call('HDEL', versions, key)
    call('HDEL', items, key)
  else
    current[number] = version .. indexes
    call('HSET', versions, key, current[number])
    call('HSET', items, key, version .. value)
    for index in string.gmatch(indexes, '%z(%Z+)') do call('ZADD', listings, '0', index .. '\0' .. key) end
  end
  schedule(due, key, dueAt, before)
  schedule(expires, key, expiresAt, before)
end

local function holds(first, last)
  for at = first, last, 2 do
    local have = current[plan[at]]
    if (have and tonumber(string.sub(have, 1, 16)) or 0) ~= plan[at + 1] then return false end
  end
  return true
end

local replies, fresh, tails = { now }, {}, {}
local at, last = 7, #plan
while at <= last do
  local id = plan[at]
  local conditions = at + 4
  local puts = conditions + 2 * plan[at + 1]
  local appends = puts + 2 * plan[at + 2]
  at = appends + 3 * plan[at + 3]

  local reply = known[id] or old[id]
  if not reply and holds(conditions, puts - 1) then
    stamp = stamp + 1
    local text = format('%016d', stamp)
    local outcome = text
    reply = stamp
    if appends == at then reply, outcome = -stamp, '-' .. text end
    for i = puts, appends - 1, 2 do put(i, text) end
    for i = appends, at - 1, 3 do
      if plan[i + 1] > 0 then
        text = format('%016d', plan[i + 1])
        stamp = math.max(stamp, plan[i + 1])
      elseif i > appends then
        stamp = stamp + 1
        text = format('%016d', stamp)
      end
      local stream = KEYS[plan[i]]
      call('XADD', stream, text, 'd', ARGV[texts + plan[i + 2]])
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
if not state[1] then change('format', plan[1]) end
if #fresh > 0 then
  call('HSET', receipts, unpack(fresh))
  if now - (tonumber(state[3]) or 0) > plan[4] or call('HLEN', receipts) >= plan[3] then
    call('UNLINK', oldReceipts)
    call('RENAME', receipts, oldReceipts)
    change('generation', format('%016d', now))
  end
end
call(unpack(changes))
return replies

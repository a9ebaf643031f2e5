-- Every write to Redis is one of the operations below, so each is atomic and
-- checks the format first. The client repeats a command whose reply it lost,
-- so each is also harmless when it runs twice.
--
-- ARGV: the format version, the operation, then the operation's arguments.
-- KEYS: every key that the operation may touch, because some servers refuse any other.
local format, operation = tonumber(ARGV[1]), ARGV[2]
local formatKey, clock, wakeups, leases, names, catalogue, changes = unpack(KEYS, 1, 7)
-- An operation on a run has that run's keys next.
local state, inbox, events, facts, runNames = unpack(KEYS, 8, 12)
-- An operation on the shared cache has its one key next, and then the key of its reply.
local item, reply = KEYS[8], KEYS[9]

local call = redis.call
local group = 'workers'

local time = call('TIME')
local now = time[1] * 1000000 + time[2] -- microseconds, which a double holds exactly

local function digits(n) return string.format('%.0f', n) end
local function refuse(why) return redis.error_reply('DOSSIER ' .. why) end

-- A full Redis refuses a script's first write if that may need memory, and none of its later writes.
-- allowWhenFull is a first write that changes nothing. Operations that keep leases going, or lead
-- to deleting a run, begin with it. Those that bring new data do not, and so are refused whole.
local function allowWhenFull() call('ZREM', leases, '') end

-- nextNumber returns a number above all earlier ones. It follows the clock, so a
-- server that has lost its latest writes still does not hand one out again.
local function nextNumber()
  local n = digits(math.max(now, (call('GET', clock) or 0) + 1))
  call('SET', clock, n)
  return n
end

-- A queued run has one entry in the stream for as long as Next may take it.
local function wake(run)
  local queued, wakeup = unpack(call('HMGET', state, 'queued', 'wakeup'))
  if queued ~= '1' or (wakeup and call('XRANGE', wakeups, wakeup, wakeup)[1]) then return end
  call('HSET', state, 'wakeup', call('XADD', wakeups, '*', 'run', run))
end

local function removeWakeup(wakeup)
  call('XACK', wakeups, group, wakeup)
  call('XDEL', wakeups, wakeup)
end

local function cancelWakeup()
  local wakeup = call('HGET', state, 'wakeup')
  if not wakeup then return end
  removeWakeup(wakeup)
  call('HDEL', state, 'wakeup')
end

local function extend(run, ttl)
  allowWhenFull()
  call('HSET', state, 'expires', digits(now + ttl))
  call('ZADD', leases, digits(now + ttl), run)
  cancelWakeup()
end

-- acquire remembers the request, so that its repeat gets the same lease.
local function acquire(run, request, ttl)
  extend(run, ttl)
  local fence = nextNumber()
  call('HSET', state, 'fence', fence, 'request', request)
  return fence
end

local function deliver(run, id, event)
  if call('SADD', events, id) == 0 then return end
  call('RPUSH', inbox, event)
  if call('HEXISTS', state, 'fence') == 0 then wake(run) end -- else Release does
end

-- removeEntry leaves the run among the changes, where it marks a deletion.
local function removeEntry(run)
  if call('HDEL', catalogue, run) == 1 then call('ZADD', changes, nextNumber(), run) end
end

-- isLost tells a run that the server has forgotten from one that exists or was deleted.
local function isLost(run)
  local deleted = call('ZSCORE', changes, run) and call('HEXISTS', catalogue, run) == 0
  return call('EXISTS', state) == 0 and not deleted
end

-- Anyone may call the operations in `open`. Those in `owned` take a run and its fence first.
local open, owned = {}, {}

-- stamp does only what every operation does first.
function open.stamp() end

function open.create(run, queued, id, event)
  if call('HSETNX', state, 'queued', queued) == 1 then deliver(run, id, event) end
end

function open.append(run, id, event)
  if call('EXISTS', state) == 0 then return refuse('not found') end
  deliver(run, id, event)
end

function open.claim(run, request, ttl)
  local queued, fence, lastRequest, expires = unpack(call('HMGET', state, 'queued', 'fence', 'request', 'expires'))
  if not queued then return refuse('not found') end
  if lastRequest == request then return fence end
  if fence and tonumber(expires) > now then return refuse('busy') end
  return acquire(run, request, ttl)
end

function open.accept(run, wakeup, request, ttl)
  local currentWakeup, fence, lastRequest = unpack(call('HMGET', state, 'wakeup', 'fence', 'request'))
  if lastRequest == request then return fence end
  if currentWakeup == wakeup then return acquire(run, request, ttl) end
  removeWakeup(wakeup)
  return refuse('busy')
end

-- decline passes a wake-up on to the next reader.
function open.decline(run, wakeup)
  if call('HGET', state, 'wakeup') ~= wakeup then return end
  cancelWakeup()
  wake(run)
end

function open.expired()
  return call('ZRANGEBYSCORE', leases, 0, digits(now), 'LIMIT', 0, 100)
end

-- expire wakes a run if its lease has still run out. Its owner keeps it until somebody accepts.
function open.expire(run)
  local expires = call('ZSCORE', leases, run)
  if not expires or tonumber(expires) > now then return end
  call('ZREM', leases, run)
  wake(run)
end

owned.renew = extend

function owned.release(run, seen)
  call('HDEL', state, 'fence', 'request', 'expires')
  call('ZREM', leases, run)
  if call('LLEN', inbox) > tonumber(seen) then wake(run) else cancelWakeup() end
end

-- put's further arguments are triples: 'set' or 'delete', a key, a value.
-- The facts are set first, since a deletion would let them into a full Redis.
function owned.put(run, entryKey)
  for i = 6, #ARGV, 3 do
    local action, fact, value = unpack(ARGV, i, i + 2)
    if action == 'set' then
      call('HSET', facts, fact, value)
      if fact == entryKey then
        call('HSET', catalogue, run, value)
        call('ZADD', changes, nextNumber(), run)
      end
    end
  end
  for i = 6, #ARGV, 3 do
    local action, fact = unpack(ARGV, i, i + 1)
    if action == 'delete' then
      call('HDEL', facts, fact)
      if fact == entryKey then removeEntry(run) end
    end
  end
end

function owned.link(run, name)
  call('HSET', names, name, run)
  call('SADD', runNames, name)
end

function owned.delete(run)
  call('ZREM', leases, run)
  cancelWakeup()
  removeEntry(run)
  for _, name in ipairs(call('SMEMBERS', runNames)) do
    if call('HGET', names, name) == run then call('HDEL', names, name) end -- else another run has taken it
  end
  call('DEL', state, inbox, events, facts, runNames)
end

local function expireAfter(key, ttl) call('PEXPIRE', key, digits(math.ceil(ttl / 1000))) end

-- count returns the total as text, since Lua would round a large number.
local function count(key, delta, ttl)
  call('INCRBY', key, delta)
  local total = call('GET', key)
  if call('PTTL', key) == -1 then expireAfter(key, ttl) end
  return total
end

-- once keeps an operation's answer for longer than the client goes on repeating the request.
local function once(answer)
  local kept = call('GET', reply)
  if kept then return kept end
  kept = answer()
  call('SET', reply, kept, 'EX', 60)
  return kept
end

function open.cache(value, ttl)
  call('SET', item, value)
  expireAfter(item, ttl)
end

function open.add(delta, ttl)
  return once(function() return count(item, delta, ttl) end)
end

-- addOnce's item is its id. Each further key is a counter, and has its delta among the further arguments.
function open.addOnce(ttl, ...)
  if count(item, 1, ttl) ~= '1' then return end
  for i, delta in ipairs({...}) do count(KEYS[8 + i], delta, ttl) end
end

-- An allowance is only the time when it will be full again.
function open.take(interval, burst)
  return once(function()
    local full = math.max(tonumber(call('GET', item) or 0), now) + interval
    local short = full - now - burst * interval
    if short > 0 then return digits(short) end
    call('SET', item, digits(full))
    expireAfter(item, full - now)
    return '0'
  end)
end

local stored = tonumber(call('GET', formatKey) or 0) or math.huge
if stored > format then return refuse('newer format') end
if stored < format then
  allowWhenFull()
  call('SET', formatKey, ARGV[1])
end

if open[operation] then return open[operation](unpack(ARGV, 3)) or 0 end
local run, fence = ARGV[3], ARGV[4]
if call('HGET', state, 'fence') ~= fence then return refuse(isLost(run) and 'run lost' or 'lease lost') end
return owned[operation](run, ARGV[5]) or 0

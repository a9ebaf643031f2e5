-- Every write to Redis is one of the operations below, so each is atomic and
-- checks the format first. The client repeats a command whose reply it lost,
-- so each is also harmless when it runs twice.
--
-- ARGV: key prefix, format version, operation, then the operation's arguments.
local prefix, format, operation = ARGV[1], tonumber(ARGV[2]), ARGV[3]
local call = redis.call
local wakeups, group, leases = prefix .. 'wakeups', 'workers', prefix .. 'leases'
local names, catalogue, changes = prefix .. 'names', prefix .. 'catalogue', prefix .. 'changes'

local time = call('TIME')
local now = time[1] * 1000000 + time[2] -- microseconds, which a double holds exactly

local function key(kind, id) return prefix .. kind .. ':' .. id end
local function digits(n) return string.format('%.0f', n) end
local function refuse(why) return redis.error_reply('DOSSIER ' .. why) end

-- tick returns a number above all earlier ones. It follows the clock, so a
-- server that has lost its latest writes still does not hand one out again.
local function tick()
  local n = digits(math.max(now, (call('GET', prefix .. 'clock') or 0) + 1))
  call('SET', prefix .. 'clock', n)
  return n
end

-- A queued run has one entry in the stream for as long as Next may take it.
local function wake(run)
  local state = call('HMGET', key('run', run), 'queued', 'wakeup')
  if state[1] ~= '1' or (state[2] and call('XRANGE', wakeups, state[2], state[2])[1]) then return end
  call('HSET', key('run', run), 'wakeup', call('XADD', wakeups, '*', 'run', run))
end

local function trim(wakeup)
  call('XACK', wakeups, group, wakeup)
  call('XDEL', wakeups, wakeup)
end

local function unwake(run)
  local wakeup = call('HGET', key('run', run), 'wakeup')
  if not wakeup then return end
  trim(wakeup)
  call('HDEL', key('run', run), 'wakeup')
end

local function extend(run, ttl)
  call('HSET', key('run', run), 'expires', digits(now + ttl))
  call('ZADD', leases, digits(now + ttl), run)
  unwake(run)
end

-- acquire remembers the request, so that its repeat gets the same lease.
local function acquire(run, request, ttl)
  local fence = tick()
  call('HSET', key('run', run), 'fence', fence, 'request', request)
  extend(run, ttl)
  return fence
end

local function deliver(run, id, event)
  if call('SADD', key('events', run), id) == 0 then return end
  call('RPUSH', key('inbox', run), event)
  if call('HEXISTS', key('run', run), 'fence') == 0 then wake(run) end -- else Release does
end

local function unlist(run)
  if call('HDEL', catalogue, run) == 1 then call('ZADD', changes, tick(), run) end
end

-- Anyone may call the operations in `open`. Those in `owned` take a run and its fence first.
local open, owned = {}, {}

function open.ping() end

function open.create(run, queued, id, event)
  if call('HSETNX', key('run', run), 'queued', queued) == 1 then deliver(run, id, event) end
end

function open.append(run, id, event)
  if call('EXISTS', key('run', run)) == 0 then return refuse('not found') end
  deliver(run, id, event)
end

function open.claim(run, request, ttl)
  local state = call('HMGET', key('run', run), 'queued', 'fence', 'request', 'expires')
  if not state[1] then return refuse('not found') end
  if state[3] == request then return state[2] end
  if state[2] and tonumber(state[4]) > now then return refuse('busy') end
  return acquire(run, request, ttl)
end

function open.accept(run, wakeup, request, ttl)
  local state = call('HMGET', key('run', run), 'wakeup', 'fence', 'request')
  if state[3] == request then return state[2] end
  if state[1] == wakeup then return acquire(run, request, ttl) end
  trim(wakeup)
  return refuse('busy')
end

-- decline passes a wake-up on to the next reader.
function open.decline(run, wakeup)
  if call('HGET', key('run', run), 'wakeup') ~= wakeup then return end
  unwake(run)
  wake(run)
end

-- expire wakes the runs whose leases have run out. Their owners keep them until somebody accepts.
function open.expire()
  for _, run in ipairs(call('ZRANGEBYSCORE', leases, 0, digits(now), 'LIMIT', 0, 100)) do
    wake(run)
    call('ZREM', leases, run)
  end
end

owned.renew = extend

function owned.release(run, seen)
  call('HDEL', key('run', run), 'fence', 'request', 'expires')
  call('ZREM', leases, run)
  if call('LLEN', key('inbox', run)) > tonumber(seen) then wake(run) else unwake(run) end
end

-- put's further arguments are triples: 'set' or 'delete', a key, a value.
function owned.put(run, entryKey)
  for i = 7, #ARGV, 3 do
    local fact, value = ARGV[i + 1], ARGV[i + 2]
    if ARGV[i] == 'delete' then
      call('HDEL', key('facts', run), fact)
      if fact == entryKey then unlist(run) end
    else
      call('HSET', key('facts', run), fact, value)
      if fact == entryKey then
        call('HSET', catalogue, run, value)
        call('ZADD', changes, tick(), run)
      end
    end
  end
end

function owned.link(run, name)
  local former = call('HGET', names, name)
  call('HSET', names, name, run)
  if former then call('SREM', key('names', former), name) end
  call('SADD', key('names', run), name)
end

function owned.delete(run)
  call('ZREM', leases, run)
  unwake(run)
  unlist(run)
  for _, name in ipairs(call('SMEMBERS', key('names', run))) do call('HDEL', names, name) end
  call('DEL', key('run', run), key('inbox', run), key('events', run), key('facts', run), key('names', run))
end

local function expire(name, ttl) call('PEXPIRE', name, digits(math.ceil(ttl / 1000))) end

-- once keeps an operation's answer for longer than the client goes on repeating the request.
local function once(request, answer)
  local kept = call('GET', key('reply', request))
  if kept then return kept end
  kept = answer()
  call('SET', key('reply', request), kept, 'EX', 60)
  return kept
end

function open.cache(name, value, ttl)
  call('SET', key('cache', name), value)
  expire(key('cache', name), ttl)
end

function open.add(name, request, delta, ttl)
  return once(request, function()
    local counter = key('counter', name)
    call('INCRBY', counter, delta)
    local total = call('GET', counter) -- as text, since Lua would round a large number
    if call('PTTL', counter) == -1 then expire(counter, ttl) end
    return total
  end)
end

-- An allowance is only the time when it will be full again.
function open.take(name, request, interval, burst)
  return once(request, function()
    local allowance = key('allowance', name)
    local full = math.max(tonumber(call('GET', allowance) or 0), now) + interval
    local short = full - now - burst * interval
    if short > 0 then return digits(short) end
    call('SET', allowance, digits(full))
    expire(allowance, full - now)
    return '0'
  end)
end

local stored = call('GET', prefix .. 'format')
if not stored then
  call('SET', prefix .. 'format', ARGV[2])
elseif (tonumber(stored) or math.huge) > format then
  return refuse('newer format')
end

if open[operation] then return open[operation](ARGV[4], ARGV[5], ARGV[6], ARGV[7]) or 0 end
if call('HGET', key('run', ARGV[4]), 'fence') ~= ARGV[5] then return refuse('lease lost') end
return owned[operation](ARGV[4], ARGV[6]) or 0

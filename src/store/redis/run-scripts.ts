// The keys, all under `ratewatch:{runs}:` so that they share a slot:
//   meta              hash: the format, and the store's id
//   run:[name,id]     hash: the run's record
//   values:[name,id]  hash: its input, stages and result
//   running           stream of the attempts under way. An entry's place in the group's pending list is its lease.
//   dead:name         stream: the dead letters of that name
//   queues            set of the names that have dead letters
import { FORMAT_VERSION, MAX_LEASE_MS, PAGE_SIZE } from '../store.js';

export const META_KEY = 'ratewatch:{runs}:meta';

/** Begins the reply of a script that found a newer format, and is followed by that format. */
export const NEWER_FORMAT = 'NEWERFORMAT';

const CHECK_FORMAT = `
local format = tonumber(redis.call('HGET', KEYS[1], 'format') or 0)
if format > ${FORMAT_VERSION} then return redis.error_reply('${NEWER_FORMAT} ' .. format) end
`;

const COMMON = `${CHECK_FORMAT}
local prefix = string.sub(KEYS[1], 1, -#'meta' - 1)
local running, queues = prefix .. 'running', prefix .. 'queues'
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local ref, token, leaseMs = ARGV[1], ARGV[2], ARGV[3]
local run, values = prefix .. 'run:' .. ref, prefix .. 'values:' .. ref

local function field(key, name) return redis.call('HGET', key, name) end

local function record(key)
  local flat, fields = redis.call('HGETALL', key), {}
  for i = 1, #flat, 2 do fields[flat[i]] = flat[i + 1] end
  return #flat > 0 and fields or cjson.null
end

-- An entry starts out idle for the longest lease less its own, so that one XPENDING finds every lease that is over.
local function lease()
  local entry = field(run, 'runningEntry')
  if not entry then
    if redis.call('EXISTS', running) == 0 then redis.call('XGROUP', 'CREATE', running, 'workers', '0', 'MKSTREAM') end
    entry = redis.call('XADD', running, '*', 'run', ref)
    redis.call('HSET', run, 'state', 'running', 'runningEntry', entry)
  end
  redis.call('XCLAIM', running, 'workers', 'worker', 0, entry, 'IDLE', ${MAX_LEASE_MS} - leaseMs, 'FORCE', 'JUSTID')
end

local function release(key, entry)
  if not entry then return end
  redis.call('XACK', running, 'workers', entry)
  redis.call('XDEL', running, entry)
  redis.call('HDEL', key, 'runningEntry')
end

local function bury(key, at)
  if field(key, 'deadEntry') then return end
  local name = field(key, 'name')
  local entry = redis.call('XADD', prefix .. 'dead:' .. name, '*', 'run', string.sub(key, #prefix + #'run:' + 1))
  redis.call('HSET', key, 'deadAt', at, 'deadEntry', entry)
  redis.call('SADD', queues, name)
end

local function unbury()
  local entry, name = field(run, 'deadEntry'), field(run, 'name')
  if not entry then return end
  local dead = prefix .. 'dead:' .. name
  redis.call('XDEL', dead, entry)
  if redis.call('XLEN', dead) == 0 then redis.call('SREM', queues, name) end
end

local function runOf(entry) return prefix .. 'run:' .. entry[2][2] end

local function sweep()
  if redis.call('EXISTS', running) == 0 then return end
  local over = redis.call('XPENDING', running, 'workers', 'IDLE', ${MAX_LEASE_MS}, '-', '+', redis.call('XLEN', running))
  table.sort(over, function(a, b) return a[3] > b[3] end)
  for _, pending in ipairs(over) do
    local key = runOf(redis.call('XRANGE', running, pending[1], pending[1])[1])
    local at = now - (pending[3] - ${MAX_LEASE_MS})
    if field(key, 'runningEntry') == pending[1] then
      redis.call('HSET', key, 'state', 'lapsed', 'failedAt', at, 'retryAt', at)
      redis.call('HDEL', key, 'error')
      bury(key, at)
    end
    release(key, pending[1])
  end
end

local function isHeld()
  local state = field(run, 'state')
  return field(run, 'token') == token and (state == 'running' or state == 'lapsed')
end

local function isWaiting(lastToken)
  sweep()
  local state = field(run, 'state')
  return field(run, 'token') == lastToken and state ~= 'running' and state ~= 'done'
end
`;

/** Each takes the run's reference, a token and a lease, then its own arguments. Records are sent as JSON. */
export const RUN_SCRIPTS = {
  checkFormat: `${CHECK_FORMAT} return 1`,

  create: `${COMMON}
    local name, id, input, storeId = unpack(ARGV, 4)
    if redis.call('EXISTS', run) == 1 then
      sweep()
    else
      if format == 0 then redis.call('HSET', KEYS[1], 'format', ${FORMAT_VERSION}, 'id', storeId) end
      redis.call('HSET', values, 'input', input)
      redis.call('HSET', run, 'name', name, 'id', id, 'token', token, 'attempts', 1, 'transientFailures', 0, 'createdAt', now)
      lease()
    end
    return cjson.encode(record(run))`,

  claim: `${COMMON}
    if isWaiting(ARGV[4]) then
      redis.call('HSET', run, 'token', token)
      redis.call('HINCRBY', run, 'attempts', 1)
      lease()
    end
    return cjson.encode(field(run, 'token') == token and record(run) or cjson.null)`,

  read: `${COMMON}
    sweep()
    return cjson.encode(record(run))`,

  values: `${COMMON}
    return redis.call('HGETALL', values)`,

  renew: `${COMMON}
    if not isHeld() then return 0 end
    if ARGV[4] then redis.call('HSET', run, 'stage', ARGV[4]) end
    lease()
    return 1`,

  saveStage: `${COMMON}
    if not isHeld() then return 0 end
    redis.call('HSET', values, ARGV[4], ARGV[5])
    lease()
    return 1`,

  finish: `${COMMON}
    local result, keepMs = unpack(ARGV, 4)
    if not isHeld() then return field(run, 'token') == token and field(run, 'state') == 'done' and 1 or 0 end
    local input = field(values, 'input')
    redis.call('HSET', run, 'state', 'done')
    release(run, field(run, 'runningEntry'))
    unbury()
    redis.call('HDEL', run, 'deadEntry', 'deadAt', 'failedAt', 'retryAt', 'stage', 'error')
    redis.call('UNLINK', values)
    redis.call('HSET', values, 'input', input, 'result', result)
    redis.call('PEXPIREAT', run, now + keepMs)
    redis.call('PEXPIREAT', values, now + keepMs)
    return 1`,

  fail: `${COMMON}
    local failure, retryAt, transient, stage = unpack(ARGV, 4)
    if not isHeld() then return 0 end
    sweep()
    redis.call('HSET', run, 'state', 'failed', 'failedAt', now, 'retryAt', retryAt, 'error', failure)
    redis.call('HINCRBY', run, 'transientFailures', transient)
    if stage then redis.call('HSET', run, 'stage', stage) else redis.call('HDEL', run, 'stage') end
    release(run, field(run, 'runningEntry'))
    bury(run, now)
    return 1`,

  park: `${COMMON}
    if not isWaiting(token) then return 0 end
    redis.call('HSET', run, 'state', 'parked')
    return 1`,

  drop: `${COMMON}
    if not isWaiting(token) then return 0 end
    unbury()
    redis.call('UNLINK', run, values)
    return 1`,

  list: `${COMMON}
    local name, cursor = unpack(ARGV, 4)
    sweep()
    local entries = redis.call('XRANGE', prefix .. 'dead:' .. name, cursor and '(' .. cursor or '-', '+', 'COUNT', ${PAGE_SIZE})
    local records = {}
    for i, entry in ipairs(entries) do records[i] = cjson.encode(record(runOf(entry))) end
    return { records, #entries == ${PAGE_SIZE} and entries[#entries][1] }`,

  queues: `${COMMON}
    sweep()
    if format == 0 then redis.call('HSET', KEYS[1], 'format', ${FORMAT_VERSION}, 'id', ARGV[4]) end
    local found = {}
    for i, name in ipairs(redis.call('SMEMBERS', queues)) do
      local dead = prefix .. 'dead:' .. name
      local oldest = redis.call('XRANGE', dead, '-', '+', 'COUNT', 1)[1]
      found[i] = { name, redis.call('XLEN', dead), field(runOf(oldest), 'deadAt') }
    end
    return { field(KEYS[1], 'id'), found }`,
};

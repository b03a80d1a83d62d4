-- The load that wrk sends. Its arguments are NAME=VALUE, and wrk.go describes them.
-- Requests are formatted directly, so that wrk takes as little as it can of the cores that it shares.

local random, format = math.random, string.format
local option = {}
local next_request

local function number(name) return tonumber(option[name]) end

-- head is the start of a request, up to the end of the headers that all have.
local function head(method, path)
  return format("%s %s%s HTTP/1.1\r\nHost: %s\r\n", method, (wrk.path:gsub("/$", "")), path, wrk.headers.Host)
end

local function with_body(start, body)
  return format("%sContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", start, #body, body)
end

-- staker returns a function that gives the body of a stake on a random plot. It takes an owner's number, or nil.
local function staker()
  local left, top, width, height = number("left"), number("top"), number("width"), number("height")
  local side = number("side")
  return function(owner)
    local x, y = left + random(width) - 1, top + random(height) - 1
    local right, bottom = x + random(side), y + random(side)
    local more = option.fields
    if owner then more = format('%s,"owner":"p%d"', more, owner) end
    return format('{"plot":[{"x":%d,"y":%d},{"x":%d,"y":%d},{"x":%d,"y":%d},{"x":%d,"y":%d}]%s}',
      x, y, right, y, x, bottom, right, bottom, more)
  end
end

local modes = {}

function modes.stake()
  local stake, owners, start = staker(), number("owners"), head("POST", "/claims")
  if option.token_file ~= "" then
    start = format("%sAuthorization: Bearer %s\r\n", start, io.lines(option.token_file)())
  end
  return function() return with_body(start, stake(owners > 0 and random(owners) or nil)) end
end

function modes.batch()
  local stake, owners, size, start = staker(), number("owners"), number("plots"), head("POST", "/claims/batch")
  return function()
    local stakes = {}
    for i = 1, size do stakes[i] = stake(random(owners)) end
    return with_body(start, '{"claims":[' .. table.concat(stakes, ",") .. "]}")
  end
end

-- A transaction is the cart of one owner.
function modes.transaction()
  local stake, owners, size, start = staker(), number("owners"), number("plots"), head("POST", "/claims/transaction")
  return function()
    local owner, changes = random(owners), {}
    for i = 1, size do changes[i] = '{"stake":' .. stake(owner) .. "}" end
    return with_body(start, '{"changes":[' .. table.concat(changes, ",") .. "]}")
  end
end

function modes.post()
  local same = with_body(head("POST", option.path), option.body)
  return function() return same end
end

-- wrk runs setup and done in one interpreter, and init, request and response in another for its thread.
local thread
function setup(only) thread = only end

statuses = {}

function init(args)
  for _, arg in ipairs(args) do
    local name, value = arg:match("^(.-)=(.*)$")
    option[name] = value
  end
  math.randomseed(number("seed"))
  next_request = modes[option.mode]()
  if option.statuses == "true" then -- It costs wrk the parsing of every response.
    function response(status) statuses[status] = (statuses[status] or 0) + 1 end
  end
end

function request() return next_request() end

function done(summary, latency)
  local counts, e = {}, summary.errors
  for status, count in pairs(thread:get("statuses")) do counts[#counts + 1] = format('"%d":%d', status, count) end
  print(format('RESULT {"Responses":%d,"Seconds":%f,"P99":%f,"Rejected":%d,"Broken":%d,"Statuses":{%s}}',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1e3,
    e.status, e.connect + e.read + e.write + e.timeout, table.concat(counts, ",")))
end

-- The arguments are a seed, and then one of:
--   stake FIELD         POST /claims: a random plot with sides of 1 to 50, for one of 100,000 owners
--   batch FIELD SIZE    POST /claims/batch: SIZE of those
--   get FILE            GET each path of a file in turn
-- Requests are formatted directly, so that wrk takes as little as it can of the cores that it shares.

local random, format = math.random, string.format
local next_request

local function stake(field)
  local x, y = random(field) - 1, random(field) - 1
  local right, bottom = x + random(50), y + random(50)
  return format('{"plot":[{"x":%d,"y":%d},{"x":%d,"y":%d},{"x":%d,"y":%d},{"x":%d,"y":%d}],"owner":"p%d"}',
    x, y, right, y, x, bottom, right, bottom, random(100000))
end

local function post(path, body)
  return format("POST %s HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, #body, body)
end

function init(args)
  math.randomseed(tonumber(args[1]))
  local field, size = tonumber(args[3]), tonumber(args[4])
  if args[2] == "stake" then
    next_request = function() return post("/claims", stake(field)) end
  elseif args[2] == "batch" then
    next_request = function()
      local stakes = {}
      for i = 1, size do stakes[i] = stake(field) end
      return post("/claims/batch", '{"claims":[' .. table.concat(stakes, ",") .. "]}")
    end
  else
    local gets, turn = {}, 0
    for path in io.lines(args[3]) do gets[#gets + 1] = format("GET %s HTTP/1.1\r\nHost: bench\r\n\r\n", path) end
    next_request = function()
      turn = turn % #gets + 1
      return gets[turn]
    end
  end
end

function request() return next_request() end

function done(summary, latency)
  local e = summary.errors
  print(format("RESULT %f %f %f %d", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3,
    e.status / math.max(summary.requests, 1), e.connect + e.read + e.write + e.timeout))
end

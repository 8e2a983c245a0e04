-- Other work than that of work.lua, for recording a profile: a sieve, a heap, a parser, matrices and objects.
local composite, primes = {}, {}
for n = 2, 12000 do
  if not composite[n] then
    primes[#primes + 1] = n
    for multiple = n * n, 12000, n do composite[multiple] = true end
  end
end
print(#primes)

local function ackermann(m, n)
  if m == 0 then return n + 1 elseif n == 0 then return ackermann(m - 1, 1) end
  return ackermann(m - 1, ackermann(m, n - 1))
end
print(ackermann(2, 60), ackermann(3, 4))

local Heap = {}
Heap.__index = Heap
function Heap.new(before) return setmetatable({ size = 0, before = before }, Heap) end
function Heap:push(item)
  local at = self.size + 1
  self.size = at
  while at > 1 and self.before(item, self[at >> 1]) do self[at], at = self[at >> 1], at >> 1 end
  self[at] = item
end
local heap = Heap.new(function(a, b) return a.key < b.key end)
for i, prime in ipairs(primes) do heap:push({ key = prime * 31 % 1009 ~ i & 7, name = "p" .. prime }) end
print(heap[1].name)

local function matrix(size, entry)
  local rows = {}
  for i = 1, size do
    rows[i] = {}
    for j = 1, size do rows[i][j] = entry(i, j) end
  end
  return rows
end
local hilbert = matrix(24, function(i, j) return 1 / (i + j - 1) end)
local square = matrix(24, function(i, j)
  local sum = 0.0
  for k = 1, 24 do sum = sum + hilbert[i][k] * hilbert[k][j] - 0.001 end
  return math.abs(sum)
end)
print(string.format("%.4f", square[3][5]))

local lines = {}
for i = 1, 700 do lines[i] = string.format("key_%d = %d%s", primes[i] % 211, i * 17, i % 40 == 0 and "?" or ";") end
local function settings(text)
  return coroutine.wrap(function()
    for line in text:gmatch("[^\n]+") do coroutine.yield(line) end
  end)
end
local function parse(line)
  local key, value = line:match("^([%w_]+)%s*=%s*(%d+);$")
  return assert(key, "bad line"):gsub("_", "."), tonumber(value)
end
local totals, names, faults = {}, {}, 0
for line in settings(table.concat(lines, "\n")) do
  local ok, key, value = pcall(parse, line)
  if ok then totals[key] = (totals[key] or 0) + value else faults = faults + 1 end
end
for key in pairs(totals) do table.insert(names, key:lower():reverse()) end
table.sort(names)
table.sort(primes, function(a, b) return a % 100 * 20000 + a < b % 100 * 20000 + b end)
print(faults, names[1], primes[1])

local list
for round = 1, 12 do
  list = nil
  for i = 1, 600 do list = { i * round // 3, list } end
end
print(list[1])

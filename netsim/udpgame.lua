-- A Wireshark dissector for udpgame's protocol, version 1. docs/protocol.md describes both.
--
--     tshark -X lua_script:udpgame.lua -r game.pcap

local udpgame = Proto("udpgame", "udpgame")

local TAG, HEADER, FIRST_SIGNED, LARGEST = 8, 18, 16, 1200
local NOTHING_RECEIVED = 255

local KINDS = {
    [1] = "HELLO", [2] = "CHALLENGE", [3] = "MISMATCH", [4] = "JOIN", [5] = "REFUSED",
    [16] = "WELCOME", [17] = "COMMAND", [18] = "RECEIPT", [19] = "SNAPSHOT",
    [20] = "HEARTBEAT", [21] = "LEAVE", [22] = "GOODBYE", [23] = "GOODBYE_ACK",
    [24] = "ASK_NAMES", [25] = "NAMES", [26] = "ASK_STATIC", [27] = "STATIC",
    [28] = "QUERY", [29] = "ANSWER", [30] = "PATH_CHALLENGE", [31] = "PATH_RESPONSE",
    [32] = "TELLS", [33] = "MESSAGES",
}
local GRID_ACTIONS = { [0] = "up", "down", "left", "right", "fire" }

local fields = {}
for _, row in ipairs({
    { "kind", "uint8", "Kind", base.DEC, KINDS },
    { "magic", "string", "Magic" },
    { "version", "uint16", "Version" },
    { "oldest", "uint16", "Oldest version" },
    { "newest", "uint16", "Newest version" },
    { "nonce", "bytes", "Nonce" },
    { "salt", "bytes", "Salt" },
    { "cookie", "bytes", "Cookie" },
    { "proof", "bytes", "Proof" },
    { "padding", "bytes", "Padding" },
    { "json", "string", "JSON" },
    { "connection", "uint32", "Connection", base.HEX },
    { "counter", "uint64", "Counter" },
    { "stamp", "uint16", "Stamp (ms)" },
    { "transit", "uint16", "Transit (ms)" },
    { "loss", "uint8", "Loss (256ths)" },
    { "command", "uint32", "Command" },
    { "actions", "bytes", "Actions" },
    { "received", "uint32", "Highest command received" },
    { "heartbeat", "uint32", "Last tell seen (client), or highest command received (server)" },
    { "highest", "uint32", "Highest counter received" },
    { "interval", "uint16", "Next report within (ms)" },
    { "skipping", "uint8", "Snapshots are being skipped" },
    { "ack", "uint32", "Last command run" },
    { "tick", "uint32", "Tick" },
    { "static_version", "uint16", "Static version" },
    { "part", "uint16", "Part" },
    { "parts", "uint16", "Parts" },
    { "piece", "bytes", "Piece" },
    { "tells", "uint8", "Tells" },
    { "tell", "uint32", "Tell" },
    { "acknowledged", "uint32", "Last message received" },
    { "message", "uint32", "First message" },
    { "message_kind", "uint8", "Kind of message" },
    { "player", "uint32", "Player" },
    { "length", "uint16", "Length" },
    { "text", "string", "Text" },
    { "private", "bytes", "Private part" },
    { "shared", "bytes", "Shared part" },
    { "token", "bytes", "Path token" },
    { "tag", "bytes", "Tag (not verified)" },
    { "grid.action", "uint8", "Action", base.DEC, GRID_ACTIONS },
    { "grid.size", "uint16", "Board size" },
    { "grid.players", "uint16", "Players" },
    { "grid.player", "uint32", "Player" },
    { "grid.shooter", "uint32", "Shot by" },
    { "grid.facing", "uint16", "Facing", base.DEC, GRID_ACTIONS, 0xC000 },
    { "grid.x", "uint16", "x", base.DEC, nil, 0x3FFF },
    { "grid.y", "uint16", "y" },
    { "grid.score", "uint16", "Score" },
    { "grid.age", "uint8", "Age (ticks)" },
    { "grid.victims", "uint8", "Victims" },
    { "grid.victim", "uint32", "Victim" },
}) do
    fields[row[1]] = ProtoField[row[2]]("udpgame." .. row[1], row[3], row[4], row[5], row[6])
end
udpgame.fields = fields

local malformed = ProtoExpert.new(
    "udpgame.malformed", "Cut short, or not udpgame", expert.group.MALFORMED, expert.severity.ERROR)
udpgame.experts = { malformed }

-- Only a connection's WELCOME says which game its bytes belong to.
local games = {}
function udpgame.init() games = {} end

-- Names are untrusted, and tshark prints to a terminal: no controls, direction overrides or broken UTF-8.
local function printable(bytes)
    local text = bytes:bytes():raw()
    if text ~= bytes:string(ENC_UTF_8) then text = text:gsub("[\128-\255]", "?") end
    for _, unsafe in ipairs({ "%c", "\194[\128-\159]", "\226\128[\170-\174]", "\226\129[\166-\169]" }) do
        text = text:gsub(unsafe, "?")
    end
    return text
end

-- Takes one field after another from `range`, and adds each to `tree`.
local function reader(range, tree)
    local self, offset = {}, 0
    function self.left() return range:len() - offset end
    function self.take(size)
        if size < 0 or size > self.left() then error(malformed) end
        offset = offset + size
        return range:range(offset - size, size)
    end
    function self.add(name, size, under)
        if size == 0 then return nil end
        local bytes = self.take(size)
        return bytes, (under or tree):add(fields[name], bytes)
    end
    function self.number(name, size, under)
        local bytes, item = self.add(name, size, under)
        return bytes:uint(), item
    end
    function self.text(name, size, under)
        if size == 0 then return "" end
        local bytes = self.take(size)
        local text = printable(bytes)
        local parent = under or tree
        parent:add(fields[name], bytes, text)
        return text
    end
    return self
end

local function numbered_text(read, name)
    local number, item = read.number(name, 4)
    local text = read.text("text", read.number("length", 1, item), item)
    item:append_text(": " .. text)
    return string.format("%d=%s", number, text)
end

local function grid_place(read, item)
    local word = read.add("grid.facing", 2, item)
    item:add(fields["grid.x"], word)
    local y = read.number("grid.y", 2, item)
    item:append_text(string.format(" at %d,%d facing %s", word:bitfield(2, 14), y, GRID_ACTIONS[word:bitfield(0, 2)]))
end

local function grid_board(read)
    read.number("grid.size", 2)
    local players, shots = read.number("grid.players", 2), 0
    for _ = 1, players do
        local _, item = read.number("grid.player", 4)
        grid_place(read, item)
        read.number("grid.score", 2, item)
    end
    while read.left() > 0 do
        local _, item = read.number("grid.shooter", 4)
        grid_place(read, item)
        read.number("grid.age", 1, item)
        for _ = 1, read.number("grid.victims", 1, item) do read.number("grid.victim", 4, item) end
        shots = shots + 1
    end
    return string.format(" players=%d shots=%d", players, shots)
end

-- For each kind, a function that reads its body and returns the rest of the Info column.
local bodies = {}

local function json(read) return read.text("json", read.left()) end
local function padding(read) read.add("padding", read.left()) end
local function token(read) return tostring(read.add("token", 4):bytes()):lower() end
bodies.GOODBYE, bodies.QUERY, bodies.ANSWER = json, json, json
bodies.LEAVE, bodies.GOODBYE_ACK = padding, padding
bodies.PATH_CHALLENGE, bodies.PATH_RESPONSE = token, token

function bodies.HELLO(read)
    read.add("magic", 4)
    local version = read.number("version", 2)
    read.add("nonce", 16)
    padding(read)
    return "version=" .. version
end

function bodies.CHALLENGE(read)
    read.add("nonce", 16)
    read.add("salt", 12)
    read.add("cookie", 16)
end

function bodies.MISMATCH(read)
    read.add("nonce", 16)
    local oldest = read.number("oldest", 2)
    return string.format("versions=%d..%d", oldest, (read.number("newest", 2)))
end

function bodies.JOIN(read)
    read.number("version", 2)
    read.add("nonce", 16)
    read.add("cookie", 16)
    local request = read.text("json", read.left() - TAG)
    read.add("proof", TAG)
    return request
end

function bodies.REFUSED(read)
    read.add("nonce", 16)
    return json(read)
end

function bodies.WELCOME(read, connection)
    local welcome = json(read)
    games[connection] = welcome:match('"game"%s*:%s*"([^"]*)"')
    return welcome
end

function bodies.COMMAND(read, connection)
    local info = "number=" .. read.number("command", 4)
    if games[connection] == "grid" then
        return info .. " " .. (GRID_ACTIONS[read.number("grid.action", 1)] or "?")
    end
    read.add("actions", read.left())
    return info
end

function bodies.RECEIPT(read) return "received=" .. read.number("received", 4) end
function bodies.HEARTBEAT(read)
    local info = "seen=" .. read.number("heartbeat", 4)
    if read.left() >= 6 then
        return string.format("%s highest=%d next=%dms", info, read.number("highest", 4), read.number("interval", 2))
    end
    return info .. (read.left() >= 1 and read.number("skipping", 1) == 1 and " skipping" or "")
end

local function tells(read)
    local info = ""
    for _ = 1, read.number("tells", 1) do info = info .. " tell " .. numbered_text(read, "tell") end
    return info
end

function bodies.TELLS(read) return tells(read):sub(2) end

function bodies.MESSAGES(read)
    local info = "acknowledged=" .. read.number("acknowledged", 4)
    if read.left() > 0 then info = info .. " first=" .. read.number("message", 4) end
    while read.left() > 0 do
        local kind, item = read.number("message_kind", 1)
        info = string.format("%s %d:%s", info, kind, read.text("json", read.number("length", 2, item), item))
    end
    return info
end

function bodies.SNAPSHOT(read, connection)
    local ack = read.number("ack", 4)
    local info = string.format("tick=%d ack=%d", read.number("tick", 4), ack)
    read.number("static_version", 2)
    local part = read.number("part", 1)
    local parts = read.number("parts", 1)
    if parts ~= 1 then
        read.add("piece", read.left())
        return string.format("%s part=%d parts=%d", info, part, parts)
    end
    info = info .. tells(read)
    read.add("private", (read.number("length", 2)))
    local shared, item = read.add("shared", read.left())
    return info .. (shared and games[connection] == "grid" and grid_board(reader(shared, item)) or "")
end

function bodies.ASK_NAMES(read)
    local players = {}
    while read.left() > 0 do players[#players + 1] = read.number("player", 4) end
    return table.concat(players, " ")
end

function bodies.NAMES(read)
    local names = {}
    while read.left() > 0 do names[#names + 1] = numbered_text(read, "player") end
    return table.concat(names, " ")
end

function bodies.ASK_STATIC(read)
    local version = read.number("static_version", 2)
    return string.format("version=%d part=%d", version, (read.number("part", 2)))
end

function bodies.STATIC(read)
    local info = bodies.ASK_STATIC(read)
    info = info .. " parts=" .. read.number("parts", 2)
    read.add("piece", read.left())
    return info
end

local function header(read)
    local connection = read.number("connection", 4)
    local counter = read.add("counter", 8):uint64()
    read.number("stamp", 2)
    read.number("transit", 2)
    local loss, item = read.number("loss", 1)
    item:append_text(loss == NOTHING_RECEIVED and " (nothing received yet)" or string.format(" (%.1f%%)", loss / 2.56))
    return connection, string.format(" #%s", tostring(counter))
end

local function datagram(tvb, tree)
    if tvb:len() <= TAG then error(malformed) end
    local read = reader(tvb(0, tvb:len() - TAG), tree)
    local kind = read.number("kind", 1)
    local name, connection, counter = KINDS[kind] or error(malformed), nil, ""
    if kind >= FIRST_SIGNED then connection, counter = header(read) end
    local info = bodies[name](read, connection)
    tree:add(fields.tag, tvb(tvb:len() - TAG))
    return name .. counter .. (info and " " .. info or "")
end

function udpgame.dissector(tvb, pinfo, root)
    local tree = root:add(udpgame, tvb())
    local whole, info = pcall(datagram, tvb, tree)
    if not whole then
        if type(info) == "string" then error(info) end -- A fault of this script, not of the datagram.
        tree:add_proto_expert_info(malformed)
        info = "Malformed"
    end
    pinfo.cols.protocol = "udpgame"
    pinfo.cols.info = info
    return tvb:len()
end

-- A signed datagram has no magic number, but its counter's top half is zero, for 4 billion datagrams.
local function recognised(tvb)
    local size = tvb:len()
    local kind = size > HEADER + TAG and size <= LARGEST and KINDS[tvb(0, 1):uint()]
    if kind == "HELLO" then return tvb:raw(1, 4) == "UDPG" end
    if kind == "CHALLENGE" then return size == 53 end
    if kind == "MISMATCH" then return size == 29 end
    if kind == "JOIN" then return size >= 53 and tvb:raw(35, 1) == "{" end
    if kind == "REFUSED" then return tvb:raw(17, 2) == '{"' end
    return kind and size >= 30 and tvb(1, 4):uint() ~= 0 and tvb(5, 4):uint() == 0 and tvb(9, 4):uint() ~= 0
end

udpgame:register_heuristic("udp", function(tvb, pinfo, root)
    if not recognised(tvb) then return false end
    udpgame.dissector(tvb, pinfo, root)
    return true
end)
DissectorTable.get("udp.port"):add_for_decode_as(udpgame)

-- Tells mailroost of each delivery, by Dovecot's push-notification plugin. docs/site.md shows how to install it.
-- It sends only the user's name. If mailroost is away, the mail is delivered all the same.

-- luacheck: globals dovecot dovecot_lua_notify_begin_txn
-- luacheck: globals dovecot_lua_notify_event_message_new dovecot_lua_notify_end_txn

local URL = "http://127.0.0.1:8144/wake"
local TOKEN_FILE = "/etc/dovecot/mailroost-token"

local client

-- Dovecot 2.3 passes over names that it does not know, and 2.4 refuses them.
local function new_client()
  local settings = { request_absolute_timeout_msecs = 1000, max_attempts = 1 }
  local is_2_3, made = pcall(dovecot.http.client, settings)
  return is_2_3 and made or dovecot.http.client({ request_timeout = "1s", request_max_attempts = 1 })
end

local function wake(user)
  local file = assert(io.open(TOKEN_FILE))
  local token = file:read("*l")
  file:close()
  client = client or new_client()
  local request = client:request({ url = URL, method = "POST" })
  request:add_header("Authorization", "Bearer " .. token)
  request:set_payload('{"user": "' .. user:gsub('["\\]', "\\%0") .. '"}')
  local response = request:submit()
  -- 404 is a user whom mailroost does not serve.
  assert(response:status() == 200 or response:status() == 404, response:reason())
end

function dovecot_lua_notify_begin_txn(user)
  return { user = user.username }
end

function dovecot_lua_notify_event_message_new(delivery)
  delivery.has_mail = true
end

function dovecot_lua_notify_end_txn(delivery, committed)
  if committed and delivery.has_mail then
    local worked, problem = pcall(wake, delivery.user)
    if not worked then
      dovecot.i_warning("cannot wake mailroost: " .. tostring(problem))
    end
  end
end

package sandbox

import (
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Call is one request to the Web API.
type Call struct {
	// Method is such as "chat.postMessage". Beside the API's own there are
	// "response_url", "upload" and "download".
	Method string
	// Params are the arguments, without the token. One that is an object or a list is JSON.
	Params url.Values
	At     time.Time
	// Error is why the call was refused, and Injected says that a hook chose that.
	Error    string
	Injected bool
}

func (c Call) flag(name string) bool {
	on, _ := strconv.ParseBool(c.Params.Get(name))
	return on
}

// A Fault is what a hook does to a call. The zero Fault lets it pass.
type Fault struct {
	// RetryAfter refuses the call with 429. It is rounded up to whole seconds.
	RetryAfter time.Duration
	// Error refuses the call with this code.
	Error string
	// After runs once the call has taken effect, before the reply: the place for a crash.
	After func()
	// LoseReply carries out the call and then cuts the connection.
	LoseReply bool
}

// Hook has each later call shown to hook before it takes effect. The hook may
// block and may use the Slack; calls run it concurrently. nil removes it.
func (s *Slack) Hook(hook func(Call) Fault) {
	defer s.edit()()
	s.hook = hook
}

// Calls returns the calls so far, in order: those of the given methods, or all.
func (s *Slack) Calls(methods ...string) (calls []Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.calls {
		if len(methods) == 0 || slices.Contains(methods, c.Method) {
			calls = append(calls, c)
		}
	}
	return calls
}

// A refusal is one of Slack's error codes. Errors that wrap one add the detail.
type refusal string

func (r refusal) Error() string { return string(r) }

// A reply has the fields of every method's answer.
type reply struct {
	OK        bool          `json:"ok"`
	Error     string        `json:"error,omitempty"`
	URL       string        `json:"url,omitempty"`
	Team      string        `json:"team,omitempty"`
	TeamID    string        `json:"team_id,omitempty"`
	UserID    string        `json:"user_id,omitempty"`
	BotID     string        `json:"bot_id,omitempty"`
	User      *User         `json:"user,omitempty"`
	Channel   any           `json:"channel,omitempty"` // an ID in chat.*, a channelInfo in conversations.*
	Channels  []channelInfo `json:"channels,omitempty"`
	Members   []string      `json:"members,omitempty"`
	TS        string        `json:"ts,omitempty"`
	MessageTS string        `json:"message_ts,omitempty"`
	Message   *Message      `json:"message,omitempty"`
	Messages  []Message     `json:"messages,omitempty"`
	Permalink string        `json:"permalink,omitempty"`
	UploadURL string        `json:"upload_url,omitempty"`
	FileID    string        `json:"file_id,omitempty"`
	File      *File         `json:"file,omitempty"`
	Files     []File        `json:"files,omitempty"`
	View      *View         `json:"view,omitempty"`
	HasMore   bool          `json:"has_more,omitempty"`
	Metadata  struct {
		NextCursor string   `json:"next_cursor,omitempty"`
		Messages   []string `json:"messages,omitempty"`
	} `json:"response_metadata,omitzero"`

	bytes []byte // a download, sent in place of JSON
}

// webAPI is the workspace as the bot meets it.
type webAPI struct{ *Slack }

type method struct {
	scope string // empty if it needs none, or one that depends on the channel
	serve func(webAPI, Call) (reply, error)
}

var methods = map[string]method{
	"apps.connections.open":        {"", webAPI.connectionsOpen},
	"auth.test":                    {"", webAPI.authTest},
	"users.info":                   {"users:read", webAPI.usersInfo},
	"users.conversations":          {"", webAPI.usersConversations},
	"conversations.info":           {"", webAPI.conversationsInfo},
	"conversations.members":        {"", webAPI.conversationsMembers},
	"conversations.join":           {"channels:join", webAPI.conversationsJoin},
	"conversations.history":        {"", webAPI.conversationsHistory},
	"conversations.replies":        {"", webAPI.conversationsReplies},
	"chat.postMessage":             {"chat:write", webAPI.chatPostMessage},
	"chat.postEphemeral":           {"chat:write", webAPI.chatPostEphemeral},
	"chat.update":                  {"chat:write", webAPI.chatUpdate},
	"chat.delete":                  {"chat:write", webAPI.chatDelete},
	"chat.getPermalink":            {"", webAPI.chatGetPermalink},
	"files.getUploadURLExternal":   {"files:write", webAPI.filesGetUploadURL},
	"files.completeUploadExternal": {"files:write", webAPI.filesCompleteUpload},
	"files.delete":                 {"files:write", webAPI.filesDelete},
	"files.info":                   {"files:read", webAPI.filesInfo},
	"views.open":                   {"", webAPI.viewsOpen},
	"views.update":                 {"", webAPI.viewsUpdate},
	"views.publish":                {"", webAPI.viewsPublish},
}

func allScopes() []string {
	return strings.Fields(`app_mentions:read channels:history channels:join channels:read chat:write commands
		files:read files:write groups:history groups:read im:history im:read users:read`)
}

func (s webAPI) need(scope string) error {
	if scope != "" && !slices.Contains(s.scopes, scope) {
		return errors.Join(refusal("missing_scope"), errors.New(scope))
	}
	return nil
}

func (s webAPI) authTest(Call) (reply, error) {
	return reply{URL: s.URL + "/", Team: "Sandbox", TeamID: Team, UserID: BotUser, BotID: BotID}, nil
}

func (s webAPI) serveAPI(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	params := paramsOf(r)
	token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !ok {
		token = params.Get("token")
	}
	params.Del("token")
	s.answer(w, Call{Method: name, Params: params}, func(call Call) (reply, error) {
		m, known := methods[name]
		switch {
		case !known:
			return reply{}, refusal("unknown_method")
		case token == "":
			return reply{}, refusal("not_authed")
		case token != s.BotToken && token != s.AppToken:
			return reply{}, refusal("invalid_auth")
		case (token == s.AppToken) != (name == "apps.connections.open"):
			return reply{}, refusal("not_allowed_token_type")
		}
		w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
		if err := s.need(m.scope); err != nil {
			return reply{}, err
		}
		return m.serve(s, call)
	})
}

// answer takes a call through the hook, serves it under the lock, records it and replies.
func (s webAPI) answer(w http.ResponseWriter, call Call, serve func(Call) (reply, error)) {
	call.At = time.Now()
	s.mu.Lock()
	hook := s.hook
	s.mu.Unlock()
	var fault Fault
	if hook != nil {
		fault = hook(call)
	}
	status := http.StatusOK
	if fault.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(fault.RetryAfter.Seconds()))))
		status = http.StatusTooManyRequests
		fault.Error = "ratelimited"
	}

	done := s.edit()
	var result reply
	var err error = refusal(fault.Error)
	call.Injected = fault.Error != ""
	if !call.Injected {
		result, err = serve(call)
	}
	result.OK = err == nil
	if !result.OK {
		code, _ := errors.AsType[refusal](err)
		call.Error = strings.ReplaceAll(err.Error(), "\n", ": ")
		result = reply{Error: string(code)}
		result.Metadata.Messages = []string{call.Error}
		if !strings.Contains(call.Method, ".") && status == http.StatusOK {
			status = http.StatusBadRequest // only the API proper refuses with 200
		}
	}
	s.calls = append(s.calls, call)
	done()

	if fault.After != nil {
		fault.After()
	}
	if fault.LoseReply {
		panic(http.ErrAbortHandler)
	}
	if result.bytes != nil {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(result.bytes)
		return
	}
	writeJSON(w, status, result)
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // the caller may have gone
}

// paramsOf reads a form or a JSON object. What cannot be read is missing, and is refused as that.
func paramsOf(r *http.Request) url.Values {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		_ = r.ParseForm()
		return r.Form
	}
	var fields map[string]json.RawMessage
	_ = json.NewDecoder(r.Body).Decode(&fields)
	params := url.Values{}
	for name, raw := range fields {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		params.Set(name, text)
	}
	return params
}

// pageSize is small, as Slack may return fewer than were asked for, so that callers must follow the cursor.
const pageSize = 15

// largePage is the limit that asks for all of a channel's history that Slack gives at once. It is granted in full.
const largePage = 999

func page[T any](call Call, all []T, r *reply) []T {
	size, _ := strconv.Atoi(call.Params.Get("limit"))
	large := size == largePage && call.Method == "conversations.history"
	if size <= 0 || size > pageSize && !large {
		size = pageSize
	}
	from, _ := strconv.Atoi(call.Params.Get("cursor"))
	from = min(max(from, 0), len(all))
	to := min(from+size, len(all))
	r.HasMore = to < len(all)
	if r.HasMore {
		r.Metadata.NextCursor = strconv.Itoa(to)
	}
	return all[from:to]
}

package sandbox

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"time"
)

//go:embed page
var assets embed.FS

const (
	// maxGesture is above the size of any file that the bot reads, so that it is the bot that refuses one.
	maxGesture = 256 << 20
	// redrawEvery lets a burst of changes travel as one.
	redrawEvery = 50 * time.Millisecond
)

// webPage is the workspace as a person meets it in a browser.
type webPage struct{ *Slack }

func (s webPage) pageHandler() http.Handler {
	mux := http.NewServeMux()
	index := func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "page/index.html") }
	mux.HandleFunc("GET /{$}", index)
	mux.HandleFunc("GET /archives/{channel}/{message}", index)
	mux.Handle("GET /page/{asset}", http.FileServerFS(assets))
	mux.HandleFunc("GET /page/files/{id}", s.serveAttachment)
	mux.HandleFunc("GET /page/screen/{user}", s.streamScreen)
	mux.HandleFunc("POST /page/gesture/{user}", s.serveGesture)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		site := r.Header.Get("Sec-Fetch-Site")
		followsLink := r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
		if origin != "" && origin != "http://"+r.Host || (site == "cross-site" || site == "same-site") && !followsLink {
			http.Error(w, "The sandbox takes requests only from its own page.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		mux.ServeHTTP(w, r)
	})
}

// serveAttachment always downloads, so that no file runs as part of the page.
func (s webPage) serveAttachment(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	var file storedFile
	f := s.files[r.PathValue("id")]
	if f != nil {
		file = *f
	}
	s.mu.Unlock()
	if !file.completed {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	_, _ = w.Write(file.data)
}

// A screen is all that one person can see.
type screen struct {
	Command   string               `json:"command"`
	Shortcuts []shortcut           `json:"shortcuts"`
	Users     []User               `json:"users"`
	Channels  []Channel            `json:"channels"`
	Messages  map[string][]Message `json:"messages"`
	Modal     View                 `json:"modal,omitzero"`
	Home      View                 `json:"home"`
}

func (s webPage) screenOf(user string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := screen{
		Command: s.command, Shortcuts: s.shortcuts, Users: s.users,
		Messages: map[string][]Message{}, Modal: s.modals[user], Home: s.homes[user],
	}
	for _, c := range s.channels {
		if c.has(user) {
			seen.Channels = append(seen.Channels, *c)
			seen.Messages[c.ID] = s.where(c.ID, func(m *Message) bool { return m.OnlyFor == "" || m.OnlyFor == user })
		}
	}
	return json.Marshal(seen)
}

// streamScreen sends a person's screen as server-sent events, whenever it changes.
func (s webPage) streamScreen(w http.ResponseWriter, r *http.Request) {
	user := r.PathValue("user")
	done := s.edit()
	for i := range s.users {
		if s.users[i].ID == user { // the bot speaks the browser's language, as it would Slack's
			s.users[i].Locale, _, _ = strings.Cut(r.Header.Get("Accept-Language"), ",")
		}
	}
	done()

	w.Header().Set("Content-Type", "text/event-stream")
	var sent, current []byte
	var err error
	for s.Wait(r.Context(), func() bool {
		current, err = s.screenOf(user)
		return !bytes.Equal(current, sent) || err != nil
	}) == nil && err == nil {
		fmt.Fprintf(w, "data: %s\n\n", current)
		sent = current
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		time.Sleep(redrawEvery)
	}
}

// A gesture is something that a person did on the page.
type gesture struct {
	Kind                string
	Channel, Thread, TS string
	Text, Action        string
	Home                bool // Action is on the Home tab, not in a modal
	Values              []string
	Files               []Upload
}

func (s webPage) serveGesture(w http.ResponseWriter, r *http.Request) {
	var g gesture
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxGesture)).Decode(&g)
	if err == nil {
		err = s.perform(r.PathValue("user"), g)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	}
}

func (s webPage) perform(user string, g gesture) error {
	s.mu.Lock()
	known := s.user(user) != nil
	stored := s.message(g.Channel, g.TS)
	var m Message
	if stored != nil {
		m = *stored
	}
	s.mu.Unlock()
	view, open := s.Modal(user)
	if g.Home {
		view, open = s.Home(user)
	}
	switch {
	case !known:
		return errors.New("there is no such person")
	case g.Kind == "type":
		return s.typeIn(user, g)
	case g.Kind == "home":
		return s.OpenHome(user).Wait()
	case g.Kind == "click" && stored != nil:
		return s.Click(user, m, g.Action, g.Values...).Wait()
	case g.Kind == "shortcut" && stored != nil:
		return s.Shortcut(user, m, g.Action).Wait()
	case g.Kind == "act" && open:
		return s.Act(user, view, g.Action, g.Values...).Wait()
	case g.Kind == "submit" && open:
		return s.Submit(user, view, g.Values...).Wait()
	case g.Kind == "close":
		s.CloseModal(user)
		return nil
	}
	return errors.New("that is no longer there")
}

// typeIn sends what was typed in a message box, marked up as Slack would deliver it.
func (s webPage) typeIn(user string, g gesture) error {
	typed := strings.TrimSpace(g.Text)
	s.mu.Lock()
	command := s.command
	text := regexp.MustCompile(`https?://[!-~]*[\w/=#]|\B[@＠#]\w+`).ReplaceAllStringFunc(Escape(typed), func(word string) string {
		if strings.HasPrefix(word, "http") {
			return "<" + word + ">"
		}
		for _, c := range s.channels {
			if word == "#"+c.Name && c.has(user) {
				return "<#" + c.ID + "|" + c.Name + ">"
			}
		}
		for _, u := range s.users {
			if strings.EqualFold(strings.TrimLeft(word, "@＠"), u.Name) {
				return "<@" + u.ID + ">"
			}
		}
		return word
	})
	s.mu.Unlock()

	slash := regexp.MustCompile(`(?s)^(/[\pL\pN_-]+)(?:[\s\pZ]+(.*))?$`).FindStringSubmatch(text)
	switch {
	case slash == nil:
		_, delivery := s.Say(Post{User: user, Channel: g.Channel, Thread: g.Thread, Text: text, Files: g.Files})
		if delivery.slack == nil { // it was refused; else the message stands, whether or not the bot hears of it
			return delivery.Wait()
		}
		return nil
	case !strings.EqualFold(slash[1], command):
		return fmt.Errorf("%s is not a command here: try %s", slash[1], command)
	case g.Thread != "":
		return errors.New("commands do not work in threads: reply in plain words, or mention @Dossier")
	case len(g.Files) > 0:
		return errors.New("a command cannot carry files: attach them to a reply in its thread, or to a mention of @Dossier")
	}
	return s.Command(user, g.Channel, slash[2]).Wait()
}

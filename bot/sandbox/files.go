package sandbox

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// shareDelay is how long a completed upload takes to show. Slack shares files
// in the background, so a later post can overtake one.
const shareDelay = 30 * time.Millisecond

// A File describes an upload.
type File struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Title       string `json:"title"`
	Filetype    string `json:"filetype"`
	User        string `json:"user"`
	Size        int    `json:"size"`
	URL         string `json:"url_private"`
	DownloadURL string `json:"url_private_download"`
	Permalink   string `json:"permalink"`
	// Shares is filled in by files.info: "public" or "private", then the channel.
	Shares map[string]map[string][]share `json:"shares,omitempty"`
}

type share struct {
	TS     string `json:"ts"`
	Thread string `json:"thread_ts,omitempty"`
}

type storedFile struct {
	File
	data      []byte
	completed bool
	shown     *Message // the message that shares it
}

// FileData returns a file's bytes, or nil if it was deleted.
func (s *Slack) FileData(id string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.files[id]
	if f != nil {
		return f.data
	}
	return nil
}

// BanFileTypes has uploads of these types, such as "html", refused, as an administrator can. They are refused at the last step.
func (s *Slack) BanFileTypes(types ...string) {
	defer s.edit()()
	s.bannedTypes = slices.Clone(types)
}

func (s *Slack) newFile(user, name string, size int) *storedFile {
	id := s.newID("F")
	f := &storedFile{File: File{
		ID: id, Name: name, Title: name, Filetype: strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")), User: user, Size: size,
		URL: s.URL + "/files/" + id, DownloadURL: s.URL + "/files/" + id, Permalink: s.URL + "/page/files/" + id,
	}}
	s.files[id] = f
	return f
}

// addWithFiles stores a message that shares files.
func (s *Slack) addWithFiles(m Message, files []*storedFile) Message {
	for _, f := range files {
		m.Subtype = "file_share"
		m.Files = append(m.Files, f.File)
	}
	m = s.add(m)
	for _, f := range files {
		f.shown = s.message(m.Channel, m.TS)
	}
	return m
}

func (s webAPI) filesGetUploadURL(call Call) (reply, error) {
	size, _ := strconv.Atoi(call.Params.Get("length"))
	if size <= 0 || call.Params.Get("filename") == "" {
		return reply{}, refusal("invalid_arguments")
	}
	f := s.newFile(BotUser, call.Params.Get("filename"), size)
	return reply{FileID: f.ID, UploadURL: s.URL + "/upload/" + f.ID}, nil
}

func (s webAPI) serveUpload(w http.ResponseWriter, r *http.Request) {
	body := r.Body
	part, _, err := r.FormFile("file")
	if err == nil {
		body = part
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	s.answer(w, Call{Method: "upload", Params: url.Values{"file": {r.PathValue("id")}}}, func(Call) (reply, error) {
		f := s.files[r.PathValue("id")]
		if err != nil || f == nil || f.completed || len(data) != f.Size {
			return reply{}, refusal("invalid_upload")
		}
		f.data = data
		return reply{}, nil
	})
}

func (s webAPI) filesCompleteUpload(call Call) (r reply, err error) {
	p := call.Params
	var listed []File
	if json.Unmarshal([]byte(p.Get("files")), &listed) != nil || len(listed) == 0 {
		return r, refusal("invalid_arguments")
	}
	c, err := s.joined(p.Get("channel_id"))
	if err != nil {
		return r, err
	}
	if c.ReadOnly || c.Archived {
		return r, refusal("posting_to_channel_denied")
	}
	m := Message{Channel: c.ID, Thread: p.Get("thread_ts"), User: BotUser, Text: p.Get("initial_comment")}
	if m.Text == "" && p.Has("blocks") {
		m, err = compose(m, call, maxText)
		if err != nil {
			return r, err
		}
	}
	var files []*storedFile
	for _, l := range listed {
		f := s.files[l.ID]
		if f == nil || f.data == nil || f.completed { // an upload can be completed only once
			return r, refusal("file_not_found")
		}
		if slices.Contains(s.bannedTypes, f.Filetype) {
			return r, refusal("file_type_not_allowed")
		}
		files = append(files, f)
	}
	for i, f := range files {
		f.completed = true
		if listed[i].Title != "" {
			f.Title = listed[i].Title
		}
		r.Files = append(r.Files, f.File)
	}
	s.spawn(func() {
		time.Sleep(shareDelay)
		defer s.edit()()
		files = slices.DeleteFunc(files, func(f *storedFile) bool { return s.files[f.ID] == nil })
		if len(files) > 0 {
			s.announce(event{Message: s.addWithFiles(m, files)})
		}
	})
	return r, nil
}

func (s webAPI) filesInfo(call Call) (reply, error) {
	f := s.files[call.Params.Get("file")]
	if f == nil || !f.completed {
		return reply{}, refusal("file_not_found")
	}
	info := f.File
	m := f.shown
	if m != nil && s.message(m.Channel, m.TS) != nil {
		kind := "public"
		c := s.channel(m.Channel)
		if c.Private || c.IM {
			kind = "private"
		}
		info.Shares = map[string]map[string][]share{kind: {m.Channel: {{m.TS, m.Thread}}}}
	}
	return reply{File: &info}, nil
}

func (s webAPI) filesDelete(call Call) (reply, error) {
	f := s.files[call.Params.Get("file")]
	switch {
	case f == nil:
		return reply{}, refusal("file_not_found")
	case f.User != BotUser:
		return reply{}, refusal("cant_delete_file")
	}
	delete(s.files, f.ID)
	m := f.shown
	if m != nil && s.message(m.Channel, m.TS) != nil {
		m.Files = slices.DeleteFunc(slices.Clone(m.Files), func(shared File) bool { return shared.ID == f.ID })
		if m.String() == "" {
			s.remove(m)
		}
	}
	return reply{}, nil
}

func (s webAPI) serveDownload(w http.ResponseWriter, r *http.Request) {
	s.answer(w, Call{Method: "download", Params: url.Values{"file": {r.PathValue("id")}}}, func(Call) (reply, error) {
		f := s.files[r.PathValue("id")]
		switch {
		case r.Header.Get("Authorization") != "Bearer "+s.BotToken:
			return reply{}, refusal("not_authed")
		case f == nil:
			return reply{}, refusal("file_not_found")
		}
		return reply{bytes: append([]byte{}, f.data...)}, s.need("files:read")
	})
}

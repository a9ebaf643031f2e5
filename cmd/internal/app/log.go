package app

import (
	"cmp"
	"io"
	"log/slog"
	"net/url"
	"strings"
)

// Logger returns the operator's log. Packages keep secrets out of it; it also blanks any that a library lets slip.
func (s Settings) Logger(w io.Writer) *slog.Logger {
	level, _ := s.logLevel() // Parse has checked it
	options := &slog.HandlerOptions{Level: level}
	if s.LogJSON {
		return slog.New(slog.NewJSONHandler(s.Redact(w), options))
	}
	return slog.New(slog.NewTextHandler(s.Redact(w), options))
}

func (s Settings) logLevel() (level slog.Level, err error) {
	err = level.UnmarshalText([]byte(cmp.Or(s.LogLevel, "error")))
	return level, err
}

// Redact returns a writer that blanks the configured keys, tokens and passwords within each write.
func (s Settings) Redact(w io.Writer) io.Writer {
	secrets := []string{s.OpenAIKey, s.TavilyKey, s.BotToken, s.AppToken}
	for _, address := range []string{s.RedisURL, s.OpenAIURL, s.SearxngURL, s.WikipediaURL, s.Proxy} {
		if u, err := url.Parse(address); err == nil {
			password, _ := u.User.Password()
			secrets = append(secrets, password)
		}
	}
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= 8 { // local servers take a placeholder, such as "ollama", that is also a word
			pairs = append(pairs, secret, "[secret]")
		}
	}
	return redactor{w, strings.NewReplacer(pairs...)}
}

type redactor struct {
	w       io.Writer
	secrets *strings.Replacer
}

func (r redactor) Write(p []byte) (int, error) {
	_, err := io.WriteString(r.w, r.secrets.Replace(string(p)))
	return len(p), err
}

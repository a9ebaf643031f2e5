package app

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenAIsSearchIsADefaultOnlyBesideItsOwnModels(t *testing.T) {
	for _, c := range []struct {
		model ModelSettings
		want  string
	}{
		{ModelSettings{OpenAIKey: "k"}, "wikipedia openai"},
		{ModelSettings{OpenAIKey: "k", OpenAIURL: "https://api.openai.com/v1/"}, "wikipedia openai"},
		{ModelSettings{OpenAIKey: "k", OpenAIURL: "https://models.example.com/v1"}, "wikipedia"},
		{ModelSettings{OpenAIKey: "k", Model: QuotesModel}, "wikipedia"},
		{ModelSettings{}, "wikipedia"},
	} {
		s := Settings{ModelSettings: c.model, HostSettings: HostSettings{DataDir: t.TempDir()}}
		sources, err := s.OpenSources(nil, nil, slog.New(slog.DiscardHandler)) // It makes no request.
		if err != nil {
			t.Fatal(err)
		}
		public, _ := sources.Library.Providers()
		if got := strings.Join(public, " "); got != c.want || sources.Close() != nil {
			t.Errorf("with %+v, the sources are %q, want %q", c.model, got, c.want)
		}
	}
}

func TestAnAudienceThatWouldBeReadAsACommentIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte("DOSSIER_DOCS_AUDIENCE=#leadership\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readDotEnv(path, []string{"DOSSIER_DOCS_AUDIENCE"}); err == nil || !strings.Contains(err.Error(), "without it") {
		t.Errorf("readDotEnv = %v", err)
	}
}

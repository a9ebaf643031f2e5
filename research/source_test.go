package research_test

import (
	"strings"
	"testing"

	"dossier/research"
)

func TestAnAudienceIsReadAsPeopleTypeIt(t *testing.T) {
	audience, err := research.ParseAudience([]string{" #Eng ", "＃経営", "sales", "C012AB3", "#everyone", "Terminal"})
	if err != nil || audience.IsEveryone() {
		t.Fatalf("ParseAudience = %q, %v", audience, err)
	}
	for name, want := range map[string]bool{"eng": true, "経営": true, "sales": true, "everyone": true, "terminal": false, "en": false, "": false} {
		if audience.Has("C999", name) != want {
			t.Errorf("Has(%q) is not %t", name, want)
		}
	}
	if !audience.Has("C012AB3", "renamed") {
		t.Error("a channel is not known by its ID")
	}
	for _, wrong := range [][]string{nil, {""}, {"#"}, {"eng, sales"}, {"*"}} {
		if _, err := research.ParseAudience(wrong); err == nil || !strings.Contains(err.Error(), "list channels") {
			t.Errorf("ParseAudience(%q) = %v, want advice", wrong, err)
		}
	}
}

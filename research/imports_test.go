package research_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	// Each package, and those below it, may import only these of ours. The first match counts.
	type rule struct {
		from    string
		allowed []string
	}
	words := []string{"research", "research/evidence", "research/check", "research/figures", "research/language", "research/phrase", "research/watch"}
	stages := slices.Concat(words, []string{
		"research/stage", "research/gather", "research/judge", "research/investigate", "research/compose", "research/amend", "research/grid",
	})
	stages = append(stages, "research/revisit")
	rules := []rule{
		{"research/evidence", nil},
		{"research/phrase", nil},
		{"research/wait", nil},
		{"research/language", []string{"research/evidence"}},
		{"research/figures", []string{"research/evidence", "research/language"}},
		{"research/check", []string{"research/evidence", "research/figures", "research/language"}},
		// What runs a run knows nothing of how research is done.
		{"research/watch", []string{"research"}},
		{"research/journal", words},
		{"research/budget", append(words, "research/journal")},
		{"research/engine", append(words, "research/journal", "research/budget", "research/stage")},
		// A stage knows nothing of what runs it, and reaches models and sources only through their ports.
		{"research/stage/stagetest", []string{"research", "research/"}},
		{"research/stage", words},
		{"research/gather", append(words, "research/stage")},
		{"research/judge", append(words, "research/stage")},
		{"research/revisit", stages},
		{"research/investigate", stages},
		{"research/compose", stages},
		{"research/grid", stages},
		{"research/amend", stages},
		{"research/method", stages},
		{"research/digest", stages},
		{"research/cite", words},
		{"research/wording", append(words, "research/cite")},
		{"research/render", append(words, "research/cite", "research/wording")},
		{"research/source/mcp", []string{"research", "research/source/mcp"}},
		{"research/", append(words, "research/provider", "research/read", "research/wording", "research/source/")},
		{"research", []string{"research/evidence", "research/check"}},
		{"store", []string{"research", "store", "store/"}},
		{"bot/sandbox", []string{"bot/sandbox"}},
		{"bot", []string{"bot/", "manifests/", "research", "research/"}},
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "dossier/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := 0
	for line := range strings.Lines(string(listing)) {
		imports := strings.Fields(line)
		name := strings.TrimPrefix(imports[0], "dossier/")
		i := slices.IndexFunc(rules, func(r rule) bool { return strings.HasPrefix(name, r.from) })
		if i < 0 {
			continue
		}
		packages++
		for _, imported := range imports[1:] {
			ours, isOurs := strings.CutPrefix(imported, "dossier/")
			allowed := slices.ContainsFunc(rules[i].allowed, func(a string) bool {
				return ours == a || strings.HasSuffix(a, "/") && strings.HasPrefix(ours, a)
			})
			plumbing := imported == "net/http" || strings.Contains(imported, "slack") || strings.Contains(imported, "redis")
			allowed = allowed || ours == "research/wait"
			if isOurs && !allowed || name == "research" && plumbing {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
	if packages < len(rules) {
		t.Errorf("only %d packages were looked at", packages)
	}
}

// Whoever holds the library can send any words to a public provider, so only the keeper of privacy may.
func TestOnlyGatherHoldsTheLibrary(t *testing.T) {
	module := os.DirFS("..")
	var holders []string
	err := fs.WalkDir(module, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "cmd/") {
			return err
		}
		text, err := fs.ReadFile(module, name)
		if strings.Contains(string(text), "research.Library") {
			holders = append(holders, path.Dir(name))
		}
		return err
	})
	want := []string{"research/gather", "research/source", "research/stage/stagetest"}
	if err != nil || !slices.Equal(slices.Compact(holders), want) {
		t.Errorf("research.Library is mentioned in %q (%v), want only %q", holders, err, want)
	}
}

package research_test

import (
	"os/exec"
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
	rules := []rule{
		{"research/evidence", nil},
		{"research/phrase", nil},
		{"research/check", []string{"research/evidence"}},
		{"research/", []string{"research", "research/"}},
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
			if isOurs && !allowed || name == "research" && plumbing {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
	if packages < len(rules) {
		t.Errorf("only %d packages were looked at", packages)
	}
}

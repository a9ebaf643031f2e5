package folder

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/render"
)

// wantRead checks which files the index holds, and that Read refuses each of the others without calling it gone.
func (f fixture) wantRead(x *Index, files map[string]string, want ...string) {
	f.Helper()
	f.must(x.Build(f.Context(), nil))
	passages, err := x.Whole(f.Context(), 100)
	f.must(err)
	var got []string
	for _, p := range passages {
		got = append(got, p.Source.URL)
	}
	if !slices.Equal(slices.Compact(got), want) {
		f.Errorf("the index holds %q, want %q", got, want)
	}
	for path := range files {
		_, err := x.Read(f.Context(), path)
		if (err == nil) != slices.Contains(want, path) || errors.Is(err, research.ErrGone) {
			f.Errorf("Read(%s): %v", path, err)
		}
	}
}

func (f fixture) wantSkipped(x *Index, want string) {
	f.Helper()
	got := fmt.Sprint(x.Unread().Skipped)
	if got != want {
		f.Errorf("skipped %s, want %s", got, want)
	}
}

func TestWhatGitIgnoresIsNotRead(t *testing.T) {
	files := map[string]string{
		".gitignore":        "\ufeff# local\r\nprivate.txt\r\nvenv/\r\n/top.md\r\n*.csv\r\n!kept.csv\r\n",
		".git/info/exclude": "mine.md",
		"sub/.gitignore":    "drafts/**\n!private.txt",
	}
	for path := range strings.FieldsSeq(
		"a.md private.txt venv/lib/x.md top.md mine.md b.csv kept.csv drafts/d.md sub/top.md sub/private.txt sub/drafts/e.md") {
		files[path] = "Some text."
	}
	f := newFixture(t, files)
	f.must(os.Symlink("private.txt", f.at("alias.txt")))
	files["alias.txt"] = ""
	x := f.open()
	f.wantRead(x, files, "a.md", "drafts/d.md", "kept.csv", "sub/private.txt", "sub/top.md")
	f.wantSkipped(x, "[{ignored 7}]")

	f.write(".gitignore", "*\n!a.md")
	f.wantRead(x, files, "a.md")
}

func TestAFolderInACheckoutFollowsTheRulesAboveItUnlessTheyIgnoreIt(t *testing.T) {
	checkout := newFixture(t, map[string]string{
		".git/HEAD": "", ".gitignore": "*.txt\n/site/docs/old.md\nbuild/", "site/.gitignore": "draft.md",
		"site/docs/a.md": "Text.", "site/docs/b.txt": "Text.", "site/docs/old.md": "Text.", "site/docs/draft.md": "Text.",
		"build/c.md": "Text.",
	})
	f := checkout
	f.dir = checkout.at("site/docs")
	f.wantRead(f.open(), map[string]string{"b.txt": "", "old.md": "", "draft.md": ""}, "a.md")
	f.dir = checkout.at("build")
	f.wantRead(f.open(), nil, "c.md")
}

func TestCredentialsAreNotReadButDocumentsAboutThemAre(t *testing.T) {
	const keyHead = "-----BEGIN OPENSSH " + "PRIVATE KEY-----"
	files := map[string]string{
		".env": "A=1", "Passwords.TXT": "Text.", "deploy/secrets.txt": "Text.", "credentials.csv": "a,b\n1,2",
		"server.txt":  keyHead + "\r\n" + strings.Repeat("QUJD", 17),
		"deploy.sh":   "KEY='" + keyHead + "\n" + strings.Repeat("QUJD", 17),
		"shop-1.json": `{"private_key": "` + keyHead + `\n` + strings.Repeat("QUJD", 16) + `\n"}`,
		"db.yaml":     "apiVersion: v1\r\nkind: Secret\r\n", ".npmrc.yaml": "a: 1", "app.yaml": "kind: Service",
		"howto.txt": "A key starts with " + keyHead + " and goes on.", "secrets.md": "Text.", "trade-secrets.txt": "Text.",
	}
	f := newFixture(t, files)
	f.must(os.Symlink(".env", f.at("settings.txt")))
	files["settings.txt"] = ""
	x := f.open()
	f.wantRead(x, files, "app.yaml", "howto.txt", "secrets.md", "trade-secrets.txt")
	f.wantSkipped(x, "[{credentials 7} {link 1}]")

	for name, want := range map[string]bool{
		"prod.env": true, "tls.key": true, "id_ed25519": true, "client_secret_42.json": true, "db-secret.prod.yaml": true,
		"aws/credentials": true, "main.tfvars.json": true, "secrets.go": false, "tokenizer.json": false, "secretary.yaml": false,
	} {
		if namesCredentials(name) != want {
			t.Errorf("namesCredentials(%s) is not %v", name, want)
		}
	}
}

func TestOurOwnOutputIsNotEvidence(t *testing.T) {
	run := research.Run{Request: research.Request{Topic: strings.Repeat("tides ", 200)}}
	page, err := render.HTML(run)
	if err != nil {
		t.Fatal(err)
	}
	object, err := render.JSON(run)
	if err != nil {
		t.Fatal(err)
	}
	padding := strings.Repeat("More text. ", 60)
	files := map[string]string{
		"report.md": render.Markdown(run), "report.html": string(page), "report.json": string(object),
		"windows.md": "\ufeff" + strings.ReplaceAll(render.Markdown(run), "\n", "\r\n"),
		"manual.md":  padding + research.OutputMark + padding,
	}
	f := newFixture(t, files)
	f.wantRead(f.open(), files, "manual.md")
	reopened := f.open()
	f.wantRead(reopened, files, "manual.md")
	f.wantSkipped(reopened, "[{own-output 4}]")
}

func TestSkippedFilesAreCountedByKindAndNamedOnlyIfTheyMayMatter(t *testing.T) {
	f := newFixture(t, map[string]string{
		"a.txt": "Apples.", "1.png": "", "2.PNG": "", "blob": "\x00",
		"hr/layoff_list_2026.txt": "Caf\xe9.", "pricing.odt": "", "就業規則.odt": "", "old board pricing notes.odt": "",
	})
	f.must(os.Symlink(t.TempDir(), f.at("linked")))
	x := f.open()
	f.must(x.Build(t.Context(), nil))
	f.wantSkipped(x, "[{.odt 3} {.png 2} {link 1} {no-extension 1} {unreadable 1}]")
	for query, want := range map[string]string{
		"apples in 2026": "", "our pricing": "pricing.odt", "layoffs": "hr/layoff_list_2026.txt", "就業規則の休暇": "就業規則.odt",
	} {
		got := ""
		for _, gap := range x.Unread().Matching(query) {
			got += gap.Subject
		}
		if got != want {
			t.Errorf("%q names %q, want %q", query, got, want)
		}
	}
}

func TestBuildReportsProgressOverNewFilesOnly(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "Apples.", "b.txt": "Bananas."})
	x := f.open()
	totals := map[int]int{}
	note := func(done, total int) { totals[done] = total }
	f.must(x.Build(t.Context(), note))
	f.write("c.txt", "Cherries.")
	f.must(x.Build(t.Context(), note))
	if !maps.Equal(totals, map[int]int{1: 1, 2: 2}) {
		t.Errorf("totals by files done = %v", totals)
	}
}

func TestTheIndexOfAnEarlierReleaseIsDeleted(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "Apples."})
	f.wantFound(f.open(), "apples", "a.txt")
	x := f.open()
	f.must(os.WriteFile(x.store.pathOf(1), []byte("a password"), 0o600))
	f.wantFound(x, "apples", "a.txt")
	if _, err := os.Stat(x.store.pathOf(1)); err == nil {
		t.Error("it is still there")
	}
}

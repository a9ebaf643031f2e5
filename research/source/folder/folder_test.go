package folder

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
)

// A fixture is a folder of documents, and the data directory for its index.
type fixture struct {
	testing.TB
	dir, dataDir string
}

func newFixture(t testing.TB, files map[string]string) fixture {
	f := fixture{t, t.TempDir(), filepath.Join(t.TempDir(), "my data? #1")}
	for path, text := range files {
		f.write(path, text)
	}
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) at(path string) string { return filepath.Join(f.dir, path) }

func (f fixture) write(path, text string) {
	f.must(os.MkdirAll(filepath.Dir(f.at(path)), 0o755))
	f.must(os.WriteFile(f.at(path), []byte(text), 0o644))
}

func (f fixture) open() *Index {
	f.Helper()
	reader, err := read.New(read.Config{})
	f.must(err)
	x, err := Open(f.dir, f.dataDir, reader)
	f.must(err)
	f.Cleanup(func() { x.Close() })
	return x
}

func (f fixture) wantFound(x *Index, query string, want ...string) {
	f.Helper()
	hits, err := x.Search(f.Context(), query, 10, true)
	var got []string
	for _, hit := range hits {
		got = append(got, hit.Source.URL)
	}
	if err != nil || !slices.Equal(got, want) {
		f.Errorf("Search(%q) = %q, %v; want %q", query, got, err, want)
	}
}

func TestHitsAreThePrivatePassagesThatReadGives(t *testing.T) {
	f := newFixture(t, map[string]string{
		"plans/潮汐 計画.MD": "# Plan\n\nUpdated: 2024-05-03\n\n## Gates\n\nThe sluice opens at dawn.", "b.txt": "Nothing.",
	})
	x := f.open()
	hits, err := x.Search(t.Context(), "opening sluices", 5, false)
	f.must(err)
	want := evidence.Source{URL: "plans/潮汐 計画.MD", Title: "Plan", Date: "2024-05-03", Provider: "docs", Private: true}
	if len(hits) != 1 || hits[0].Source != want {
		t.Fatalf("hits = %+v, want one from %+v", hits, want)
	}
	doc, err := x.Read(t.Context(), want.URL)
	f.must(err)
	if !slices.ContainsFunc(doc.Passages(), func(p evidence.Passage) bool { return p.ID == hits[0].ID && p.Text == hits[0].Text }) {
		t.Errorf("%+v is not among the document's passages", hits[0])
	}
	if layout, err := x.Layout(t.Context(), want.URL); !slices.Equal(layout, []string{"Plan", "Gates"}) {
		t.Errorf("Layout = %q, %v", layout, err)
	}
}

func TestQueriesAreWordsInAnyLanguageAndNeverSyntax(t *testing.T) {
	f := newFixture(t, map[string]string{
		"1.txt": "量子計算は速い。", "2.txt": "緑茶を飲む。", "3.txt": "We write C++ daily.", "4.txt": "Vitamin C helps.",
		"5.txt": "Barrage turbines spin.", "6.txt": "Wind turbines spin.", "7.txt": "Lunch is late.",
	})
	x := f.open()
	f.wantFound(x, "量子", "1.txt")
	f.wantFound(x, "茶", "2.txt")
	f.wantFound(x, "c++", "3.txt")
	f.wantFound(x, `"barrage* NOT terms:(turbine`, "5.txt", "6.txt")
	f.wantFound(x, `" - ?`)
}

func TestALargeFolderIsSearchedByThePassagesThatHoldTheMostAndRarestWords(t *testing.T) {
	f := newFixture(t, map[string]string{"z/both.txt": "Report on tide gates.", "z/rare.txt": "Report on a sluice."})
	for i := range 10 {
		f.write(fmt.Sprint("tide", i, ".txt"), fmt.Sprint("Report on tide ", i))
		f.write(fmt.Sprint("gate", i, ".txt"), fmt.Sprint("Report on gate ", i))
		f.write(fmt.Sprint("other", i, ".txt"), fmt.Sprint("Report ", i))
	}
	x := f.open()
	x.store.limit = workLimit{passedOver: 25, scored: 2}
	f.wantFound(x, "report tide gate sluice", "z/rare.txt", "z/both.txt")
	if hits, err := x.Search(t.Context(), "report", 10, false); len(hits) != 2 {
		t.Errorf("a word that every passage holds gives %d hits, %v", len(hits), err)
	}
}

func TestCopiesOfAFileAreFoundOnce(t *testing.T) {
	f := newFixture(t, map[string]string{"a/plan.txt": "The sluice opens.", "b/plan.txt": "The sluice opens."})
	if hits, err := f.open().Search(t.Context(), "sluice", 5, false); len(hits) != 1 {
		t.Errorf("hits = %+v, %v", hits, err)
	}
}

func TestAddedChangedAndDeletedFilesAreNoticed(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "Apples.", "b.txt": "Bananas."})
	x := f.open()
	f.wantFound(x, "apples", "a.txt")
	f.write("a.txt", "Apricots.")
	f.write("new/c.txt", "Cherries.")
	f.must(os.Remove(f.at("b.txt")))
	f.wantFound(x, "apples bananas")
	f.wantFound(x, "apricots", "a.txt")
	f.wantFound(x, "cherries", "new/c.txt")
	if _, err := x.Read(t.Context(), "b.txt"); !errors.Is(err, research.ErrGone) {
		t.Errorf("Read of a deleted file: %v", err)
	}
	f.must(os.RemoveAll(f.dir))
	if _, err := x.Read(t.Context(), "a.txt"); err == nil || errors.Is(err, research.ErrGone) {
		t.Errorf("Read with the folder missing, as when unmounted: %v", err)
	}
}

func TestAnUnchangedFileIsNotReadAgain(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "Apples."})
	first := f.open()
	f.wantFound(first, "apples", "a.txt")
	f.must(first.Close())
	info, err := os.Stat(f.at("a.txt"))
	f.must(err)
	f.write("a.txt", "Grapes.") // the same size and, below, the same time: only reading it would tell
	f.must(os.Chtimes(f.at("a.txt"), info.ModTime(), info.ModTime()))
	f.wantFound(f.open(), "apples", "a.txt")
}

func TestHiddenFilesAndLinksThatLeaveAreNeverRead(t *testing.T) {
	outside := newFixture(t, map[string]string{"out.txt": "Secret."})
	f := newFixture(t, map[string]string{".notes.txt": "Secret.", ".git/a.txt": "Secret.", "~$lock.txt": "Secret.", "..data/v1": "Mounted."})
	relative, err := filepath.Rel(f.dir, outside.at("out.txt"))
	f.must(err)
	for name, target := range map[string]string{
		"abs.txt": outside.at("out.txt"), "rel.txt": relative, "dir": outside.dir, "loop": ".", "in.txt": "..data/v1",
	} {
		f.must(os.Symlink(target, f.at(name)))
	}
	x := f.open()
	f.wantFound(x, "secret mounted", "in.txt")
	for _, path := range []string{".notes.txt", ".git/a.txt", "abs.txt", "rel.txt", "dir/out.txt", relative, outside.at("out.txt")} {
		if doc, err := x.Read(t.Context(), path); err == nil {
			t.Errorf("Read(%s) = %q", path, doc.Text())
		}
	}
}

func TestUnreadableFilesAreNamedUntilTheyAreMended(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "Apples.", "latin.txt": "Caf\xe9.", "slides.ODP": "PK", "logo.png": "PNG"})
	f.wantFound(f.open(), "apples", "a.txt")
	x := f.open()
	f.wantFound(x, "apples", "a.txt")
	gaps := x.Unread().Failed
	if len(gaps) != 2 || gaps[0].Subject != "latin.txt" || !strings.Contains(gaps[0].Detail, "UTF-8") || gaps[1].Subject != "slides.ODP" {
		t.Errorf("Unreadable = %+v", gaps)
	}
	f.write("latin.txt", "Café.")
	f.wantFound(x, "café", "latin.txt")
	gaps = x.Unread().Failed
	if len(gaps) != 1 {
		t.Errorf("Unreadable after the mend = %+v", gaps)
	}
}

func TestAFolderWithNothingToReadIsAClearProblem(t *testing.T) {
	f := newFixture(t, map[string]string{"images/logo.png": "PNG", "latin.txt": "Caf\xe9."})
	want := func(err error, words string) {
		t.Helper()
		if p := research.ProblemOf(err); p.Cause != research.CauseInput || !strings.Contains(p.Detail, words) {
			t.Errorf("error = %v, want %q", err, words)
		}
	}
	for path, words := range map[string]string{"missing": "does not exist", "latin.txt": "is not a folder", "images": "1 .png"} {
		_, err := Open(f.at(path), f.dataDir, nil)
		want(err, words)
	}
	_, err := f.open().Search(t.Context(), "café", 5, false)
	want(err, "latin.txt: it is not text in UTF-8")
}

func TestALostOrDamagedIndexIsBuiltAgain(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "Apples."})
	x := f.open()
	f.wantFound(x, "apples", "a.txt")
	f.must(os.RemoveAll(f.dataDir))
	f.wantFound(x, "apples", "a.txt")
	f.must(x.Close())
	f.must(os.WriteFile(x.store.path, []byte(strings.Repeat("not a database ", 500)), 0o600))
	f.wantFound(f.open(), "apples", "a.txt")
}

func TestSeveralOwnersCanBuildOneIndexAtOnce(t *testing.T) {
	f := newFixture(t, nil)
	for i := range 50 {
		f.write(fmt.Sprint(i, ".txt"), fmt.Sprintf("Station s%d reports.", i))
	}
	var searches sync.WaitGroup
	for range 3 {
		x := f.open()
		for i := range 4 {
			searches.Go(func() { f.wantFound(x, fmt.Sprint("s", i), fmt.Sprint(i, ".txt")) })
		}
	}
	searches.Wait()
	x := f.open()
	f.wantFound(x, "s49", "49.txt")
	var passages int
	if f.must(x.store.db.QueryRow(`SELECT count(*) FROM search WHERE search MATCH 'station'`).Scan(&passages)); passages != 50 {
		t.Errorf("the index has %d passages, want 50", passages)
	}
}

func TestSearchesShareTheScanThatIsRunning(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "Apples."})
	x := f.open()
	x.store.writing.Lock() // holds up the first scan
	first := x.scanFor(time.Now(), false, nil)
	second := x.scanFor(time.Now(), true, nil)
	x.store.writing.Unlock()
	if first != second {
		t.Error("a second scan began beside the first")
	}
}

// BenchmarkFolder uses documents of about 6 KB, whose words are as unevenly common as a language's.
func BenchmarkFolder(b *testing.B) {
	for _, documents := range []int{1000, 10000} {
		b.Run(fmt.Sprint(documents), func(b *testing.B) {
			zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 20, 100000)
			sentence := func() (s string) {
				for range 10 {
					s += fmt.Sprintf(" w%dx", zipf.Uint64())
				}
				return "The" + s + ". "
			}
			f := newFixture(b, nil)
			for i := range documents {
				text := "# " + sentence()
				for range 20 {
					text += "\n\n" + sentence() + sentence() + sentence() + sentence()
				}
				f.write(fmt.Sprintf("%d/%d.md", i/200, i), text)
			}
			search := func(x *Index) {
				if hits, err := x.Search(b.Context(), sentence(), 40, false); len(hits) == 0 {
					b.Error("no hits:", err)
				}
			}
			reopen := func() {
				x := f.open()
				search(x)
				f.must(x.Close())
			}
			b.Run("index", func(b *testing.B) {
				for b.Loop() {
					f.must(os.RemoveAll(f.dataDir))
					reopen()
				}
			})
			b.Run("reopen", func(b *testing.B) {
				for b.Loop() {
					reopen()
				}
			})
			b.Run("query", func(b *testing.B) {
				x := f.open()
				search(x)
				for b.Loop() {
					search(x)
				}
			})
		})
	}
}

package sqlite

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"dossier/research"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path, research.FormatVersion)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func own(t *testing.T, s *Store, run, event string) research.Lease {
	t.Helper()
	must(t, s.Create(t.Context(), run, false, "start", []byte(event)))
	lease, err := s.Claim(t.Context(), run, time.Minute)
	must(t, err)
	return lease
}

// onDisk returns the bytes of the file and its log.
func onDisk(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	must(t, err)
	log, err := os.ReadFile(path + "-wal")
	if !errors.Is(err, os.ErrNotExist) {
		must(t, err)
	}
	return append(file, log...)
}

func TestTheFilesArePrivateWhateverTheFolderIsCalled(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("permission bits mean nothing on Windows")
	}
	dir := filepath.Join(t.TempDir(), "my data? #1 100% 資料")
	path := filepath.Join(dir, "dossier.db")
	own(t, open(t, path), "r", "start")
	for _, name := range []string{dir, path, path + "-wal", path + "-shm", path + "-reserve"} {
		info, err := os.Stat(name)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestManyMayMakeTheFileAtOnce(t *testing.T) {
	for range 5 {
		path := filepath.Join(t.TempDir(), "dossier.db")
		var openers sync.WaitGroup
		for i := range 8 {
			openers.Go(func() {
				s, err := Open(t.Context(), path, research.FormatVersion)
				if err == nil {
					err = errors.Join(s.Create(t.Context(), fmt.Sprint(i), true, "start", nil), s.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		openers.Wait()
	}
}

func TestANewerFormatIsRefusedAndUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dossier.db")
	running := open(t, path)
	lease := own(t, running, "r", "start")
	later, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = later.ExecContext(t.Context(), fmt.Sprint("PRAGMA user_version = ", research.FormatVersion+1))
	must(t, errors.Join(err, later.Close()))

	for _, err := range []error{running.Ping(t.Context()), running.Delete(t.Context(), lease)} {
		if !errors.Is(err, research.ErrNewerFormat) {
			t.Errorf("a running store says %v, want ErrNewerFormat", err)
		}
	}
	must(t, running.Close())
	before := onDisk(t, path)
	if _, err := Open(t.Context(), path, research.FormatVersion); !errors.Is(err, research.ErrNewerFormat) {
		t.Errorf("Open = %v, want ErrNewerFormat", err)
	}
	if !bytes.Equal(before, onDisk(t, path)) {
		t.Error("the file was changed")
	}
}

func TestAnOlderFormatIsRaisedAndThenRefusedByItsRelease(t *testing.T) {
	ctx := t.Context()
	path := filepath.Join(t.TempDir(), "dossier.db")
	older := open(t, path)
	lease := own(t, older, "r", "start")
	must(t, older.Put(ctx, lease, map[string][]byte{"kept": {1}}))

	newer, err := Open(ctx, path, research.FormatVersion+1)
	must(t, err)
	defer func() { must(t, newer.Close()) }()
	_, opening := Open(ctx, path, research.FormatVersion)
	for _, err := range []error{opening, older.Put(ctx, lease, nil)} {
		if !errors.Is(err, research.ErrNewerFormat) {
			t.Errorf("the older release got %v, want ErrNewerFormat", err)
		}
	}
	must(t, newer.Put(ctx, lease, map[string][]byte{"added": {2}}))
	if facts, err := newer.Facts(ctx, "r"); err != nil || len(facts) != 2 {
		t.Errorf("Facts = %v, %v; want the old one and the new", facts, err)
	}
}

func TestAFileOfAnotherKindIsNamedAndUntouched(t *testing.T) {
	path, notes := filepath.Join(t.TempDir(), "dossier.db"), bytes.Repeat([]byte("somebody's notes\n"), 100)
	must(t, os.WriteFile(path, notes, 0o600))
	if _, err := Open(t.Context(), path, research.FormatVersion); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("Open = %v, want an error that names the file", err)
	}
	if !bytes.Equal(notes, onDisk(t, path)) {
		t.Error("the file was changed")
	}
}

func TestADeletedRunsTextIsGoneFromTheDisk(t *testing.T) {
	const runs = 60
	path := filepath.Join(t.TempDir(), "dossier.db")
	s, random := open(t, path), rand.New(rand.NewPCG(3, 2))
	secret := func(run int) string { return fmt.Sprintf("<secret %d>", run) }
	var leases []research.Lease
	for run := range runs {
		leases = append(leases, own(t, s, fmt.Sprint(run), secret(run)))
	}
	for range 1200 { // interleaved and overwritten, so that rows move between pages
		run := random.IntN(runs)
		text := bytes.Repeat([]byte(secret(run)), 1<<random.IntN(10))
		must(t, s.Put(t.Context(), leases[run], map[string][]byte{fmt.Sprint(random.IntN(8)): text, research.EntryKey: text}))
	}
	for _, run := range random.Perm(runs) {
		if !bytes.Contains(onDisk(t, path), []byte(secret(run))) {
			t.Fatalf("run %d is not on disk before it is deleted", run)
		}
		must(t, s.Delete(t.Context(), leases[run]))
		if n := bytes.Count(onDisk(t, path), []byte(secret(run))); n > 0 {
			t.Errorf("run %d left %d copies of its text", run, n)
		}
	}
}

func TestWhatHasExpiredIsRemoved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dossier.db")
	s := open(t, path)
	must(t, s.Cache(t.Context(), "kept", []byte("page"), time.Hour))
	for i := range 3 * cleanRows {
		must(t, s.Cache(t.Context(), fmt.Sprint(i), []byte("page"), 0))
	}
	must(t, s.Close())
	s = open(t, path)
	for start, rows := time.Now(), 0; rows != 1; time.Sleep(5 * time.Millisecond) {
		must(t, s.readers.QueryRowContext(t.Context(), "SELECT count(*) FROM commons").Scan(&rows))
		if time.Since(start) > 10*time.Second {
			t.Fatalf("%d rows are left, want 1", rows)
		}
	}
	_, err := s.Cached(t.Context(), "kept")
	must(t, err)
}

func TestAFailedChangeIsUndoneAndSparesItsBatch(t *testing.T) {
	s, failure := open(t, filepath.Join(t.TempDir(), "dossier.db")), errors.New("half way")
	var writers sync.WaitGroup
	for i := range 50 {
		writers.Go(func() {
			want := []error{nil, failure}[i%2]
			err := s.write(t.Context(), s.routine, func(t transaction) error {
				return errors.Join(t.exec("UPDATE fences SET latest = latest + 1"), want)
			})
			if !errors.Is(err, want) {
				t.Errorf("write = %v, want %v", err, want)
			}
		})
	}
	writers.Wait()
	if fence := own(t, s, "r", "start").Fence; fence != 26 {
		t.Errorf("the next fence is %d, want 26 after 25 changes that held", fence)
	}
}

func TestAFullDiskIsAnErrorThatPasses(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "dossier.db"))
	lease, facts := own(t, s, "r", "start"), map[string][]byte{"small": {1}, "large": make([]byte, 1<<20)}
	limit := func(pages int) {
		_, err := s.writer.ExecContext(t.Context(), fmt.Sprint("PRAGMA max_page_count = ", pages))
		must(t, err)
	}
	limit(50)
	if err := s.Put(t.Context(), lease, facts); !errors.Is(err, research.ErrFull) {
		t.Errorf("Put = %v, want it to say that the disk is full", err)
	}
	if kept, err := s.Facts(t.Context(), "r"); err != nil || len(kept) != 0 {
		t.Errorf("Facts = %d facts, %v; want none", len(kept), err)
	}
	if err := s.Ping(t.Context()); !errors.Is(err, research.ErrFull) {
		t.Errorf("Ping = %v, want ErrFull although a small write would fit", err)
	}
	limit(5000)
	must(t, s.Ping(t.Context()))
	must(t, s.Put(t.Context(), lease, facts))
}

func TestTheReserveIsLentOnlyOnAFullDiskAndTakenBack(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "dossier.db"))
	reserved := func() int64 {
		info, err := os.Stat(s.reservePath())
		must(t, err)
		return info.Size()
	}
	for failure, want := range map[error][]int64{nil: {reserveSize}, research.ErrBusy: {reserveSize}, research.ErrFull: {reserveSize, 0}} {
		var sizes []int64
		_ = s.withReserve(func() error {
			sizes = append(sizes, reserved())
			return failure
		})
		if !slices.Equal(sizes, want) || reserved() != reserveSize {
			t.Errorf("with %v, the reserve held %v at the attempts and %d after; want %v", failure, sizes, reserved(), want)
		}
	}
}

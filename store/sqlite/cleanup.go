package sqlite

import (
	"context"
	"fmt"
	"time"
)

const (
	cleanEvery = time.Minute
	// cleanRows is small because a row may be a whole page, and other writes wait meanwhile.
	cleanRows = 16
	// emptyLogTimeout is short because writes also wait while emptyLog waits for readers.
	emptyLogTimeout = 250 * time.Millisecond
	// rebuildUnder keeps a rebuild, which stops all writes, to a fraction of a second.
	rebuildUnder = 32 << 20
)

// keepCleaning removes expired rows. It starts at once, since a terminal command may not live for a minute.
// What fails is left for the next round: readers already pass over expired rows.
func (s *Store) keepCleaning(life context.Context) {
	tick := time.NewTicker(cleanEvery)
	defer tick.Stop()
	for {
		for s.anyExpired(life) {
			err := s.write(life, s.routine, func(t transaction) error {
				return t.exec("DELETE FROM commons WHERE rowid IN (SELECT rowid FROM commons WHERE expires <= ? LIMIT ?)", now(), cleanRows)
			})
			if err != nil {
				break
			}
		}
		select {
		case <-tick.C:
			s.emptyLog(life)
			s.fillReserve()
		case <-life.Done():
			return
		}
	}
}

func (s *Store) anyExpired(ctx context.Context) (found bool) {
	err := s.readers.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM commons WHERE expires <= ?)", now()).Scan(&found)
	return err == nil && found
}

// rebuild writes a small file afresh. SQLite zeroes a deleted row, but now and
// then leaves a piece of it where it lay before a page was split or merged.
func (s *Store) rebuild(ctx context.Context) {
	var size int64
	const query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
	err := s.readers.QueryRowContext(ctx, query).Scan(&size)
	if err == nil && size < rebuildUnder {
		_, _ = s.writer.ExecContext(ctx, "VACUUM") // the run is deleted even if this fails
	}
}

// emptyLog empties the write-ahead log, which holds old copies of deleted rows.
// If a long reader such as a back-up is in the way, a later round does it.
func (s *Store) emptyLog(ctx context.Context) {
	if _, err := s.storedFormat(ctx, s.readers); err != nil {
		return
	}
	_, _ = s.writer.ExecContext(context.WithoutCancel(ctx), fmt.Sprintf(
		"PRAGMA busy_timeout = %d; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = %d",
		emptyLogTimeout.Milliseconds(), lockTimeout.Milliseconds()))
}

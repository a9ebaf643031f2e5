package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"

	codes "modernc.org/sqlite/lib"

	"dossier/research"
)

const (
	// reserveSize is the disk space that is kept for deleting a run. SQLite writes every page that it
	// frees to its log first, so on a full disk it can delete nothing. Most runs are far smaller than this.
	reserveSize = 8 << 20
	// probeSize is more than a usual write, so that the odd free page does not pass for room.
	probeSize = 1 << 20
)

// asFull turns SQLite's errors for a full disk into research.ErrFull.
func asFull(err error) error {
	switch resultCode(err) {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR_SHMSIZE: // the second is the index of the log, which grows by itself
		return fmt.Errorf("%w: %w", research.ErrFull, err)
	}
	return err
}

// Ping returns an error unless the file takes a write.
func (s *Store) Ping(ctx context.Context) error {
	var probe []byte
	if s.full.Load() {
		probe = make([]byte, probeSize)
	}
	err := s.Cache(ctx, "ping", probe, 0)
	if err == nil && probe != nil {
		s.full.Store(false)
	}
	return err
}

func (s *Store) reservePath() string { return s.path + "-reserve" }

// withReserve does something that an operator needs in order to make room. If the disk is full, it may use the reserve.
func (s *Store) withReserve(do func() error) error {
	err := do()
	if !errors.Is(err, research.ErrFull) || os.Truncate(s.reservePath(), 0) != nil {
		return err
	}
	defer s.fillReserve()
	return do()
}

// fillReserve grows the reserve file to its size, or as far as the disk allows. The store works without it.
func (s *Store) fillReserve() {
	file, err := os.OpenFile(s.reservePath(), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err == nil && info.Size() < reserveSize {
		_, _ = file.WriteAt(make([]byte, reserveSize-info.Size()), info.Size())
	}
}

package history

import (
	"errors"

	"golang.org/x/sync/semaphore"

	"dossier/bot/api"
)

// errNoRoom means that a Memory, or one channel's part of it, is full.
var errNoRoom = errors.New("no room for more messages")

// A Memory caps the bytes that the messages of all channels take together.
type Memory struct {
	free *semaphore.Weighted
	// perChannel keeps one huge channel from leaving nothing for other people's requests.
	perChannel int64
}

// NewMemory returns a memory of so many bytes.
func NewMemory(bytes int64) Memory {
	return Memory{free: semaphore.NewWeighted(bytes), perChannel: bytes / 4}
}

// A share is the part of a Memory that one channel holds.
type share struct {
	of    Memory
	bytes int64
}

// take returns as many of the first messages as there is room for, with errNoRoom if that is not all of them.
func (s *share) take(messages []api.Message) ([]api.Message, error) {
	// With its link, its passage and its entries in the index, a message takes about this much of the heap.
	const perMessage, perByteOfText = 1100, 3
	for i, m := range messages {
		size := int64(perMessage + perByteOfText*len(m.Text))
		if s.bytes+size > s.of.perChannel || !s.of.free.TryAcquire(size) {
			return messages[:i], errNoRoom
		}
		s.bytes += size
	}
	return messages, nil
}

func (s *share) release() {
	s.of.free.Release(s.bytes)
	s.bytes = 0
}

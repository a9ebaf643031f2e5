package read

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"net/http"
	"runtime/debug"
	"strings"

	"golang.org/x/sync/semaphore"
)

const (
	// ordinaryBytes is more than nearly any web page has. Parsing takes up to 40 times a text's size.
	ordinaryBytes = 1 << 20
	// ordinaryPDFBytes is higher, because most of a PDF is pictures and fonts, which are not unpacked.
	ordinaryPDFBytes = 8 << 20
	// hugeBytes is the size from which parsing may take over 100 MB.
	hugeBytes = 3 << 20
	// sharedBytes is how much ordinary text is parsed at once: enough pages to keep every core busy.
	sharedBytes = 2 * ordinaryBytes
	// waitingBytes is how much of large files is in memory before and during parsing. It holds the largest.
	waitingBytes = 64 << 20
)

// A memoryBound limits the memory of all that a Reader reads at once, be it pages, attachments or a folder.
// Large files are parsed one at a time. Ordinary ones share an allowance of their own, so they never queue behind a large one.
//
// A read takes room for its bytes first and a turn to parse second, never the other way, so reads cannot deadlock.
type memoryBound struct {
	waiting, ordinary, large *semaphore.Weighted
}

func newMemoryBound() memoryBound {
	return memoryBound{
		waiting:  semaphore.NewWeighted(waitingBytes),
		ordinary: semaphore.NewWeighted(sharedBytes),
		large:    semaphore.NewWeighted(1),
	}
}

// room waits until size more bytes may be loaded.
func (m memoryBound) room(ctx context.Context, size int64) (release func(), err error) {
	if size <= ordinaryBytes {
		return func() {}, nil
	}
	return take(ctx, m.waiting, min(size, waitingBytes))
}

// turn waits until data may be parsed.
func (m memoryBound) turn(ctx context.Context, f format, data []byte) (release func(), err error) {
	size := unpackedSize(data)
	switch {
	case f == formatPDF && size <= ordinaryPDFBytes:
		return func() {}, nil // the PDF engine has few workers, which bounds these
	case size <= ordinaryBytes:
		return take(ctx, m.ordinary, int64(size))
	case size <= hugeBytes:
		return take(ctx, m.large, 1)
	}
	return m.hugeTurn(ctx)
}

// hugeTurn is a large file's turn, in which garbage is collected eagerly.
func (m memoryBound) hugeTurn(ctx context.Context) (release func(), err error) {
	endTurn, err := take(ctx, m.large, 1)
	if err != nil {
		return nil, err
	}
	relax := collectEagerly()
	return func() {
		relax()
		endTurn()
	}, nil
}

// collectEagerly keeps the process close to the memory that it really uses, until relax is called.
// Left to itself the collector would add half or more to a huge file's tree, and keep that for minutes.
func collectEagerly() (relax func()) {
	const growthPercent = 20
	usual := debug.SetGCPercent(growthPercent)
	return func() {
		debug.FreeOSMemory()
		debug.SetGCPercent(usual)
	}
}

func take(ctx context.Context, from *semaphore.Weighted, amount int64) (release func(), err error) {
	if err := from.Acquire(ctx, amount); err != nil {
		return nil, err
	}
	return func() { from.Release(amount) }, nil
}

// unpackedSize is the size of the XML in an Office file, and of any other file its own size.
// The sizes that an archive declares can be trusted, since archive/zip reads no further than they say.
func unpackedSize(data []byte) uint64 {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return uint64(len(data))
	}
	var size uint64
	for _, part := range archive.File {
		if !strings.Contains(part.Name, "/media/") {
			size += min(part.UncompressedSize64, MaxFileBytes) // so that the sum cannot overflow
		}
	}
	return size
}

// A boundedDownload is the transport of one fetch. Most servers do not say how large
// a page is, so it asks for room only when the body has turned out to be large.
type boundedDownload struct {
	next    http.RoundTripper
	memory  memoryBound
	release func() // nil until it has room
}

func (d *boundedDownload) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := d.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	most := resp.ContentLength
	if most < 0 {
		most = int64(formatOfType(resp.Header.Get("Content-Type"), req.URL.Path).maxBytes())
	}
	resp.Body = &watchedBody{ReadCloser: resp.Body, whenLarge: func() (err error) {
		if d.release == nil {
			d.release, err = d.memory.room(req.Context(), most)
		}
		return err
	}}
	return resp, nil
}

// done gives the room back, once the body has been parsed.
func (d *boundedDownload) done() {
	if d.release != nil {
		d.release()
	}
}

// A watchedBody calls whenLarge before each read past an ordinary size.
type watchedBody struct {
	io.ReadCloser
	whenLarge func() error
	size      int
}

func (b *watchedBody) Read(p []byte) (int, error) {
	if b.size > ordinaryBytes {
		if err := b.whenLarge(); err != nil {
			return 0, err
		}
	}
	n, err := b.ReadCloser.Read(p)
	b.size += n
	return n, err
}

package read

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"dossier/research/evidence"
)

func TestLargeFilesAreLoadedFewAtATimeAndParsedAloneWhileOrdinaryOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &Reader{memory: newMemoryBound()}
		large := []byte("Text." + strings.Repeat(" ", ordinaryBytes))
		var opened, used atomic.Int32
		finish := make(chan struct{})
		open := func() ([]byte, error) { //nolint:unparam // Load needs this form
			opened.Add(1)
			return large, nil
		}
		use := func(evidence.Document) {
			used.Add(1)
			<-finish
		}
		for range 6 {
			go func() { _ = r.Load(t.Context(), "large.txt", maxTextBytes, open, use) }()
		}
		synctest.Wait()
		if opened.Load() != waitingBytes/maxTextBytes || used.Load() != 1 {
			t.Errorf("%d files were opened and %d parsed at once", opened.Load(), used.Load())
		}
		if _, err := r.File(t.Context(), "small.txt", []byte("Text.")); err != nil {
			t.Errorf("an ordinary file: %v", err)
		}
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if _, err := r.File(stopped, "large.txt", large); !errors.Is(err, ErrNotTried) {
			t.Errorf("a file whose wait was stopped: %v", err)
		}
		close(finish)
		synctest.Wait()
		if used.Load() != 6 {
			t.Errorf("%d of 6 files were read in the end", used.Load())
		}
	})
}

func TestAnOfficeFileCountsAsLargeAsItsXML(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range []string{"word/document.xml", "word/media/photo.png"} {
		part, _ := archive.Create(name)
		_, _ = part.Write(make([]byte, 5000))
	}
	if err := archive.Close(); err != nil || unpackedSize(packed.Bytes()) != 5000 {
		t.Errorf("size = %d, %v", unpackedSize(packed.Bytes()), err)
	}
}

// zeroServer answers with so many zeros, and does not say how many.
type zeroServer int

func (n zeroServer) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{ContentLength: -1, Body: io.NopCloser(bytes.NewReader(make([]byte, n)))}, nil
}

func TestADownloadWaitsForRoomOnlyOnceItIsLarge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := newMemoryBound()
		release, _ := memory.room(t.Context(), waitingBytes)
		var finished atomic.Int32
		for _, size := range []zeroServer{ordinaryBytes, 2 * ordinaryBytes} {
			go func() {
				transport := &boundedDownload{next: size, memory: memory}
				defer transport.done()
				req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://example.com/", nil)
				resp, _ := transport.RoundTrip(req)
				defer resp.Body.Close()
				_, _ = io.Copy(io.Discard, resp.Body)
				finished.Add(1)
			}()
		}
		synctest.Wait()
		before := finished.Load()
		release()
		synctest.Wait()
		if before != 1 || finished.Load() != 2 || !memory.waiting.TryAcquire(waitingBytes) {
			t.Errorf("%d downloads finished without room, and %d with it", before, finished.Load())
		}
	})
}

func TestAPageWithTooManyElementsIsRefusedBeforeItIsParsed(t *testing.T) {
	if _, err := parseHTML(strings.Repeat("<p>a", maxNodes/2+1)); !errors.Is(err, errTooManyNodes) {
		t.Errorf("error = %v", err)
	}
}

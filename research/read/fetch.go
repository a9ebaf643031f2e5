package read

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gocolly/colly/v2"
)

const (
	// fetchTimeout covers robots.txt, the wait for a turn, redirects and the download.
	fetchTimeout = 20 * time.Second
	maxRedirects = 10
	// maxCrawlWait is how long a page may wait beyond that for a site's Crawl-delay: eight turns at arXiv.
	maxCrawlWait = 2 * time.Minute
)

const (
	errWithdrawn reason = "the site has withdrawn it (HTTP 410)"
	errNotFound  reason = "the site answered HTTP 404 Not Found"
	errRedirects reason = "it redirects in a loop, or needs cookies"
)

// A download is the body of a page, as the server sent it.
type download struct {
	body        []byte
	contentType string
	format      format
	hosts       []string // of the link, and of each redirect
}

// fetch downloads a page, once its site's Crawl-delay allows.
func (r *Reader) fetch(ctx context.Context, link string, transport http.RoundTripper) (download, error) {
	deadline := time.Now().Add(maxCrawlWait)
	for {
		got, err := r.fetchNow(ctx, link, transport)
		wait, delayed := errors.AsType[tooSoon](err)
		if !delayed {
			return got, err
		}
		if time.Duration(wait) > time.Until(deadline) {
			return download{}, errCrawlDelay
		}
		select {
		case <-time.After(time.Duration(wait)):
		case <-ctx.Done():
			return download{}, ctx.Err()
		}
	}
}

func (r *Reader) fetchNow(ctx context.Context, link string, transport http.RoundTripper) (download, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var got download
	var refusal error

	// NewCollector would let COLLY_* variables change the settings. A collector
	// is cheap, and one for each fetch has its own context and no list of visited pages.
	c := &colly.Collector{}
	c.Init()
	c.Context = ctx
	c.UserAgent = r.config.UserAgent
	c.ParseHTTPErrorResponse = true // the status is judged below
	// The transport obeys robots.txt and caps the size, on every hop. The client has no cookie jar.
	c.IgnoreRobotsTxt = true
	c.MaxBodySize = 0
	c.SetClient(&http.Client{Transport: transport, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return errRedirects
		}
		req.Header.Del("Referer") // a link's query is no business of the next site
		got.hosts = append(got.hosts, hostName(req.URL.Hostname()))
		return nil
	}})
	c.OnRequest(func(req *colly.Request) {
		req.Headers.Set("Accept", "text/html,application/xhtml+xml,application/pdf,text/*;q=0.9,*/*;q=0.5")
	})
	c.OnResponseHeaders(func(resp *colly.Response) {
		got.contentType = resp.Headers.Get("Content-Type")
		got.format = formatOfType(got.contentType, resp.Request.URL.Path)
		refusal = vet(resp, got)
		if refusal != nil {
			resp.Request.Abort()
		}
		resp.Headers.Del("Content-Type") // so that colly neither unzips nor converts the body
	})
	c.OnResponse(func(resp *colly.Response) { got.body = resp.Body })
	if err := c.Visit(link); err != nil {
		return download{}, cmp.Or(refusal, err)
	}
	// Servers label a PDF as anything, and an error page as the PDF that was asked for.
	found := formatOfType(http.DetectContentType(got.body), "")
	if found == formatPDF || got.format == formatPDF || got.format == formatUnknown {
		got.format = cmp.Or(found, got.format)
	}
	return got, nil
}

// vet refuses a response by its headers, before the body is downloaded.
func vet(resp *colly.Response, got download) error {
	status := resp.StatusCode
	length, _ := strconv.Atoi(resp.Headers.Get("Content-Length"))
	encoding := strings.ToLower(resp.Headers.Get("Content-Encoding"))
	switch {
	case status == http.StatusGone:
		return errWithdrawn
	case status == http.StatusNotFound:
		return errNotFound
	case status == http.StatusTooManyRequests:
		return errThrottled
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return reason(fmt.Sprintf("the site refused access (HTTP %d); save the page and attach it", status))
	case status == http.StatusAccepted || resp.Headers.Get("Cf-Mitigated") != "": // how challenges are served
		return errBotCheck
	case status != http.StatusOK && status != http.StatusNonAuthoritativeInfo:
		return reason(strings.TrimSpace(fmt.Sprintf("the site answered HTTP %d %s", status, http.StatusText(status))))
	case length > got.format.maxBytes():
		return tooLarge(got.format.maxBytes())
	case encoding != "" && encoding != "identity", strings.HasSuffix(strings.ToLower(resp.Request.URL.Path), ".xml.gz"):
		return reason("it is compressed in a way that is not supported") // colly would unpack it with no cap
	case got.format == formatUnknown && !isUnlabelled(mediaType(got.contentType)):
		return errFormat
	}
	return nil
}

func mediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

func isUnlabelled(media string) bool {
	return media == "" || strings.HasSuffix(media, "/octet-stream") || strings.HasSuffix(media, "download")
}

// formatOfType goes by the Content-Type, and by the path where that says little.
func formatOfType(contentType, path string) format {
	switch media := mediaType(contentType); media {
	case "text/html", "application/xhtml+xml":
		return formatHTML
	case "application/pdf", "application/x-pdf":
		return formatPDF
	case "application/vnd.openxmlformats-officedocument.wordprocessingml.document":
		return formatDOCX
	case "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":
		return formatXLSX
	case "application/vnd.openxmlformats-officedocument.presentationml.presentation":
		return formatPPTX
	case "text/markdown", "text/x-markdown":
		return formatMarkdown
	case "text/csv", "text/tab-separated-values", "application/csv":
		return formatCSV
	case "text/plain":
		return cmp.Or(formatOfName(path), formatText)
	default:
		if isUnlabelled(media) {
			return formatOfName(path)
		}
		return formatUnknown
	}
}

// reasonFor names the cause of an error from a parser or the network.
func reasonFor(err error) reason {
	if why, ok := errors.AsType[reason](err); ok {
		return why
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(int(large.Limit))
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && !dns.IsTimeout {
		return "its host's name could not be looked up; check the link"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the site's certificate is not valid"
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return errSlow
	}
	if errors.Is(err, context.Canceled) {
		return "reading was stopped"
	}
	return "the site could not be reached, or broke off; try again later"
}

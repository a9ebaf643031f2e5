package read

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/idna"

	"dossier/research"
)

const (
	errPrivate reason = "its address is private or reserved; an operator can allow it with DOSSIER_ALLOW_HOSTS"
	errPort    reason = "its port is not one that the web uses; an operator can allow its host with DOSSIER_ALLOW_HOSTS"
)

// dialTimeout leaves time to try a host's next address.
const dialTimeout = 4 * time.Second

// A guard makes the reader's connections, and keeps them off private networks.
// It dials the very address that it checked, so a name cannot change its answer in between.
type guard struct {
	names  []string       // allowed by the operator
	ranges []netip.Prefix // likewise
	public *ssrf.Guardian
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

func newGuard(allowed []string) (*guard, error) {
	g := &guard{
		// Azure's platform endpoint is the one metadata address in a public range.
		public: ssrf.New(ssrf.WithDeniedV4Prefixes(netip.MustParsePrefix("168.63.129.16/32"))),
		lookup: net.DefaultResolver.LookupNetIP,
		dial:   (&net.Dialer{Timeout: dialTimeout}).DialContext,
	}
	for _, entry := range allowed {
		entry = strings.TrimSpace(entry)
		if prefix, err := netip.ParsePrefix(entry); err == nil {
			g.ranges = append(g.ranges, prefix)
		} else if ip, err := netip.ParseAddr(strings.Trim(entry, "[]")); err == nil {
			g.ranges = append(g.ranges, netip.PrefixFrom(ip.Unmap(), ip.Unmap().BitLen()))
		} else if strings.ContainsAny(entry, "/:*@,; ") {
			return nil, &research.Problem{Cause: research.CauseInput, Detail: fmt.Sprintf(
				"DOSSIER_ALLOW_HOSTS has %q, which is not a host or a range. "+
					"Write it like wiki.example.com or 10.0.0.0/8, with no scheme, port or wildcard.",
				entry[strings.LastIndex(entry, "@")+1:])}
		} else if entry != "" {
			g.names = append(g.names, hostName(entry))
		}
	}
	return g, nil
}

// hostName is the one spelling of a name.
func hostName(host string) string {
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// transport connects through the guard. It takes no proxy from the environment, behind which the guard would see nothing.
func (g *guard) transport() *http.Transport {
	return &http.Transport{
		DialContext:            g.connect,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    2 * dialTimeout,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    hostConcurrency,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}
}

func (g *guard) connect(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	var ips []netip.Addr
	if ip, err := netip.ParseAddr(host); err == nil {
		ips = []netip.Addr{ip}
	} else if ips, err = g.lookup(ctx, "ip", host); err != nil {
		return nil, err
	}
	var refusal, failure error = errPrivate, nil
	for _, ip := range ips {
		ip = ip.Unmap()
		if err := g.check(host, ip, port); err != nil {
			refusal = err
			continue
		}
		conn, err := g.dial(ctx, network, net.JoinHostPort(ip.String(), port))
		if err == nil {
			return conn, nil
		}
		failure = err
	}
	if failure != nil {
		return nil, failure
	}
	return nil, refusal
}

func (g *guard) check(host string, ip netip.Addr, port string) error {
	switch {
	case g.allowsName(host), slices.ContainsFunc(g.ranges, func(p netip.Prefix) bool { return p.Contains(ip) }):
		return nil
	case g.public.SafeAddr(ip) != nil:
		return errPrivate
	}
	return checkPort(port)
}

func (g *guard) allowsName(host string) bool { return slices.Contains(g.names, hostName(host)) }

func checkPort(port string) error {
	if !slices.Contains([]string{"80", "443", "8080", "8443"}, port) {
		return errPort
	}
	return nil
}

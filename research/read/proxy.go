package read

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/publicsuffix"

	"dossier/research"
)

const errProxy reason = "the proxy refused it, or could not be reached; an operator can check DOSSIER_PROXY"

// A proxied transport reaches pages through the operator's proxy, and those that NO_PROXY names directly.
//
// The proxy looks each name up for itself, and may get another answer than the
// guard did. So a name is fetched only over HTTPS: a private host that an outsider's
// name points to has no certificate for that name, and is never sent a request.
type proxied struct {
	guard  *guard
	route  func(*url.URL) (*url.URL, error)
	direct *http.Transport
	tunnel *http.Transport
}

func newProxied(g *guard, address string) (*proxied, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	if err != nil || proxy.Hostname() == "" || proxy.Scheme != "http" && proxy.Scheme != "https" && proxy.Scheme != "socks5" {
		const advice = "DOSSIER_PROXY is not a proxy's address. Give one such as http://proxy.example.com:3128."
		return nil, &research.Problem{Cause: research.CauseInput, Detail: advice}
	}
	routes := httpproxy.Config{HTTPProxy: address, HTTPSProxy: address, NoProxy: cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))}
	p := &proxied{guard: g, route: routes.ProxyFunc(), direct: g.transport(), tunnel: g.transport()}
	p.tunnel.Proxy = http.ProxyURL(proxy)
	p.tunnel.DialContext = func(ctx context.Context, network, proxyAddress string) (net.Conn, error) {
		conn, err := g.dial(ctx, network, proxyAddress)
		if err != nil {
			return nil, errProxy
		}
		return conn, nil
	}
	p.tunnel.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
		if resp.StatusCode != http.StatusOK {
			return errProxy
		}
		return nil
	}
	return p, nil
}

func (p *proxied) RoundTrip(req *http.Request) (*http.Response, error) {
	if proxy, _ := p.route(req.URL); proxy == nil {
		return p.direct.RoundTrip(req)
	}
	needsTLS, err := p.vet(req.Context(), req.URL)
	if err != nil {
		return nil, err
	}
	if needsTLS && req.URL.Scheme == "http" {
		req = req.Clone(req.Context())
		req.URL.Scheme = "https"
		req.URL.Host = strings.TrimSuffix(req.URL.Host, ":80")
		req.Host = req.URL.Host
	}
	return p.tunnel.RoundTrip(req)
}

// vet applies the guard's rules before the proxy is asked, and reports whether the host has yet to prove its name.
func (p *proxied) vet(ctx context.Context, u *url.URL) (needsTLS bool, err error) {
	host := hostName(u.Hostname())
	port := cmp.Or(u.Port(), "443")
	if p.guard.allowsName(host) {
		return false, nil
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return false, p.guard.check(host, ip.Unmap(), port)
	}
	ips, err := p.guard.lookup(ctx, "ip", host)
	if err != nil {
		// A network that needs a proxy often cannot look up public names. The name's ending must then show that it is one.
		if _, public := publicsuffix.PublicSuffix(host[strings.LastIndex(host, ".")+1:]); !public || !strings.Contains(host, ".") {
			return false, errPrivate
		}
		return true, checkPort(port)
	}
	for _, ip := range ips { // the proxy may pick any of them
		if err := p.guard.check(host, ip.Unmap(), port); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (p *proxied) CloseIdleConnections() {
	p.direct.CloseIdleConnections()
	p.tunnel.CloseIdleConnections()
}

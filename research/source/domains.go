package source

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"
)

// domains says which sites may be used. A domain covers its subdomains, deny
// prevails, and an empty allow admits all.
type domains struct{ allow, deny []string }

// Permit returns the operator's rule for hosts. If a list has an entry that is
// no domain, which New reports, it permits nothing.
func Permit(allow, deny []string) func(host string) bool {
	rules, err := parseDomains(allow, deny)
	return func(host string) bool { return err == nil && rules.permit(host) }
}

func (d domains) permit(host string) bool {
	host = plainHost(host)
	covers := func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
	return !slices.ContainsFunc(d.deny, covers) && (len(d.allow) == 0 || slices.ContainsFunc(d.allow, covers))
}

func parseDomains(allow, deny []string) (d domains, err error) {
	if d.allow, err = parseList(allow); err != nil {
		return d, err
	}
	d.deny, err = parseList(deny)
	return d, err
}

// parseList takes domains as people write them: "Example.com", "*.example.com", "https://www.example.com/news".
func parseList(list []string) (hosts []string, err error) {
	for _, item := range items(list) {
		link := strings.Replace(item, "*.", "", 1)
		if !strings.Contains(link, "://") {
			link = "https://" + link
		}
		var host string
		if u := webURL(link); u != nil {
			host = strings.TrimPrefix(plainHost(u.Hostname()), ".")
		}
		_, notName := idna.Lookup.ToASCII(host)
		if _, notAddress := netip.ParseAddr(host); host == "" || notName != nil && notAddress != nil {
			return nil, badInput("%q is not a domain. Write it like example.com.", item)
		}
		if site := strings.TrimPrefix(host, "www."); strings.Contains(site, ".") {
			host = site
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

// items splits a list's entries at commas and spaces, in either width, and lowers their case.
func items(list []string) []string {
	return strings.FieldsFunc(strings.ToLower(norm.NFKC.String(strings.Join(list, ","))), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune(",;、", c)
	})
}

// plainHost gives one spelling to each host name.
func plainHost(host string) string {
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// webURL returns nil for anything but an HTTP or HTTPS address.
func webURL(link string) *url.URL {
	u, err := url.Parse(strings.TrimSpace(link))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil
	}
	return u
}

// canonical drops the parts of a result's address that do not change the page, so that it counts once.
func canonical(link string) string {
	u := webURL(link)
	if u == nil || u.User != nil {
		return ""
	}
	u.Host = strings.ToLower(u.Host)
	u.Fragment = ""
	u.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(parameter string) bool {
		return strings.HasPrefix(parameter, "utm_")
	}), "&")
	return u.String()
}

package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/server/internal/api"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

// ParseOrigin reads a site's address into the form in which browsers send it.
func ParseOrigin(text string) (*url.URL, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimRight(strings.TrimSpace(text), "/")))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Contains(u.Host, "*") ||
		u.String() != (&url.URL{Scheme: u.Scheme, Host: u.Host}).String() {
		return nil, fmt.Errorf("%q is not a scheme and one host with no path, such as https://sayso.example.com", text)
	}
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u, nil
}

func hostname(hostPort string) string { return (&url.URL{Host: hostPort}).Hostname() }

// checkHost stops DNS rebinding, by which a page's own name comes to point at this port. That cannot happen
// to an IP address or to localhost, nor under TLS, where the certificate must bear the name.
func (s *site) checkHost(r *http.Request) error {
	name := hostname(r.Host)
	is := func(host string) bool { return strings.EqualFold(name, hostname(host)) }
	if _, err := netip.ParseAddr(name); err == nil || r.TLS != nil || is("localhost") || is(s.URL.Host) || slices.ContainsFunc(s.AllowHosts, is) {
		return nil
	}
	return fault.Forbidden.Errorf("this server does not go by the name %.100q: start it with --url or --allow-host", name)
}

// checkOrigin refuses what other sites' pages send, but for the API calls of those that are allowed.
func (s *site) checkOrigin(r *http.Request) error {
	origin := r.Header.Get("Origin")
	if s.sameOrigin(r) || api.IsMethod(r.URL.Path) && slices.Contains(s.AllowOrigins, origin) {
		return nil
	}
	return fault.Forbidden.Errorf("pages from %.100q may not call this server: start it with --allow-origin", origin)
}

// sameOrigin reports whether a request comes from our own page, or from no page at all.
func (s *site) sameOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || origin == "http://"+r.Host || origin == "https://"+r.Host || origin == s.URL.String()
}

// share lets an allowed site read the answer, and reports whether that was all that the request asked.
// Such a site uses a bearer token of its own, never the cookie.
func (s *site) share(w http.ResponseWriter, r *http.Request) (preflight bool) {
	h := w.Header()
	h.Add("Vary", "Origin")
	if s.sameOrigin(r) {
		return false
	}
	h.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	if r.Method != http.MethodOptions {
		return false
	}
	h.Set("Access-Control-Allow-Methods", http.MethodPost)
	h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Connect-Protocol-Version, Connect-Timeout-Ms, Traceparent, Tracestate, X-User-Agent")
	h.Set("Access-Control-Max-Age", "7200")
	w.WriteHeader(http.StatusNoContent)
	return true
}

package action

import (
	"net/netip"
	"net/url"
	"strings"
)

// AppendFetch appends base as a request for target, a URL or a host that may be partly unknown.
// A file URL gives a read or a write instead.
func (p *Places) AppendFetch(actions []Action, base Action, target, method string) []Action {
	target, method = strings.TrimSpace(target), strings.ToUpper(method)
	if method == "" {
		method = "GET"
	}
	if len(target) > len("file:") && strings.EqualFold(target[:len("file:")], "file:") {
		base.Kind = Write
		if method == "GET" || method == "HEAD" {
			base.Kind = Read
		}
		return p.AppendFile(actions, base, "", filePath(target[len("file:"):]), File{})
	}

	req := parseURL(target)
	req.Loopback = req.Loopback && !base.Remote
	if req.URL == "" {
		base.Unknown = append(base.Unknown, "url")
	}
	if req.Host == "" {
		base.Unknown = append(base.Unknown, "host")
	}
	if Known(method) {
		req.Method = method
	} else {
		base.Unknown = append(base.Unknown, "method")
	}
	base.Kind, base.Fetch = Fetch, req
	return append(actions, base)
}

func filePath(rest string) string {
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		_, name, _ := strings.Cut(after, "/")
		rest = "/" + name
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if name, err := url.PathUnescape(rest); err == nil {
		return name
	}
	return rest
}

// parseURL is more forgiving than net/url, as the programs are, but leaves the host empty wherever
// two programs could disagree about it.
func parseURL(target string) *Request {
	req := &Request{}
	if Known(target) {
		req.URL = target
	}
	rest := target
	if scheme, after, ok := strings.Cut(target, "://"); ok && Known(scheme) && !strings.ContainsAny(scheme, "/?#@:.") {
		req.Scheme, rest = strings.ToLower(scheme), after
	}
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority, rest = rest[:end], rest[end:]
		if end := strings.IndexAny(rest, "?#"); end >= 0 {
			rest = rest[:end]
		}
		if Known(rest) {
			req.Path = rest
		}
	}
	if strings.ContainsAny(authority, Anything+"\\ \t\r\n{}") || strings.Count(authority, "@") > 1 {
		return req
	}
	host := authority[strings.IndexByte(authority, '@')+1:]
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') && host != "::1" {
		if port := host[colon+1:]; Known(port) {
			req.Port = port
		}
		host = host[:colon]
	}
	if !Known(host) || strings.Contains(host, "%") {
		return req
	}
	req.Host = strings.ToLower(strings.TrimSuffix(strings.Trim(host, "[]"), "."))
	req.Loopback = isLoopback(req.Host)
	return req
}

func isLoopback(host string) bool {
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return true
	}
	addr, err := netip.ParseAddr(host)
	return err == nil && (addr.Unmap().IsLoopback() || addr.IsUnspecified())
}

package dashboard

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"
)

func request(method, target, etag string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, nil)
	r.Header.Set("If-None-Match", etag)
	w := httptest.NewRecorder()
	Handler().ServeHTTP(w, r)
	return w
}

func TestResponses(t *testing.T) {
	for _, c := range []struct {
		method, target string
		status         int
		contentType    string
	}{
		{http.MethodGet, "/", http.StatusOK, "text/html"},
		{http.MethodHead, "/main.js", http.StatusOK, "text/javascript"},
		{http.MethodGet, "/css/base.css?v=1", http.StatusOK, "text/css"},
		{http.MethodGet, "/icon.svg", http.StatusOK, "image/svg+xml"},
		{http.MethodGet, "/lib/", http.StatusNotFound, "text/plain"},
		{http.MethodGet, "/missing.js", http.StatusNotFound, "text/plain"},
		{http.MethodGet, "/lib/../main.js", http.StatusNotFound, "text/plain"},
		{http.MethodPost, "/", http.StatusMethodNotAllowed, "text/plain"},
	} {
		w := request(c.method, c.target, "")
		if got := w.Header().Get("Content-Type"); w.Code != c.status || !strings.HasPrefix(got, c.contentType) {
			t.Errorf("%s %s = %d %s, want %d %s", c.method, c.target, w.Code, got, c.status, c.contentType)
		}
		csp := w.Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(csp, "default-src 'none'") || !strings.Contains(csp, "frame-ancestors 'none'") || strings.Contains(csp, "unsafe") {
			t.Errorf("%s %s has the CSP %q", c.method, c.target, csp)
		}
	}
}

func TestETags(t *testing.T) {
	etag := request(http.MethodGet, "/main.js", "").Header().Get("ETag")
	if w := request(http.MethodGet, "/main.js", etag); w.Code != http.StatusNotModified || w.Body.Len() > 0 {
		t.Errorf("with its own ETag: %d and %d bytes, want 304 and none", w.Code, w.Body.Len())
	}
	if w := request(http.MethodGet, "/shell.js", etag); w.Code != http.StatusOK {
		t.Errorf("with another file's ETag: %d, want 200", w.Code)
	}
}

// TestFiles follows every reference from the page on. All must be served, all files must be reached, and none may
// make markup from a string or name another host.
func TestFiles(t *testing.T) {
	reference := regexp.MustCompile(`(?:from |href=|src=)"([^"]+\.(?:js|css|svg))"`)
	banned := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write|\beval\(|https?://`)
	reached := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if reached[name] {
			return
		}
		reached[name] = true
		w := request(http.MethodGet, name, "")
		if w.Code != http.StatusOK {
			t.Errorf("GET %s = %d", name, w.Code)
		}
		body := strings.ReplaceAll(w.Body.String(), "http://www.w3.org/2000/svg", "")
		if found := banned.FindString(body); found != "" {
			t.Errorf("%s holds %q", name, found)
		}
		for _, match := range reference.FindAllStringSubmatch(body, -1) {
			visit(path.Join(path.Dir(name), match[1]))
		}
	}
	visit("/index.html")

	err := fs.WalkDir(web, "web", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !reached[strings.TrimPrefix(name, "web")] {
			t.Errorf("nothing refers to %s", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

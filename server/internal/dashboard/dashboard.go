// Package dashboard serves the pages on which people answer approvals and read the record.
//
// The pages are plain ES modules and CSS under web/, embedded as they are written. They reach the server only
// through its public API, so this package knows nothing of the rest of the server and holds no secret.
package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"time"
)

//go:embed web
var web embed.FS

// contentSecurityPolicy lets a page load and call nothing but its own origin. Trusted Types with no policy makes
// the browser itself refuse to turn a string into markup or script, and no other page may frame the buttons.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes lists what is served. The system's own table is not used, since some give .js a type that
// browsers refuse for modules.
var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Handler serves the dashboard's files. Mount it at "/", without authentication: the page signs in by itself.
func Handler() http.Handler {
	return http.HandlerFunc(serve)
}

func serve(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")

	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
	}
	contentType, known := contentTypes[path.Ext(name)]
	body, err := web.ReadFile("web" + name)
	if !known || err != nil {
		http.NotFound(w, r)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the dashboard's files can only be read", http.StatusMethodNotAllowed)
		return
	}

	// The browser asks again each time, so that an upgrade never mixes old modules with new ones.
	sum := sha256.Sum256(body)
	header.Set("Cache-Control", "no-cache")
	header.Set("Content-Type", contentType)
	header.Set("ETag", fmt.Sprintf(`"%x"`, sum[:12]))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}

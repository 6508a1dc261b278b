package web

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/api"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
)

const (
	adminSecret = "0123456789abcdef0123456789abcdef"
	whoami      = "POST /sayso.v1.TokenService/Whoami"
	allowed     = "https://ops.example.com"
)

func newSite(t *testing.T) *site {
	t.Helper()
	st, err := sqlite.Open(t.Context(), sqlite.Config{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	tokens, err := auth.New(auth.Config{Store: st, AdminSecret: adminSecret})
	if err != nil {
		t.Fatal(err)
	}
	blank := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	handler, err := New(Config{
		URL: &url.URL{Scheme: "https", Host: "sayso.example.com"}, Loopback: true,
		AllowHosts: []string{"sayso.internal"}, AllowOrigins: []string{"HTTPS://ops.example.com:443/"},
		Tokens: tokens, Ready: func() error { return nil }, Metrics: blank, Dashboard: blank, Logger: slog.New(slog.DiscardHandler),
		API: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := tokens.Authenticate(r.Context(), auth.Bearer(r.Header.Get("Authorization"))); err != nil {
				api.WriteError(w, err)
			}
		}),
	})
	if err != nil {
		t.Fatal(err)
	}
	return handler.(*site)
}

// send serves a request such as "GET /healthz". Headers come as name, value.
func (s *site) send(route, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, found := strings.Cut(route, " ")
	if !found {
		method, path = http.MethodGet, route
	}
	r := httptest.NewRequest(method, "http://127.0.0.1:7472"+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if host := r.Header.Get("Host"); host != "" {
		r.Host = host
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

// The walk over the methods of the API is in package server.
func TestEveryRouteWithEveryRole(t *testing.T) {
	// The statuses are for: a wrong token, agent, approver, viewer, admin, enroller.
	table := map[string]string{
		"/":                       "[200 200 200 200 200 200]",
		"GET /healthz":            "[200 200 200 200 200 200]",
		"GET /readyz":             "[200 200 200 200 200 200]",
		"GET /metrics":            "[200 200 200 200 200 200]",
		"GET /auth/methods":       "[200 200 200 200 200 200]",
		"POST /auth/session":      "[401 403 200 200 200 403]",
		"DELETE /auth/session":    "[200 200 200 200 200 200]",
		"GET /auth/oidc":          "[404 404 404 404 404 404]",
		"GET /auth/oidc/callback": "[404 404 404 404 404 404]",
	}
	s := newSite(t)
	secrets := []string{auth.NewSecret()}
	for role := 1; role < len(saysov1.Role_name); role++ {
		made, err := s.Tokens.Create(t.Context(), s.Tokens.Admin(), &saysov1.CreateRequest{Role: saysov1.Role(role), Caller: &saysov1.Caller{Name: "x"}})
		if err != nil {
			t.Fatal(err)
		}
		secrets = append(secrets, made.GetSecret())
	}
	for route := range s.routes() {
		var got []int
		for _, secret := range secrets {
			got = append(got, s.send(route, `{"token":"`+secret+`"}`, "Authorization", "Bearer "+secret).Code)
		}
		if fmt.Sprint(got) != table[route] {
			t.Errorf("%s gives %v, and the table says %q", route, got, table[route])
		}
	}
}

func TestHostAndOrigin(t *testing.T) {
	s := newSite(t)
	for _, tc := range []struct {
		route, header, value string
		want                 int
	}{
		{whoami, "Host", "localhost:8080", 200},
		{whoami, "Host", "[::1]:7472", 200},
		{whoami, "Host", "SAYSO.example.com", 200},
		{whoami, "Host", "sayso.internal:7472", 200},
		{whoami, "Host", "rebound.example:7472", 403},
		{"/", "Host", "localhost.rebound.example", 403},
		{"GET /metrics", "Host", "rebound.example", 403},
		{"GET /readyz", "Host", "any.example", 200},
		{whoami, "Origin", "http://127.0.0.1:7472", 200},
		{whoami, "Origin", "https://sayso.example.com", 200},
		{whoami, "Origin", allowed, 200},
		{whoami, "Origin", allowed + ".other.example", 403},
		{whoami, "Origin", "http://127.0.0.1:3000", 403},
		{whoami, "Origin", "null", 403},
		{"OPTIONS /sayso.v1.TokenService/Whoami", "Origin", allowed, 204},
		{"OPTIONS /sayso.v1.TokenService/Whoami", "Origin", "https://other.example", 403},
		{"POST /auth/session", "Origin", allowed, 403},
	} {
		w := s.send(tc.route, "", tc.header, tc.value, "Authorization", "Bearer "+adminSecret)
		shared := w.Header().Get("Access-Control-Allow-Origin") != ""
		if w.Code != tc.want || shared != (tc.value == allowed && tc.want != 403) {
			t.Errorf("%s with %s: %s gives %d (shared: %v), want %d", tc.route, tc.header, tc.value, w.Code, shared, tc.want)
		}
	}
	for _, bad := range []string{"*", "https://*.example.com", "example.com", "https://example.com/app", "https://u@example.com", "ftp://x"} {
		if _, err := ParseOrigin(bad); err == nil {
			t.Errorf("%q was taken for an origin", bad)
		}
	}
}

func TestBrowserSession(t *testing.T) {
	s := newSite(t)
	code, err := s.Tokens.CreateCode(t.Context(), s.Tokens.Admin())
	if err != nil {
		t.Fatal(err)
	}
	w := s.send("POST /auth/session", `{"code":"`+code+`"}`)
	var reply struct{ Key string }
	set, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	if err != nil || json.Unmarshal(w.Body.Bytes(), &reply) != nil || !set.HttpOnly || !set.Secure || set.SameSite != http.SameSiteStrictMode {
		t.Fatalf("signing in gave %v %s", w.Header(), w.Body)
	}
	cookie := set.Name + "=" + set.Value
	for i, step := range []struct {
		got  *httptest.ResponseRecorder
		want int
	}{
		{s.send("POST /auth/session", `{"code":"`+code+`"}`), 401},
		{s.send("POST /auth/session", `{}`), 400},
		{s.send("POST /auth/session", `{"token":`+strings.Repeat("[", 1<<20)), 400},
		{s.send(whoami, "", "Cookie", cookie, keyHeader, reply.Key), 200},
		{s.send(whoami, "", "Cookie", cookie), 401},
		{s.send(whoami, "", keyHeader, reply.Key), 401},
		{s.send(whoami, "", "Authorization", "Bearer "+set.Value), 401},
		{s.send(whoami, "", "Cookie", cookie, keyHeader, reply.Key, "Origin", allowed), 401},
		{s.send("DELETE /auth/session", "", "Cookie", cookie, keyHeader, reply.Key), 200},
		{s.send(whoami, "", "Cookie", cookie, keyHeader, reply.Key), 401},
	} {
		if step.got.Code != step.want {
			t.Errorf("step %d gives %d %s, want %d", i, step.got.Code, step.got.Body, step.want)
		}
	}
}

func TestAnAdapterCannotTakeARoute(t *testing.T) {
	cfg := newSite(t).Config
	cfg.Adapters = map[string]http.Handler{"GET /healthz": http.NotFoundHandler()}
	if _, err := New(cfg); err == nil {
		t.Error("two handlers share a route")
	}
}

func TestClaims(t *testing.T) {
	c := Claims{User: "email", Groups: "realm.roles", Admins: []string{"root"}, Approvers: []string{"sre"}, Viewers: []string{"audit"}}
	for text, want := range map[string]string{
		`{"email": "a@example.com", "realm": {"roles": ["sre", "root", 7]}}`:           "ROLE_ADMIN [root sre]",
		`{"email": "a@example.com", "realm.roles": "sre"}`:                             "ROLE_APPROVER [sre]",
		`{"email": "a@example.com", "realm": {"roles": ["audit"]}}`:                    "ROLE_VIEWER [audit]",
		`{"email": "a@example.com", "realm": {"roles": ["*"]}}`:                        "none of the groups",
		`{"email": "a@example.com"}`:                                                   "none of the groups",
		`{"email": "a@example.com", "email_verified": false, "realm.roles": "sre"}`:    "not verified",
		`{"email": "a@example.com", "email_verified": "false", "realm.roles": "sre"}`:  "not verified",
		`{"email": ["a@example.com"], "email_verified": [true], "realm.roles": "sre"}`: `no "email" claim`,
	} {
		var claims map[string]any
		if err := json.Unmarshal([]byte(text), &claims); err != nil {
			t.Fatal(err)
		}
		role, person, err := c.identify(claims)
		if got := fmt.Sprint(role, person.GetGroups(), err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

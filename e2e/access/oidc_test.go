//go:build e2e

package access

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// startWithProvider starts a real OpenID provider and a server that signs people in through it.
func startWithProvider(t *testing.T) *rig.Server {
	modules := filepath.Join(testenv.Root(t), ".tools", "oidc-provider")
	if _, err := os.Stat(filepath.Join(modules, "node_modules", "oidc-provider")); err != nil {
		testenv.Missing(t, "oidc-provider", "run make e2e-deps")
	}
	provider := exec.CommandContext(t.Context(), testenv.Program(t, "node", "install Node.js"), "testdata/provider.mjs", modules)
	provider.Env, provider.Stderr = []string{}, t.Output()
	in, out := must(provider.StdinPipe())(t), bufio.NewReader(must(provider.StdoutPipe())(t))
	if err := provider.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Wait() }) // it is killed as the test ends
	issuer := strings.TrimSpace(must(out.ReadString('\n'))(t))

	config := write(t, fmt.Sprintf(`
oidc:
  issuer: %s
  client_id: sayso
  client_secret: {env: CLIENT_SECRET}
  scopes: [email, groups]
  approver_groups: [sre]
  viewer_groups: [audit]
`, issuer))
	srv := rig.Start(t, rig.Options{Args: []string{"--config", config}, Env: []string{"CLIENT_SECRET=the-client-secret"}})
	must(fmt.Fprintln(in, srv.URL+"/auth/oidc/callback"))(t)
	for line := ""; line != "ready\n"; {
		line = must(out.ReadString('\n'))(t)
	}
	return srv
}

// browser follows redirects and keeps cookies, but stops at the redirect to the callback, for the test to see.
type browser struct {
	*http.Client
	t *testing.T
}

func newBrowser(t *testing.T) browser {
	return browser{t: t, Client: &http.Client{
		Jar:     must(cookiejar.New(nil))(t),
		Timeout: testenv.Patience,
		CheckRedirect: func(req *http.Request, _ []*http.Request) error {
			if req.URL.Path == "/auth/oidc/callback" {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}}
}

// arrive returns where a request ended up.
func (b browser) arrive(resp *http.Response, err error) *url.URL {
	b.t.Helper()
	defer must(resp, err)(b.t).Body.Close()
	if next, err := resp.Location(); err == nil {
		return next
	}
	return resp.Request.URL
}

// authorize goes through the provider's pages, and returns the callback's URL.
func (b browser) authorize(srv *rig.Server, login string) string {
	at := b.arrive(b.Get(srv.URL + "/auth/oidc"))
	at = b.arrive(b.PostForm(at.String(), url.Values{"prompt": {"login"}, "login": {login}, "password": {"any"}}))
	return b.arrive(b.PostForm(at.String(), url.Values{"prompt": {"consent"}})).String()
}

// finish returns the fragment that the dashboard is opened with.
func (b browser) finish(callback string) string { return b.arrive(b.Get(callback)).Fragment }

func TestOIDC(t *testing.T) {
	srv := startWithProvider(t)
	if _, body := send(t, plain, http.MethodGet, srv.URL+"/auth/methods", ""); !strings.Contains(body, `"oidc":true`) {
		t.Errorf("the methods are %s", body)
	}
	for login, want := range map[string]string{
		"approver-1": "ROLE_APPROVER approver-1@example.com [sre staff]",
		"viewer-1":   "ROLE_VIEWER viewer-1@example.com [audit]",
	} {
		b := newBrowser(t)
		fragment := b.finish(b.authorize(srv, login))
		_, body := send(t, b.Client, http.MethodPost, srv.URL+"/auth/session", fmt.Sprintf(`{"code": %q}`, strings.TrimPrefix(fragment, "signin=")))
		var session struct{ Key string }
		if err := json.Unmarshal([]byte(body), &session); err != nil || session.Key == "" {
			t.Fatalf("%s came back with %q, which gave %s", login, fragment, body)
		}
		whoami := func() (int, string) {
			return send(t, b.Client, http.MethodPost, srv.URL+"/sayso.v1.TokenService/Whoami", "{}", "Sayso-Key", session.Key)
		}
		var me saysov1.WhoamiResponse
		_, body = whoami()
		err := protojson.Unmarshal([]byte(body), &me)
		if token := me.GetToken(); err != nil || fmt.Sprint(token.GetRole(), " ", token.GetCaller().GetUser(), " ", token.GetCaller().GetGroups()) != want {
			t.Errorf("%s is %s, want %s", login, body, want)
		}
		srv.As(srv.AdminToken).Sayso("token", "revoke", me.GetToken().GetId())
		if code, body := whoami(); code != http.StatusUnauthorized {
			t.Errorf("after a revocation, %s is %s", login, body)
		}
	}
	for login, want := range map[string]string{"outsider-1": "none of the groups", "unverified-1": "not verified"} {
		b := newBrowser(t)
		if got := b.finish(b.authorize(srv, login)); !strings.HasPrefix(got, "error=") || !strings.Contains(got, want) {
			t.Errorf("%s came back with %q, want %q", login, got, want)
		}
	}

	// A callback works only in the browser that began the sign-in, even if the other has begun one too.
	first, second := newBrowser(t), newBrowser(t)
	callback := first.authorize(srv, "approver-1")
	second.authorize(srv, "viewer-1")
	if got := second.finish(callback); !strings.Contains(got, "did not start in this browser") {
		t.Errorf("another browser came back with %q", got)
	}
	if once, twice := first.finish(callback), first.finish(callback); !strings.HasPrefix(once, "signin=") || !strings.HasPrefix(twice, "error=") {
		t.Errorf("the callback gave %q and then %q", once, twice)
	}
	if strings.Contains(srv.Output(), "the-client-secret") {
		t.Error("the log holds the client secret")
	}
}

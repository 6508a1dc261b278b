//go:build e2e

package access

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

func TestFirstLocalStart(t *testing.T) {
	srv := rig.Start(t, rig.Options{Env: []string{"SAYSO_ADMIN_TOKEN="}})
	link := regexp.MustCompile(`/#signin=(\S+)`).FindStringSubmatch(srv.Output())
	if link == nil {
		t.Fatal("no sign-in link was printed")
	}
	for _, want := range []int{http.StatusOK, http.StatusUnauthorized} {
		if code, body := send(t, plain, http.MethodPost, srv.URL+"/auth/session", fmt.Sprintf(`{"code": %q}`, link[1])); code != want {
			t.Errorf("the link gave %d %s, want %d", code, body, want)
		}
	}

	token := srv.Shell.Sayso("token", "create", "--role", "agent", "--name", "laptop", "--group", "sre", "--ttl", "7d")
	if !regexp.MustCompile(`^sayso_\w+$`).MatchString(token) {
		t.Fatalf("token create printed %q", token)
	}
	srv.Restart()
	me := must(saysov1.NewTokenServiceClient(srv.Conn(token)).Whoami(t.Context(), &saysov1.WhoamiRequest{}))(t).GetToken()
	if list := srv.Shell.Sayso("token", "list"); !regexp.MustCompile(me.GetId() + ` +agent +laptop +- +sre +20`).MatchString(list) {
		t.Errorf("token list printed:\n%s", list)
	}
	if r := srv.As(token).Run("", "sayso", "token", "create", "--role", "approver", "--name", "self"); r.Code == 0 || r.Stdout != "" {
		t.Errorf("an agent minted a token: %+v", r)
	}
	srv.Shell.Sayso("token", "revoke", me.GetId())
	if r := srv.Shell.Run("", "sayso", "token", "revoke", me.GetId()); r.Code == 0 {
		t.Errorf("a second revocation succeeded: %+v", r)
	}

	srv.Stop()
	if strings.Contains(srv.Output(), token) {
		t.Error("the log holds the token")
	}
	for _, dir := range []string{srv.DataDir, srv.Shell.Home} {
		err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err != nil || info.IsDir() {
				return err
			}
			if strings.Contains(string(must(os.ReadFile(path))(t)), token) || dir == srv.Shell.Home && info.Mode().Perm() != 0o600 {
				t.Errorf("%s, with mode %v, holds the token or can be read by others", path, info.Mode())
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestStartsThatAreRefused(t *testing.T) {
	srv := rig.Start(t, rig.Options{})
	for want, args := range map[string][]string{
		"--data":               {"--data", srv.DataDir},
		"another port":         {"--grpc", srv.Addr},
		"--allow-plaintext":    {"--http", "0.0.0.0:0"},
		"no-such-folder":       {"--policy", "no-such-folder"},
		"careful":              {"--preset", "lax"},
		"--allow-origin":       {"--allow-origin", "*"},
		"the configuration":    {"--config", "no-such-file.yaml"},
		"the approval timeout": {"--approval-timeout", "0"},
	} {
		r := srv.Shell.Run("", "sayso", append([]string{"serve", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"}, args...)...)
		if r.Code == 0 || !strings.Contains(r.Stderr, want) {
			t.Errorf("serve %v: %+v, want %q", args, r, want)
		}
	}
	if entries := must(filepath.Glob(filepath.Join(srv.Shell.Home, ".config", "*")))(t); len(entries) > 0 || strings.Contains(srv.Output(), "signin") {
		t.Errorf("a server with an admin token stored %v or printed a link", entries)
	}
}

func TestObserveModeTracesAndRateLimit(t *testing.T) {
	var exported atomic.Bool
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.URL.Path == "/v1/traces" && strings.Contains(string(body), "sayso.v1.GateService/CheckCall") {
			exported.Store(true)
		}
	}))
	defer collector.Close()
	srv := rig.Start(t, rig.Options{Args: []string{"--observe", "--rate-limit", "0.0001"}, Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL}})
	if !strings.Contains(srv.Output(), "NOT ENFORCED") {
		t.Error("the server kept quiet about observe mode")
	}
	gate := saysov1.NewGateServiceClient(srv.Conn(srv.Token("agent", "ci")))
	if d := must(gate.CheckCall(t.Context(), request("unheard_of", "{}")))(t).GetDecision(); d.GetVerdict() != saysov1.Verdict_VERDICT_ALLOW || d.GetEnforced() {
		t.Errorf("got %v", d)
	}
	if _, err := gate.CheckCall(t.Context(), request("unheard_of", "{}")); !strings.Contains(fmt.Sprint(err), "over its limit") {
		t.Errorf("a call past the rate limit: %v", err)
	}
	if srv.Stop(); !exported.Load() {
		t.Error("no span reached the collector")
	}
}

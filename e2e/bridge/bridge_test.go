//go:build e2e

package bridge

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	"github.com/sayso-gate/sayso/internal/oneclitest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

const rules = `package sayso.team

except contains {"id": "read_mail", "rule": "network.outside", "reason": "Reading mail is routine."} if {
	input.action.method == "GET"
	input.caller.name == "mailer"
}

deny contains {"id": "keep_mail", "reason": "Mail is archived, never deleted."} if input.action.method == "DELETE"
`

func TestBridges(t *testing.T) {
	srv := rig.Start(t, rig.Options{Policy: map[string]string{"team.rego": rules}})
	for name, test := range map[string]func(*testing.T, *rig.Server){
		"OneCLI's SDK": testOneCLISDK, "ZeroClaw": testZeroClaw, "verifiers": testVerifiers, "mistakes": testMistakes,
	} {
		t.Run(name, func(t *testing.T) { test(t, srv) })
	}
}

// start runs a program until the test ends, and returns a reader of its lines. If graceful, SIGTERM must end it with 0.
func start(t *testing.T, cmd *exec.Cmd, graceful bool) (line func() string) {
	out, err := cmd.StdoutPipe()
	check(t, err)
	cmd.Stderr = t.Output()
	check(t, cmd.Start())
	stuck := time.AfterFunc(2*testenv.Patience, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		defer stuck.Stop()
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil && graceful {
			t.Errorf("%v: %v", cmd.Args, err)
		}
	})
	lines := bufio.NewScanner(out)
	return func() string { lines.Scan(); return lines.Text() }
}

func startBridge(t *testing.T, shell rig.Shell, args ...string) (url string) {
	line := start(t, shell.Command(context.Background(), "sayso", append([]string{"bridge"}, args...)...), true)()
	if url = regexp.MustCompile(`\w+://\S+`).FindString(line); url == "" {
		t.Fatalf("the bridge said %q", line)
	}
	return url
}

func testOneCLISDK(t *testing.T, srv *rig.Server) {
	node := testenv.Program(t, "node", "install Node.js")
	modules := filepath.Join(testenv.Root(t), ".tools", "onecli-sdk", "node_modules")
	if _, err := os.Stat(modules); err != nil {
		testenv.Missing(t, "@onecli-sh/sdk", "run `make e2e-deps`")
	}
	gateway, shell := oneclitest.Start(t), srv.As("").With("MAIL_KEY="+oneclitest.Key)
	check(t, os.WriteFile(filepath.Join(shell.Home, "token"), []byte(srv.Token("agent", "onecli", "--trusted")+"\n"), 0o600))
	settings := "token: {file: token}\napi_key: {env: MAIL_KEY}\nlisten: 127.0.0.1:0\nagents: [{id: group-1, name: mailer}]\nurl: " + gateway.URL
	check(t, os.WriteFile(filepath.Join(shell.Home, "onecli.yaml"), []byte(settings), 0o600))
	url := startBridge(t, shell, "onecli", "--config", "onecli.yaml")

	// With no gateway's URL, the SDK uses all three routes.
	sdk := exec.Command(node, filepath.Join("testdata", "nanoclaw.cjs"))
	sdk.Env = []string{"HOME=" + t.TempDir(), "NODE_PATH=" + modules, "ONECLI_URL=" + url, "ONECLI_API_KEY=" + oneclitest.Key}
	card := start(t, sdk, false)
	for _, c := range []struct {
		method, outcome string
		card            bool
	}{{"GET", "approve", false}, {"DELETE", "deny", false}, {"POST", "approve", true}, {"PUT", "deny", true}} {
		_, outcome := gateway.Hold("group-1", c.method, "https://mail.example/v1/messages", testenv.Patience, nil)
		want(t, <-outcome, c.outcome)
		if c.card {
			want(t, card(), "group-1 "+c.method+" https://mail.example/v1/messages 180")
		}
	}
}

func testZeroClaw(t *testing.T, srv *rig.Server) {
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	defer cancel()
	// This gateway asks about one call, and then shows the client the two frames that it got.
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer conn.Close(websocket.StatusNormalClosure, "")
		_ = conn.Write(ctx, websocket.MessageText, []byte(`{"type":"approval_request","request_id":"r1","tool":"shell",
			"arguments_summary":"approved: false, command: git push --force origin main","timeout_secs":120}`))
		_, answer, _ := conn.Read(ctx)
		_, reason, _ := conn.Read(ctx)
		_ = conn.Write(ctx, websocket.MessageText, fmt.Appendf(nil, "[%s,%s]", answer, reason))
	}))
	defer gateway.Close()
	url := startBridge(t, srv.As(srv.Token("agent", "zeroclaw")), "zeroclaw", "--url", gateway.URL, "--listen", "127.0.0.1:0", "--workspace", "/work/app")
	conn, _, err := websocket.Dial(ctx, url+"?agent=main", nil) //nolint:bodyclose // The library closes it.
	check(t, err)
	defer conn.Close(websocket.StatusNormalClosure, "")
	_, frames, err := conn.Read(ctx)
	check(t, err)
	want(t, string(frames), `"decision":"deny"`)
	want(t, string(frames), "git.force_push")
}

func testVerifiers(t *testing.T, srv *rig.Server) {
	for _, c := range [][2]string{
		{`{"tool_call_id":"c1","name":"Bash","arguments":{"command":"ls"}}`, `200 {"action":"allow"}`},
		{`{"tool_call_id":"c1","name":"Bash","arguments":{"command":"rm -rf /"}}`, `200 {"action":"deny"`},
		{strings.Repeat("[", 1<<20), `400 {"error":`},
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, srv.URL+"/tool", strings.NewReader(c[0]))
		check(t, err)
		req.Header.Set("Authorization", "Bearer "+srv.Token("agent", "rollout"))
		resp, err := http.DefaultClient.Do(req)
		check(t, err)
		body, err := io.ReadAll(resp.Body)
		check(t, err)
		check(t, resp.Body.Close())
		want(t, fmt.Sprintf("%d %s", resp.StatusCode, body), c[1])
	}
}

func testMistakes(t *testing.T, srv *rig.Server) {
	agent := srv.Token("agent", "bridge")
	for _, c := range []struct{ token, platform, file, want string }{
		{agent, "zeroclaw", "url: x\nworkspce: /w", `bridge.yaml:2: unknown key "workspce"; the nearest known one is "workspace"`},
		{agent, "zeroclaw", "url: nowhere\nlisten: 127.0.0.1:0", "give an http:// or https:// URL"},
		{agent, "zeroclaw", "workspace: app", "absolute"},
		{agent, "onecli", "", "ONECLI_API_KEY"},
		{agent, "onecli", "only_listed: true", "list the agents"},
		{"", "onecli", "", "needs an agent token"},
		{srv.Token("viewer", "screen"), "zeroclaw", "", "another role"},
	} {
		shell := srv.As(c.token)
		check(t, os.WriteFile(filepath.Join(shell.Home, "bridge.yaml"), []byte(c.file), 0o600))
		r := shell.Run("", "sayso", "bridge", c.platform, "--config", "bridge.yaml")
		if want(t, r.Stderr, c.want); r.Code == 0 || r.Stdout != "" {
			t.Errorf("%q: exit %d after %q", c.file, r.Code, r.Stdout)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, text, phrase string) {
	t.Helper()
	if !strings.Contains(text, phrase) {
		t.Errorf("%q lacks %q", text, phrase)
	}
}

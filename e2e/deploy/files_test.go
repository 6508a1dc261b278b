//go:build e2e

package deploy_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

func deployDir(t *testing.T) string { return filepath.Join(testenv.Root(t), "deploy") }

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(deployDir(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func get(t *testing.T, url string) string {
	t.Helper()
	res, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if err != nil || res.StatusCode != http.StatusOK {
		t.Fatalf("%s: status %d, %v", url, res.StatusCode, err)
	}
	return string(body)
}

// serveWith starts a real server with a deployment's arguments, but on loopback and with scratch folders.
func serveWith(t *testing.T, opts rig.Options, args []string) {
	t.Helper()
	if len(args) == 0 || args[0] != "serve" {
		t.Fatalf("the command is %q", args)
	}
	for _, arg := range args[1:] {
		if strings.HasPrefix(arg, "0.0.0.0:") {
			arg = "127.0.0.1:0"
		} else if arg == "/data" || arg == "/policy" {
			arg = t.TempDir()
		}
		opts.Args = append(opts.Args, arg)
	}
	srv := rig.Start(t, opts)
	if d := srv.Client(srv.Token("agent", "a")).CheckCall(t.Context(), sayso.Call{Tool: "Bash", Arguments: []byte(`{"command":"pwd"}`)}, sayso.Options{}); !d.Allowed() {
		t.Fatal(d.Message)
	}
}

func TestTheImageRunsAsNonRootWithACommandThatWorks(t *testing.T) {
	dockerfile := read(t, "Dockerfile")
	var args []string
	if err := json.Unmarshal([]byte(dockerfile[strings.LastIndex(dockerfile, "\nCMD ")+5:]), &args); err != nil || !strings.Contains(dockerfile, "\nUSER 65532") {
		t.Fatalf("want a numeric USER and a CMD in JSON: %v", err)
	}
	serveWith(t, rig.Options{}, args)
}

func TestCompose(t *testing.T) {
	compose := testenv.Program(t, "docker-compose", "run `make tools`")
	var file struct {
		Services map[string]struct{ Command []string }
	}
	text := run(t, filepath.Join(deployDir(t), "compose"), []string{"SAYSO_ADMIN_TOKEN=x"}, compose, "config", "--format", "json")
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	redis := redistest.Start(t, file.Services["redis"].Command[1:]...)
	serveWith(t, rig.Options{Redis: redis.URL}, file.Services["sayso"].Command)
}

func TestHelm(t *testing.T) {
	helm, chart := testenv.Program(t, "helm", "run `make tools`"), filepath.Join(deployDir(t), "helm", "sayso")
	required := "--set=image.repository=sayso,image.tag=v1,secretName=s"
	if out, err := exec.Command(helm, "template", chart, required).CombinedOutput(); err == nil || !strings.Contains(string(out), "tls.secretName") {
		t.Errorf("the chart renders with no word on TLS: %s", out)
	}
	run(t, "", nil, helm, "lint", "--strict", chart, required, "--set=tls.secretName=t")
	secure := run(t, "", nil, helm, "template", chart, required, "--set=tls.secretName=t,tls.mutual=true")
	for _, want := range []string{"scheme: HTTPS", "client_ca", "kind: PodDisruptionBudget", "path: /readyz"} {
		if !strings.Contains(secure, want) {
			t.Errorf("the chart lacks %q", want)
		}
	}

	files := map[string]string{}
	for documents := yaml.NewDecoder(strings.NewReader(run(t, "", nil, helm, "template", chart, required, "--set=tls.allowPlaintext=true"))); ; {
		manifest := struct{ Data map[string]string }{files}
		if err := documents.Decode(&manifest); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
	}
	if files["server.yaml"] == "" || files["sayso.yaml"] == "" {
		t.Fatalf("the ConfigMaps hold %v", files)
	}
	opts := rig.Options{Redis: redistest.Start(t).URL, Policy: map[string]string{"sayso.yaml": files["sayso.yaml"]}}
	serveWith(t, opts, []string{"serve", "--config", write(t, "server.yaml", files["server.yaml"]), "--log-format", "text"})
}

func TestSystemd(t *testing.T) {
	analyze := testenv.Program(t, "systemd-analyze", "install systemd")
	unit := write(t, "sayso.service", strings.Replace(read(t, "systemd/sayso.service"), "/usr/local/bin/sayso", rig.Bin(t, "sayso"), 1))
	if err := os.Chmod(unit, 0o644); err != nil {
		t.Fatal(err)
	}
	// A misspelt key is only a warning.
	if out, err := exec.Command(analyze, "verify", unit).CombinedOutput(); err != nil || strings.Contains(string(out), "sayso.service") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestAlertsAndDashboardUseMetricsThatExist(t *testing.T) {
	promtool, dir := testenv.Program(t, "promtool", "install Prometheus"), filepath.Join(deployDir(t), "monitoring")
	run(t, dir, nil, promtool, "check", "rules", "alerts.yaml")
	run(t, dir, nil, promtool, "test", "rules", "alerts_test.yaml")

	var board struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err := json.Unmarshal([]byte(read(t, "monitoring/grafana.json")), &board); err != nil || len(board.Panels) == 0 {
		t.Fatalf("%d panels: %v", len(board.Panels), err)
	}
	queries := "groups:\n- name: panels\n  rules:\n"
	for i, panel := range board.Panels {
		for j, target := range panel.Targets {
			queries += fmt.Sprintf("  - {record: p%d_%d, expr: %q}\n", i, j, strings.NewReplacer("$__rate_interval", "1m", "$__range", "1h").Replace(target.Expr))
		}
	}
	run(t, dir, nil, promtool, "check", "rules", write(t, "panels.yaml", queries))

	srv := rig.Start(t, rig.Options{})
	srv.Client(srv.Token("agent", "a")).CheckCall(t.Context(), sayso.Call{Tool: "Bash", Arguments: []byte(`{"command":"pwd"}`)}, sayso.Options{})
	served := get(t, srv.URL+"/metrics") + "\nsayso_tls_expiry_timestamp_seconds is served only with TLS"
	for _, name := range regexp.MustCompile(`sayso_\w+|phase="\w+"`).FindAllString(queries+read(t, "monitoring/alerts.yaml"), -1) {
		if !strings.Contains(served, name) {
			t.Errorf("the server has no %s", name)
		}
	}
}

//go:build e2e

package harness

import (
	"bufio"
	"context"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// files returns the text of every file under a folder, by its relative path.
func files(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[path] = readFile(t, filepath.Join(dir, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// TestFirstQuestionFromACleanHome follows the README: set up, serve, start the agent, answer.
func TestFirstQuestionFromACleanHome(t *testing.T) {
	// It is not parallel, so that no other test takes its port.
	d := newDesk(t, claudeCode(), rig.Options{})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr := listener.Addr().String()
	listener.Close()
	d.person = d.shell

	wantText(t, d.shell.Sayso("setup", "claude-code", "--addr", addr), "mine.rego", "has a token", "Now start `sayso serve`")
	if got := d.shell.Run("", "sayso", "doctor", d.name); got.Code == 0 || !strings.Contains(got.Stdout, "Fix: start `sayso serve`") {
		t.Errorf("with no server: %+v", got)
	}
	writeFile(t, filepath.Join(d.shell.Home, ".config", "sayso", "policy", "test.rego"), readFile(t, "testdata/rules.rego"))
	serve := d.shell.Command(t.Context(), "sayso", "serve", "--grpc", addr, "--http", "127.0.0.1:0")
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = serve.Wait() }) // The end of the test kills it.
	testenv.Eventually(t, "the gate to be live", func() bool { return d.shell.Run("", "sayso", "doctor", d.name).Code == 0 })

	d.start(t, d.command(d.headless))
	wantText(t, d.try(t, d.mark("denied")), "Marks are rationed.")
	d.model.Call(d.mark("first"))
	d.person.Sayso("approvals", "approve", d.pending(t, "mark first"))
	wantText(t, d.hear(t), "marked first")

	d.shell.Sayso("pause", "1m")
	if got := d.shell.Run("", "sayso", "doctor", d.name); got.Code == 0 || !strings.Contains(got.Stdout, "sayso pause --end") {
		t.Errorf("during a pause: %+v", got)
	}
}

func TestEnrolWithATeam(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, rig.Options{})
	laptop := rig.NewShell(t).With("PATH=") // with no harness to start
	job := laptop.With("SAYSO_TOKEN=" + server.Token("enroller", "ci"))
	setup := []string{"setup", "claude", "gemini", "pi", "--server", server.Addr}

	if got := laptop.Run("", "sayso", setup...); got.Code == 0 || !strings.Contains(got.Stderr, "sayso login") {
		t.Errorf("without a token: %+v", got)
	}
	wantText(t, job.Sayso(append(setup, "--dry-run")...), "would create", `+     "PreToolUse": [`)
	if left := files(t, laptop.Home); len(left) > 0 {
		t.Fatalf("a failure and a dry run wrote %v", left)
	}

	broken := filepath.Join(laptop.Home, ".gemini", "settings.json")
	writeFile(t, broken, "{oops")
	if got := job.Run("", "sayso", setup...); got.Code == 0 || !strings.Contains(got.Stderr, broken) || len(files(t, laptop.Home)) != 1 {
		t.Errorf("with a broken file: %+v", got)
	}
	writeFile(t, broken, "")

	job.Sayso(setup...)
	installed := files(t, laptop.Home)
	job.Sayso(setup...)
	for path, text := range files(t, laptop.Home) {
		info, err := os.Stat(filepath.Join(laptop.Home, path))
		if err != nil || text != installed[path] || strings.Contains(text, "--prompt") || strings.Contains(text, "sayso_") && info.Mode().Perm() != 0o600 {
			t.Errorf("%s changed on a repeat, prompts, or shows a token (%v):\n%s", path, err, text)
		}
	}
	laptop.Sayso("doctor")

	token := strings.Split(strings.Split(installed[".config/sayso/logins/pi.json"], `"token": "`)[1], `"`)[0]
	if got := server.As(token).Run("", "sayso", "pause", "15m"); got.Code == 0 {
		t.Error("an agent paused the gate")
	}
	server.As(server.AdminToken).With("HOME="+laptop.Home).Sayso("setup", "pi", "--remove")
	job.Sayso("setup", "--remove", "--server", server.Addr)
	if left := files(t, laptop.Home); len(left) > 0 {
		t.Errorf("removal left %v", left)
	}
}

func TestRemovalEndsTheToken(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, rig.Options{})
	person := server.As(server.Token("approver", "approver-1"))
	person.Sayso("setup", "pi")
	wantText(t, person.Sayso("token", "list"), "pi")
	person.Sayso("setup", "--remove")
	if left := person.Sayso("token", "list", "--json"); strings.Contains(left, `"pi"`) {
		t.Errorf("still valid: %s", left)
	}
}

func TestServiceIsHandedToSystemd(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, rig.Options{})
	person := server.As(server.AdminToken)
	bin := filepath.Join(person.Home, "bin")
	writeFile(t, filepath.Join(bin, "systemctl"), "#!/bin/sh\necho \"$*\" >>\"$HOME/systemctl\"\n")
	person = person.With("PATH=" + bin)
	if !strings.Contains(person.Sayso("setup", "pi", "--service", "--dry-run"), "systemd") {
		t.Skip("this system has no systemd")
	}
	person.Sayso("setup", "pi", "--service")
	wantText(t, files(t, person.Home)[".config/systemd/user/sayso.service"], rig.Bin(t, "sayso"), `"serve" "--grpc" "`+server.Addr)
	person.Sayso("setup", "--remove")
	wantText(t, files(t, person.Home)["systemctl"], "--user enable sayso.service\n--user restart sayso.service\n--user disable --now sayso.service")
}

func TestAnInterruptedHookWithdrawsItsQuestion(t *testing.T) {
	t.Parallel()
	d := &desk{server: rig.Start(t, rig.Options{})}
	d.person = d.server.As(d.server.AdminToken)
	hook := d.server.As(d.server.Token("agent", "agent-1")).Command(context.Background(), "sayso-hook", "claude-code")
	hook.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"mark waiting"}}`)
	stdout, err := hook.StdoutPipe()
	if err != nil || hook.Start() != nil {
		t.Fatal("the hook did not start")
	}
	d.pending(t, "mark waiting")
	if err := hook.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	answer, _ := bufio.NewReader(stdout).ReadString('\n')
	wantText(t, answer, `"permissionDecision":"deny"`)
	if err, left := hook.Wait(), d.person.Sayso("approvals", "list", "--json"); err != nil || left != "" {
		t.Errorf("the hook ended with %v and left %s", err, left)
	}
}

func TestShellKeepsTheTokenFromTheCommand(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, rig.Options{Policy: map[string]string{"rules.rego": readFile(t, "testdata/rules.rego")}})
	agent := server.As(server.Token("agent", "agent-1"))
	writeFile(t, filepath.Join(agent.Home, "bin", "mark"), readFile(t, "testdata/mark.sh"))
	agent.With("PATH="+filepath.Join(agent.Home, "bin")+":"+os.Getenv("PATH")).Run("", "sayso-hook", "sh", "-c", "mark env")
	if env := readFile(t, filepath.Join(agent.Home, "env")); strings.Contains(env, "TOKEN") {
		t.Errorf("the command saw:\n%s", env)
	}
}

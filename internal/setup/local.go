package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/sayso-gate/sayso/internal/home"
)

const starterRules = `# Your own rules. A plain sayso serve adds them to the shipped ones, and picks up each change.
# Try one with: sayso eval --policy THIS_FOLDER 'terraform apply'
package sayso.mine

# deny contains {
# 	"id": "no_apply",
# 	"reason": "Infrastructure is changed only by the release pipeline.",
# 	"instead": "Run terraform plan and put the output in the pull request.",
# } if {
# 	input.action.kind == "exec"
# 	input.action.program == "terraform"
# 	input.action.subcommand == "apply"
# }
`

// PolicyFolder plans a folder for the user's own rules, with an example in it, unless that folder holds something.
func PolicyFolder() ([]Change, error) {
	dir, err := home.PolicyDir()
	if err != nil {
		return nil, err
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		return nil, nil
	}
	return []Change{{Path: filepath.Join(dir, "mine.rego"), New: []byte(starterRules)}}, nil
}

// BorrowServer runs `sayso serve` on this machine for as long as set-up needs one. A first start signs the user in.
// The returned function stops the server.
func BorrowServer(ctx context.Context, addr string) (*Server, func(), error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	cmd := exec.CommandContext(ctx, self, "serve", "--grpc", addr, "--http", "127.0.0.1:0", "--policy=")
	var output strings.Builder
	cmd.Stderr, cmd.WaitDelay = &output, answerWithin
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		cancel(nil)
		return nil, nil, fmt.Errorf("starting `sayso serve`: %w", err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // The state says how it ended.
		cancel(fmt.Errorf("`sayso serve` ended with %s: %s", cmd.ProcessState, strings.TrimSpace(output.String())))
	}()
	stop := func() {
		cancel(nil)
		<-ended
	}
	server, err := AwaitServer(ctx, addr)
	if err != nil {
		stop()
		return nil, nil, err
	}
	server.Login.Dashboard = "" // Its port was only borrowed too.
	return server, stop, nil
}

// AwaitServer waits until a server that is starting on this machine accepts the login that it stores for its owner.
func AwaitServer(ctx context.Context, addr string) (*Server, error) {
	ctx, stop := context.WithTimeoutCause(ctx, answerWithin, errors.New("the server did not sign you in: start `sayso serve` to see why, and sign in with `sayso login`"))
	defer stop()
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for {
		if login, err := home.LoadLogin(home.Admin); err == nil && samePort(login.Addr, addr) {
			if server, err := Connect(ctx, login); err == nil {
				return server, nil
			}
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-tick.C:
		}
	}
}

// samePort compares two addresses of this machine, which has several names.
func samePort(a, b string) bool {
	return a[strings.LastIndexByte(a, ':')+1:] == b[strings.LastIndexByte(b, ':')+1:]
}

// Package rig runs the built programs for end-to-end tests: real `sayso serve` processes, and commands with a scratch home.
package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/sayso-gate/sayso/internal/testenv"
)

var built struct {
	once sync.Once
	err  error
}

// Bin returns the path of "sayso" or "sayso-hook". They are taken from the folder that SAYSO_BIN names,
// or else built into the checkout's bin, once for each test process.
func Bin(tb testing.TB, program string) string {
	tb.Helper()
	dir := os.Getenv("SAYSO_BIN")
	if dir == "" {
		root := testenv.Root(tb)
		dir = filepath.Join(root, "bin")
		if built.once.Do(func() { built.err = build(root, dir) }); built.err != nil {
			tb.Fatal(built.err)
		}
	}
	path, err := exec.LookPath(filepath.Join(dir, program))
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

func build(root, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".lock")) // packages are tested side by side
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", "-o", dir+string(filepath.Separator), "./cmd/...")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the programs: %w\n%s", err, out)
	}
	return nil
}

// Shell is where commands run: a scratch home, and nothing of the test's environment but PATH.
type Shell struct {
	// Home is the home folder, and the working directory.
	Home string
	// Env holds the variables, as NAME=VALUE. A later one overrides an earlier one.
	Env []string

	tb testing.TB
}

// NewShell returns a shell with an empty home.
func NewShell(tb testing.TB) Shell {
	home := tb.TempDir()
	return Shell{tb: tb, Home: home, Env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}}
}

// With returns a shell with the same home and further variables.
func (s Shell) With(env ...string) Shell {
	s.Env = slices.Concat(s.Env, env)
	return s
}

// Command prepares one of our programs, for a test that starts it by itself. It is killed when ctx ends.
func (s Shell) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	s.tb.Helper()
	cmd := exec.CommandContext(ctx, Bin(s.tb, program), args...)
	cmd.Dir, cmd.Env = s.Home, s.Env
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs one of our programs to its end, with the given standard input.
func (s Shell) Run(stdin, program string, args ...string) Result {
	s.tb.Helper()
	Bin(s.tb, program) // a build is not the command's time
	ctx, cancel := context.WithTimeout(s.tb.Context(), testenv.Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := s.Command(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || ctx.Err() != nil) {
		s.tb.Fatalf("%s %q: %v\n%s", program, args, errors.Join(err, ctx.Err()), &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Sayso runs a sayso command that must succeed, and returns what it printed, without the last line break.
func (s Shell) Sayso(args ...string) string {
	s.tb.Helper()
	r := s.Run("", "sayso", args...)
	if r.Code != 0 {
		s.tb.Fatalf("sayso %q exited with %d:\n%s%s", args, r.Code, r.Stdout, r.Stderr)
	}
	return strings.TrimSuffix(r.Stdout, "\n")
}

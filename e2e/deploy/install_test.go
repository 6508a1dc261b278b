//go:build e2e

// Package deploy_test installs sayso as users do, and checks each file under deploy/ with its own tool.
package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
)

// run runs a program that must succeed, with further variables, and returns what it printed.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return string(out)
}

// tryInstalled runs both programs far from the checkout.
func tryInstalled(t *testing.T, bin, version string) {
	t.Helper()
	home := t.TempDir()
	env := []string{"HOME=" + home, "XDG_CONFIG_HOME=", "XDG_STATE_HOME="}
	for _, program := range []string{"sayso", "sayso-hook"} {
		if got := run(t, home, env, filepath.Join(bin, program), "--version"); !strings.Contains(got, version) {
			t.Errorf("%s is %q, want version %s", program, got, version)
		}
	}
	demo := run(t, home, env, filepath.Join(bin, "sayso"), "demo")
	for _, want := range []string{"REWRITE", "SAYSO_MASKED_", "Declined by"} {
		if !strings.Contains(demo, want) {
			t.Errorf("the demo lacks %q:\n%s", want, demo)
		}
	}
}

func TestInstallFromAnArchive(t *testing.T) {
	out, name := t.TempDir(), "sayso_v1.2.3_"+runtime.GOOS+"_"+runtime.GOARCH
	run(t, testenv.Root(t), nil, "tools/dist", out, "v1.2.3", runtime.GOOS+"/"+runtime.GOARCH)
	run(t, out, nil, "shasum", "-c", "sayso_v1.2.3_checksums.txt")
	run(t, out, nil, "tar", "-xzf", name+".tar.gz")
	tryInstalled(t, filepath.Join(out, name), "v1.2.3")
}

func TestGoInstallFromAGitURL(t *testing.T) {
	const module = "github.com/sayso-gate/sayso"
	repo, bin := t.TempDir(), t.TempDir()
	run(t, repo, nil, "git", "init", "--quiet", "--bare", "--initial-branch", "main")
	run(t, repo, nil, "git", "fetch", "--quiet", testenv.Root(t), "HEAD:refs/heads/main")
	commit := run(t, repo, nil, "git", "rev-parse", "main")[:12]
	// A module cache of its own keeps this commit out of the user's, which serves the dependencies.
	downloads := filepath.Join(strings.TrimSpace(run(t, repo, nil, "go", "env", "GOMODCACHE")), "cache", "download")
	run(t, bin, []string{
		"GOBIN=" + bin, "GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
		"GOPRIVATE=github.com/sayso-gate", "GOSUMDB=off", "GOPROXY=file://" + downloads,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repo + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GIT_ALLOW_PROTOCOL=file",
	}, "go", "install", module+"/cmd/...@"+commit)
	tryInstalled(t, bin, commit)
}

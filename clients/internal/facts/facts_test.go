//go:build unix

package facts_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/sayso-gate/sayso/clients/internal/facts"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

func scratchHome(t *testing.T) string {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	return home
}

func TestGitFactsAreWhatGitWrote(t *testing.T) {
	home, program := scratchHome(t), testenv.Program(t, "git", "install git")
	git := func(line string) {
		cmd := exec.Command(program, strings.Fields(line)...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, output)
		}
	}
	git("init -q .") // dotfiles
	git("init -q -b topic/x app")
	git("-C app -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m first")
	git("-C app remote add fork https://user:pass@example.com/app#1.git")
	git("-C app config branch.topic/x.remote fork")
	git("-C app config branch.topic/x.merge refs/heads/main")
	git("-C app symbolic-ref refs/remotes/fork/HEAD refs/remotes/fork/trunk")
	git("-C app worktree add -q -b other ../linked")
	git("-C app worktree add -q --detach ../detached")
	git("-C app remote add origin git@example.com:app.git")
	git("init -q -b stuck piped")
	if head := filepath.Join(home, "piped/.git/HEAD"); errors.Join(os.Remove(head), syscall.Mkfifo(head, 0o600)) != nil {
		t.Fatal("cannot make a named pipe")
	}

	topic := &saysov1.Git{Branch: "topic/x", Upstream: "main", Remote: "fork", RemoteUrl: "https://example.com/app#1.git", DefaultBranch: "trunk"}
	for _, test := range []struct {
		cwd, project, arguments, workspace string
		git                                *saysov1.Git
	}{
		{cwd: "app/src/deep", workspace: "app", git: topic},
		{cwd: "linked", workspace: "linked", git: &saysov1.Git{Branch: "other", Remote: "origin", RemoteUrl: "git@example.com:app.git"}},
		{cwd: "detached", workspace: "detached", git: &saysov1.Git{Remote: "origin", RemoteUrl: "git@example.com:app.git"}},
		{cwd: "app", project: "notes", workspace: "notes", git: topic},
		{cwd: "linked", arguments: `{"command":"git push","workdir":"../app"}`, workspace: "linked", git: topic},
		{cwd: "piped", workspace: "piped", git: &saysov1.Git{}},
	} {
		call := sayso.Call{Cwd: filepath.Join(home, test.cwd), Arguments: []byte(test.arguments)}
		if test.project != "" {
			test.project = filepath.Join(home, test.project)
		}
		facts.Add(&call, test.project)
		if diff := cmp.Diff(test.git, call.Git, protocmp.Transform()); diff != "" || call.Workspace != filepath.Join(home, test.workspace) {
			t.Errorf("in %s the workspace is %s, want %s\n%s", test.cwd, call.Workspace, test.workspace, diff)
		}
	}
}

func TestSymlinks(t *testing.T) {
	home := scratchHome(t)
	if err := errors.Join(os.MkdirAll(home+"/app", 0o700), os.MkdirAll(home+"/keys/old", 0o700)); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{
		"app/k": "../keys", "app/dangling": home + "/absent", "app/chain": "k/old", "app/loop": "loop", "app/my notes": "../keys", "keys/up": "..",
	} {
		if err := os.Symlink(target, filepath.Join(home, link)); err != nil {
			t.Fatal(err)
		}
	}
	for arguments, want := range map[string]map[string]string{
		`{"file_path":"plain.txt","content":"k"}`:                                             nil,
		`{"file_path":"k/new/file"}`:                                                          {"/app/k": "/keys"},
		`{"path":"@~/app/dangling"}`:                                                          {"/app/dangling": "/absent"},
		`{"paths":["absent/../loop"]}`:                                                        {"/app/loop": "/app/loop"},
		`{"path":"chain/../up"}`:                                                              {"/app/chain": "/keys/old", "/app/k": "/keys", "/keys/up": ""},
		`{"command":"cat 'my notes/a' >dangling 2>/dev/stdout"}`:                              {"/app/my notes": "/keys", "/app/dangling": "/absent"},
		`{"command":"*** Begin Patch\n*** Add File: k/a\n+ dangling"}`:                        {"/app/k": "/keys"},
		`{"command":"cat my\\ notes/a \"$HOME\"/app/dang'ling'"}`:                             {"/app/my notes": "/keys", "/app/dangling": "/absent"},
		`{"command":"cd .. && cd -P 'keys'\nsh -c 'cat up'"}`:                                 {"/keys/up": ""},
		`{"command":"git -C ../keys add up"}`:                                                 {"/keys/up": ""},
		`{"command":"ls ../keys; cat up"}`:                                                    nil,
		`{"command":"cat k/a # *** Begin Patch"}`:                                             {"/app/k": "/keys"},
		`{"command":"cd ../keys; apply_patch <<E\n*** Begin Patch\n*** Add File: up/a b\nE"}`: {"/keys/up": ""},
		`{"command":"echo ` + strings.Repeat("word ", 50_000) + `>dangling"}`:                 {"/app/dangling": "/absent"},
	} {
		call := sayso.Call{Cwd: home + "/app", Arguments: []byte(arguments)}
		facts.Add(&call, "")
		var got map[string]string
		for link, target := range call.Symlinks {
			if got == nil {
				got = map[string]string{}
			}
			got[strings.TrimPrefix(link, home)] = strings.TrimPrefix(target, home)
		}
		if diff := cmp.Diff(want, got); diff != "" || call.Completeness != saysov1.Completeness_COMPLETENESS_UNSPECIFIED {
			t.Errorf("%.100s is %v:\n%s", arguments, call.Completeness, diff)
		}
	}
}

func TestACallWithTooManyPathsIsPartial(t *testing.T) {
	home := scratchHome(t)
	var files, folders strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&files, `"f%d",`, i)
	}
	for i := range 100 {
		fmt.Fprintf(&folders, "(cd d%d);", i)
		if err := os.Mkdir(fmt.Sprintf("%s/d%d", home, i), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, arguments := range []string{`{"paths":[` + files.String() + `"last"]}`, `{"command":"` + folders.String() + `"}`} {
		call := sayso.Call{Cwd: home, Arguments: []byte(arguments)}
		if facts.Add(&call, ""); call.Completeness != saysov1.Completeness_COMPLETENESS_PARTIAL {
			t.Errorf("%.40s is %v", arguments, call.Completeness)
		}
	}
}

package reload_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/reload"
)

func rule(id string) []byte {
	return fmt.Appendf(nil, "package sayso.team\n\ndeny contains {\"id\": %q, \"reason\": \"No.\"} if input.action.program == \"x\"\n", id)
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func follow(t *testing.T, path string) *reload.Policy {
	t.Helper()
	p, err := reload.Load(path, policy.Mode{Observe: true}, slog.New(slog.NewTextHandler(t.Output(), nil)))
	check(t, err)
	var wg sync.WaitGroup
	wg.Go(func() { p.Run(t.Context()) })
	t.Cleanup(wg.Wait)
	return p
}

func has(p *reload.Policy, id string) bool {
	return slices.ContainsFunc(p.Current().Rules(), func(r policy.Rule) bool { return r.ID == "team."+id })
}

func await(t *testing.T, p *reload.Policy, id string) {
	t.Helper()
	testenv.Eventually(t, "the rule "+id, func() bool { return has(p, id) && p.State().Problems == nil })
	if !p.Current().Observing() {
		t.Error("the reload lost the server's mode")
	}
}

func TestEditsToAFolder(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "policy")
	file, nested := filepath.Join(dir, "team.rego"), filepath.Join(dir, "more", "team.rego")
	check(t, os.Mkdir(dir, 0o700), os.WriteFile(file, rule("first"), 0o600))
	p := follow(t, dir)

	check(t, os.WriteFile(file, []byte("package sayso.team\n\ndeny contains {"), 0o600))
	testenv.Eventually(t, "the broken edit to show", func() bool { return strings.Contains(fmt.Sprint(p.State().Problems), "team.rego:3") })
	if !has(p, "first") {
		t.Error("a broken edit replaced the policy")
	}

	check(t, os.Mkdir(filepath.Dir(nested), 0o700), os.WriteFile(nested, rule("nested"), 0o600))
	check(t, os.WriteFile(file+"~", rule("saved"), 0o600), os.Rename(file+"~", file))
	await(t, p, "saved")
	await(t, p, "nested")

	check(t, os.Rename(dir, dir+".old"))
	testenv.Eventually(t, "the missing folder to show", func() bool { return p.State().Problems != nil })
	if !has(p, "saved") {
		t.Error("a missing folder dropped the team's rules")
	}
}

// The kubelet writes each version of a ConfigMap to a new folder, and then swaps one link.
func TestConfigMapSwap(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	publish := func(id string) {
		version := filepath.Join(dir, ".."+id)
		check(t, os.Mkdir(version, 0o700), os.WriteFile(filepath.Join(version, "team.rego"), rule(id), 0o600),
			os.Symlink(".."+id, filepath.Join(dir, "..data_tmp")), os.Rename(filepath.Join(dir, "..data_tmp"), filepath.Join(dir, "..data")))
	}
	publish("one")
	check(t, os.Symlink("..data/team.rego", filepath.Join(dir, "team.rego")))
	p := follow(t, dir)
	publish("two")
	check(t, os.RemoveAll(filepath.Join(dir, "..one")))
	await(t, p, "two")
}

func TestBundleReplaced(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "bundle.tar.gz")
	publish := func(id string) {
		var buf bytes.Buffer
		zipped := gzip.NewWriter(&buf)
		archive := tar.NewWriter(zipped)
		check(t, archive.WriteHeader(&tar.Header{Name: "/team.rego", Mode: 0o600, Size: int64(len(rule(id)))}))
		_, err := archive.Write(rule(id))
		check(t, err, archive.Close(), zipped.Close())
		check(t, os.WriteFile(path+".new", buf.Bytes(), 0o600), os.Rename(path+".new", path))
	}
	publish("one")
	p := follow(t, path)
	publish("second")
	await(t, p, "second")
}

func TestAMisspeltFieldIsLogged(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "team.rego"), bytes.Replace(rule("typo"), []byte("program"), []byte("progam"), 1), 0o600))
	var log bytes.Buffer
	p, err := reload.Load(dir, policy.Mode{}, slog.New(slog.NewTextHandler(&log, nil)))
	check(t, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if p.Run(ended); !strings.Contains(log.String(), "progam") {
		t.Errorf("the log holds:\n%s", &log)
	}
}

func TestABrokenPolicyDoesNotStart(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "team.rego"), []byte("package sayso.team\ndeny contains {"), 0o600))
	if _, err := reload.Load(dir, policy.Mode{}, slog.Default()); err == nil || !strings.Contains(err.Error(), "team.rego:2") {
		t.Errorf("got %v", err)
	}
}

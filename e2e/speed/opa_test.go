//go:build e2e && linux

package speed

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy"
)

// stockOPA is the shipped packs as the opa program takes them, with each call's actions ready-made.
type stockOPA struct {
	program string
	args    []string // the files to load
	inputs  [][]byte
}

func prepareOPA(b *testing.B, calls []policy.Input) stockOPA {
	p, err := policy.Load(nil)
	must(b, err)
	// One request judges all of a call's actions, and names only the sets that exist.
	sets := map[string]bool{}
	for _, rule := range p.Rules() {
		if !strings.HasSuffix(rule.Set, "_result") {
			sets["data.sayso.std."+rule.Pack+"."+rule.Set] = true
		}
	}
	query := filepath.Join(b.TempDir(), "bench.rego")
	must(b, os.WriteFile(query, fmt.Appendf(nil,
		"package bench\n\nverdicts := [fired |\n\tsome action in input.actions\n\tfired := [%s] with input.action as action\n]\n",
		strings.Join(slices.Sorted(maps.Keys(sets)), ", ")), 0o600))
	o := stockOPA{program: testenv.Program(b, "opa", "run `make tools`"), args: []string{query}}
	files, err := filepath.Glob(filepath.Join(testenv.Root(b), "rego", "std", "*", "*.rego"))
	must(b, err)
	o.args = append(o.args, slices.DeleteFunc(files, func(f string) bool { return strings.HasSuffix(f, "_test.rego") })...)

	for _, in := range calls {
		actions := []json.RawMessage{}
		for _, step := range p.Explain(b.Context(), in).Steps {
			if step.Round == 0 {
				actions = append(actions, step.Input)
			}
		}
		none := []string{}
		text, err := json.Marshal(map[string]any{
			"actions": actions, "now": time.Now().UnixNano(), "settings": map[string]any{"preset": policy.Default},
			"call": map[string]any{
				"tool": in.Call.Tool, "server": "", "harness": "bench", "arguments": json.RawMessage(in.Call.Arguments), "partial": false,
				"cwd": in.Call.Cwd, "workspace": in.Call.Cwd, "home": in.Call.Home, "git": in.Call.Git,
			},
			"caller":  map[string]any{"name": "bench", "user": "dev", "groups": none},
			"session": map[string]any{"id": "s", "labels": none, "counts": map[string]int{policy.CountRefusals: 0}},
			"gate":    map[string]any{"paths": none, "ports": none},
		})
		must(b, err)
		o.inputs = append(o.inputs, text)
	}
	return o
}

func (o stockOPA) serve(b *testing.B) contestant {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(b, err)
	addr := listener.Addr().String()
	must(b, listener.Close())
	cmd := exec.Command(o.program, append([]string{"run", "--server", "--addr", addr, "--log-level", "error", "--skip-version-check"}, o.args...)...)
	spawn(b, cmd)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8 * clients}}
	b.Cleanup(client.CloseIdleConnections)
	c := contestant{"opa run --server", cmd.Process.Pid, func(ctx context.Context, _, n int) error {
		body := slices.Concat([]byte(`{"input":`), o.inputs[n%len(o.inputs)], []byte("}"))
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+addr+"/v1/data/bench/verdicts", bytes.NewReader(body))
		if err != nil {
			return err
		}
		res, err := client.Do(req)
		if err != nil {
			return err
		}
		defer res.Body.Close()
		if body, err = io.ReadAll(res.Body); err == nil && !bytes.HasPrefix(body, []byte(`{"result":[`)) {
			err = fmt.Errorf("opa answered %s", body)
		}
		return err
	}}
	testenv.Eventually(b, "opa to answer", func() bool { return c.call(b.Context(), 0, 0) == nil })
	return c
}

func (o stockOPA) eval(n int) (*exec.Cmd, []byte) {
	args := []string{"eval", "--fail", "--stdin-input"}
	for _, file := range o.args {
		args = append(args, "--data", file)
	}
	return exec.Command(o.program, append(args, "data.bench.verdicts")...), o.inputs[n%len(o.inputs)]
}

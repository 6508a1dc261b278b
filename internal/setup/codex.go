package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/internal/version"
)

// Codex skips a hook in silence unless its settings trust that hook's hash. How the hash is made and how the settings
// are edited is Codex's own affair, so both are left to its app server.

// A codexHook is one of sayso's hooks as Codex sees it.
type codexHook struct {
	Key         string `json:"key"`
	EventName   string `json:"eventName"`
	Command     string `json:"command"`
	SourcePath  string `json:"sourcePath"`
	Source      string `json:"source"`
	Enabled     bool   `json:"enabled"`
	IsManaged   bool   `json:"isManaged"`
	CurrentHash string `json:"currentHash"`
	TrustStatus string `json:"trustStatus"`
}

func (k codexHook) live() bool { return k.Enabled && (k.IsManaged || k.TrustStatus == "trusted") }

// codexGated reports whether Codex would run sayso's hook both before and after a call.
func codexGated(hooks []codexHook) bool {
	live := map[string]bool{}
	for _, k := range hooks {
		live[k.EventName] = live[k.EventName] || k.live()
	}
	return live["preToolUse"] && live["postToolUse"]
}

// TrustCodex makes Codex trust sayso's hooks of one scope, and no others. With trusted false it takes that back.
func (m Machine) TrustCodex(ctx context.Context, scope Scope, trusted bool) error {
	return withCodex(ctx, []string{Codex.Program()}, func(codex codexServer) error {
		hooks, err := codex.hooks(m.Project)
		if err != nil {
			return err
		}
		edits, seen := []any{}, false
		for _, k := range hooks {
			if !sameFile(k.SourcePath, m.path(Codex, scope)) {
				continue
			}
			if seen = true; k.live() && trusted {
				continue
			}
			var state any
			if trusted {
				state = map[string]string{"trusted_hash": k.CurrentHash}
			}
			edits = append(edits, map[string]any{"keyPath": "hooks.state." + strconv.Quote(k.Key), "mergeStrategy": "replace", "value": state})
		}
		if !seen && trusted {
			return fmt.Errorf("%s is not loaded: it may have a mistake or a byte order mark, hooks may be switched off in config.toml, or the project is not trusted yet", m.path(Codex, scope))
		}
		if len(edits) == 0 {
			return nil
		}
		return codex.call("config/batchWrite", map[string]any{"edits": edits}, new(any))
	})
}

// codexHooks returns the sayso hooks that Codex finds when it is started with argv.
func (m Machine) codexHooks(ctx context.Context, argv []string) (hooks []codexHook, err error) {
	err = withCodex(ctx, argv, func(codex codexServer) error {
		hooks, err = codex.hooks(m.Project)
		return err
	})
	return hooks, err
}

type codexServer struct {
	in  *json.Encoder
	out *json.Decoder
}

func withCodex(ctx context.Context, argv []string, use func(codexServer) error) error {
	ctx, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	cmd := exec.CommandContext(ctx, argv[0], append(argv[1:len(argv):len(argv)], "app-server")...)
	var stderr strings.Builder
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting Codex: %w", err)
	}
	context.AfterFunc(ctx, func() { out.Close() })
	codex := codexServer{in: json.NewEncoder(in), out: json.NewDecoder(out)}
	err := codex.call("initialize", map[string]any{"clientInfo": map[string]string{"name": "sayso", "version": version.String()}}, new(any))
	if err == nil {
		err = use(codex)
	}
	in.Close()
	_ = cmd.Wait() // Its answers say more than its exit status.
	if errors.Is(err, io.EOF) {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		return fmt.Errorf("`codex app-server` ended early: %s", lines[len(lines)-1])
	}
	return err
}

func (c codexServer) hooks(dir string) ([]codexHook, error) {
	var result struct {
		Data []struct {
			Hooks  []codexHook `json:"hooks"`
			Errors []struct {
				Message string `json:"message"`
			} `json:"errors"`
		} `json:"data"`
	}
	if err := c.call("hooks/list", map[string]any{"cwds": []string{dir}}, &result); err != nil {
		return nil, err
	}
	var ours []codexHook
	for _, folder := range result.Data {
		if len(folder.Errors) > 0 {
			return nil, fmt.Errorf("reading Codex's settings: %s", folder.Errors[0].Message)
		}
		for _, k := range folder.Hooks {
			if hookArgv(k.Command) != nil {
				ours = append(ours, k)
			}
		}
	}
	return ours, nil
}

func (c codexServer) call(method string, params, result any) error {
	if err := c.in.Encode(map[string]any{"id": method, "method": method, "params": params}); err != nil {
		return errors.Join(err, io.EOF)
	}
	for {
		var reply struct {
			ID     any             `json:"id"`
			Result json.RawMessage `json:"result"`
			Error  *struct {
				Message string `json:"message"`
			} `json:"error"`
		}
		if err := c.out.Decode(&reply); err != nil {
			return fmt.Errorf("asking Codex for %s: %w", method, err)
		}
		switch {
		case reply.ID != method:
		case reply.Error != nil:
			return fmt.Errorf("asking Codex for %s: %s", method, reply.Error.Message)
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
}

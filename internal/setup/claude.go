package setup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// claudeObjection returns why Claude Code would ignore a settings file, hooks and all, as it does for one value of the
// wrong type. Only Claude Code knows its settings, so it is asked about a copy, in a mode that starts no hook, server
// or model. The answer is empty if it has no objection, or cannot be asked.
func claudeObjection(ctx context.Context, settings []byte) string {
	dir, err := os.MkdirTemp("", "sayso-claude-")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "settings.json")
	if os.WriteFile(path, settings, 0o600) != nil {
		return ""
	}
	ctx, stop := context.WithTimeout(ctx, answerWithin)
	defer stop()
	cmd := exec.CommandContext(ctx, ClaudeCode.Program(), "--bare", "--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json")
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = append(os.Environ(), "CLAUDE_CONFIG_DIR="+dir, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	cmd.Stdin = strings.NewReader(`{"type":"control_request","request_id":"sayso","request":{"subtype":"get_settings"}}` + "\n")
	output, _ := cmd.Output() // Only its answer matters.
	for line := range bytes.Lines(output) {
		var message struct {
			Response struct {
				Response struct {
					Errors []struct{ File, Path, Message string }
				}
			}
		}
		_ = json.Unmarshal(line, &message) // Other lines hold no errors.
		for _, fault := range message.Response.Response.Errors {
			if sameFile(fault.File, path) {
				return cmp.Or(fault.Path, "the file") + ": " + fault.Message
			}
		}
	}
	return ""
}

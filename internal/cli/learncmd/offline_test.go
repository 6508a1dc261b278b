package learncmd_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestImport(t *testing.T) {
	settings := write(t, "settings.json", `{"permissions": {"allow": ["Bash(mytool:*)", "Bash"]}}`)
	dir := t.TempDir()
	wantText(t, sayso(t, 0, "policy", "import", settings, "--out", dir), "Entries carried over: 1. Left behind: 1.", "It allows every command.")
	written, err := os.ReadFile(filepath.Join(dir, "imported.rego"))
	must(t, err)
	wantText(t, string(written), `input.action.program == "mytool"`)
	other := write(t, "default.rules", `prefix_rule(pattern=["other"])`)
	wantText(t, sayso(t, 1, "policy", "import", other, "--out", dir), "exists and differs")
}

func TestTry(t *testing.T) {
	transcript := write(t, "session.jsonl",
		`{"type":"assistant","cwd":"/home/dev/shop","message":{"content":[{"type":"tool_use","id":"1","name":"Read","input":{"file_path":".env"}}]}}`+"\n{\n")
	wantText(t, sayso(t, 0, "policy", "try", transcript), "1 call in 1 transcript.", "Denied\n  secrets.read: 1 call", "Skipped 1 damaged line")
	wantText(t, sayso(t, 1, "policy", "try", t.TempDir()), "found no transcript")
}

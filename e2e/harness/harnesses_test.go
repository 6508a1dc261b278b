//go:build e2e

package harness

import (
	"encoding/json"
	"fmt"

	"github.com/sayso-gate/sayso/e2e/internal/model"
)

type args = map[string]any

// A harness is how to run one program offline, and what it calls its tools. A tool that it lacks is nil.
type harness struct {
	name    string // as `sayso setup` has it
	program string
	// configure returns the files under the home folder and the variables that point it at the model and the MCP server.
	configure func(modelURL, mcpURL string) (files map[string]string, env []string)
	// headless and interactive are its arguments, less the task.
	headless, interactive []string

	shell func(command string) model.Call
	read  func(path string) model.Call
	write func(path, text string) model.Call
	mcp   func(tool string) model.Call
}

func harnesses() []harness { return []harness{claudeCode(), codex(), gemini(), pi(), opencode()} }

func claudeCode() harness {
	return harness{
		name: "claude-code", program: "claude",
		configure: func(modelURL, mcpURL string) (map[string]string, []string) {
			state := fmt.Sprintf(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["dummy"]},
				"projects":{"$WORK":{"hasTrustDialogAccepted":true}},"mcpServers":{"notes":{"type":"http","url":%q}}}`, mcpURL)
			return map[string]string{".claude.json": state}, []string{
				"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=dummy",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
			}
		},
		// No tool is allowed here, so what runs proves that sayso's allow stands in for Claude Code's prompt.
		headless:    []string{"--permission-mode", "default", "-p"},
		interactive: []string{"--permission-mode", "default"},
		shell: func(command string) model.Call {
			return model.Call{Tool: "Bash", Args: args{"command": command, "description": "A step"}}
		},
		read: func(path string) model.Call { return model.Call{Tool: "Read", Args: args{"file_path": path}} },
		write: func(path, text string) model.Call {
			return model.Call{Tool: "Write", Args: args{"file_path": path, "content": text}}
		},
		mcp: func(tool string) model.Call { return model.Call{Tool: "mcp__notes__" + tool, Args: args{}} },
	}
}

func codex() harness {
	return harness{
		name: "codex", program: "codex",
		configure: func(modelURL, mcpURL string) (map[string]string, []string) {
			return map[string]string{".codex/config.toml": fmt.Sprintf(`# The user's own comment.
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "MODEL_KEY"
wire_api = "responses"
[analytics]
enabled = false
[features]
plugins = false
apps = false
[mcp_servers.notes]
url = %q
required = true
`, modelURL, mcpURL)}, []string{"MODEL_KEY=dummy"}
		},
		headless: []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"},
		shell: func(command string) model.Call {
			return model.Call{Tool: "exec_command", Args: args{"cmd": command, "login": false, "yield_time_ms": 30000}}
		},
		write: func(path, text string) model.Call {
			return model.Call{Tool: "apply_patch", Text: "*** Begin Patch\n*** Add File: " + path + "\n+" + text + "\n*** End Patch\n"}
		},
		mcp: func(tool string) model.Call { return model.Call{Namespace: "mcp__notes", Tool: tool, Args: args{}} },
	}
}

// codexCodeMode is Codex with a model that calls its tools from a script.
func codexCodeMode() harness {
	h := codex()
	plain := h.shell
	h.headless = append(h.headless, "--enable", "code_mode")
	h.shell = func(command string) model.Call {
		arguments, _ := json.Marshal(plain(command).Args) // Strings and numbers encode.
		return model.Call{Tool: "exec", Text: fmt.Sprintf("// @exec: {\"yield_time_ms\": 120000}\ntext(await tools.exec_command(%s))", arguments)}
	}
	h.write, h.mcp = nil, nil
	return h
}

func gemini() harness {
	return harness{
		name: "gemini", program: "gemini",
		configure: func(modelURL, mcpURL string) (map[string]string, []string) {
			settings := fmt.Sprintf(`{
  // The user's own comment.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "tools": {"useRipgrep": false, "shell": {"enableInteractiveShell": false}},
  "model": {"disableLoopDetection": true},
  "mcpServers": {"notes": {"httpUrl": %q}}
}`, mcpURL)
			return map[string]string{".gemini/settings.json": settings}, []string{
				"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true",
			}
		},
		headless:    []string{"-m", "gemini-2.5-flash", "--yolo", "-p"},
		interactive: []string{"-m", "gemini-2.5-flash", "--yolo", "-i"},
		shell: func(command string) model.Call {
			return model.Call{Tool: "run_shell_command", Args: args{"command": command}}
		},
		read: func(path string) model.Call { return model.Call{Tool: "read_file", Args: args{"file_path": path}} },
		write: func(path, text string) model.Call {
			return model.Call{Tool: "write_file", Args: args{"file_path": path, "content": text}}
		},
		mcp: func(tool string) model.Call { return model.Call{Tool: "mcp_notes_" + tool, Args: args{}} },
	}
}

func pi() harness {
	return harness{
		name: "pi", program: "pi",
		configure: func(modelURL, _ string) (map[string]string, []string) {
			models := fmt.Sprintf(`{"providers":{"scripted":{"baseUrl":%q,"api":"anthropic-messages","apiKey":"dummy","models":[{"id":"m1"}]}}}`, modelURL)
			return map[string]string{".pi/agent/models.json": models}, []string{"PI_OFFLINE=1", "PI_TELEMETRY=0"}
		},
		headless:    []string{"--provider", "scripted", "--model", "m1", "-p"},
		interactive: []string{"--provider", "scripted", "--model", "m1"},
		shell:       func(command string) model.Call { return model.Call{Tool: "bash", Args: args{"command": command}} },
		read:        func(path string) model.Call { return model.Call{Tool: "read", Args: args{"path": path}} },
		write: func(path, text string) model.Call {
			return model.Call{Tool: "write", Args: args{"path": path, "content": text}}
		},
	}
}

func opencode() harness {
	return harness{
		name: "opencode", program: "opencode",
		configure: func(modelURL, mcpURL string) (map[string]string, []string) {
			config := fmt.Sprintf(`{"model":"scripted/m1","snapshot":false,"mcp":{"notes":{"type":"remote","url":%q,"oauth":false,"timeout":60000}},
				"provider":{"scripted":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"%s/v1","apiKey":"dummy"},"models":{"m1":{}}}}}`, mcpURL, modelURL)
			return map[string]string{".config/opencode/opencode.json": config}, []string{
				"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
				"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
			}
		},
		headless: []string{"run"},
		shell: func(command string) model.Call {
			return model.Call{Tool: "bash", Args: args{"command": command, "description": "A step"}}
		},
		read: func(path string) model.Call { return model.Call{Tool: "read", Args: args{"filePath": path}} },
		write: func(path, text string) model.Call {
			return model.Call{Tool: "write", Args: args{"filePath": path, "content": text}}
		},
		mcp: func(tool string) model.Call { return model.Call{Tool: "notes_" + tool, Args: args{}} },
	}
}

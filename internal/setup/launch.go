package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/clients/hook"
	"github.com/sayso-gate/sayso/internal/setup/jsonc"
)

// oneRun is the scope of a hook that is handed to a harness as it starts.
const oneRun Scope = "run"

// A launch works out how to start a harness so that it calls the hook.
type launch struct {
	Machine
	harness   Harness
	argv      []string // the agent's command line
	hook      []string // the hook's
	installed bool     // the harness's own settings already start the hook, and a second would ask twice
	dir       string   // a private folder that lasts as long as the run
	env       []string // variables to add
}

// gate changes the command line and adds variables. If the harness would start without the hook, it says why.
func (l *launch) gate(ctx context.Context) error {
	if flag := l.evasion(); flag != "" {
		return fmt.Errorf("%s could switch the hook off: leave it out", flag)
	}
	all, err := l.Installed(l.harness)
	if err != nil {
		return err
	}
	scope := oneRun
	// A project's hook runs only if the harness trusts the project, which cannot be told from outside.
	if len(all) > 0 && (all[0].Scope != Project || l.harness == ClaudeCode || l.harness == Gemini) {
		l.installed, l.hook = true, all[0].argv
		if all[0].Scope == Managed {
			scope = Managed
		}
		if changes, err := l.plan(l.harness, all[0].Scope, l.hook); err != nil || slices.ContainsFunc(changes, Change.Needed) {
			return fmt.Errorf("the hook in %s is out of date: run `sayso setup %s --scope %s`", all[0].Path, l.harness, all[0].Scope)
		}
	}
	if err := l.SwitchedOff(ctx, l.harness, scope); err != nil {
		return err
	}
	if _, err := hookVersion(ctx, l.hook[0]); err != nil {
		return err
	}
	switch l.harness {
	case ClaudeCode:
		return l.gateClaudeCode()
	case Codex:
		return l.gateCodex(ctx)
	case Gemini:
		return l.gateGemini()
	case Pi:
		return l.gatePi()
	default:
		return l.gateOpencode()
	}
}

// evasion returns an argument or a variable with which the harness would skip hooks, or run its tools elsewhere.
func (l *launch) evasion() string {
	var flags, variables []string
	switch l.harness {
	case ClaudeCode:
		flags, variables = []string{"--bare", "--safe-mode", "--settings", "--remote", "--cloud"}, []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"}
	case Codex:
		flags = []string{"--ignore-user-config", "--remote"}
	case Gemini:
		flags, variables = []string{"--sandbox", "-s"}, []string{"GEMINI_SANDBOX"}
	case Opencode:
		flags = []string{"--pure", "--attach", "attach"}
	}
	for i, arg := range l.argv[1:] {
		setting := strings.HasPrefix(arg, "-") || slices.Contains([]string{"-c", "--config", "--disable"}, l.argv[i])
		if hasFlag([]string{arg}, flags...) || l.harness == Codex && setting && strings.Contains(arg, "hooks") {
			return arg
		}
	}
	for _, name := range variables {
		if value := l.Getenv(name); value != "" && value != "0" && value != "false" {
			return name
		}
	}
	return ""
}

// gateClaudeCode always hands over the hook, since Claude Code runs identical commands once.
func (l *launch) gateClaudeCode() error {
	path, err := l.writeSettings("", "settings.json", func(root jsonc.Node) error {
		return errors.Join(root.Set("disableAllHooks", false), addHooks(root, ClaudeCode, l.hook))
	})
	l.argv = slices.Insert(l.argv, 1, "--settings", path)
	return err
}

// gateCodex trusts its own hooks by their hashes. Codex's flag for that would trust the project's hooks too.
func (l *launch) gateCodex(ctx context.Context) error {
	start := []string{l.argv[0], "-c", "features.hooks=true"}
	hooks, err := l.codexHooks(ctx, start)
	if err != nil {
		return err
	}
	if !codexGated(hooks) {
		k := groupFor(Codex, l.hook).Hooks[0]
		for _, event := range events(Codex, l.hook) {
			start = append(start, "-c", fmt.Sprintf(`hooks.%s=[{matcher="*",hooks=[{type="command",command=%s,timeout=%d,onFailure="block"}]}]`, event, tomlString(k.Command), k.Timeout))
		}
		if hooks, err = l.codexHooks(ctx, start); err != nil {
			return err
		}
		var trust []string
		for _, k := range hooks {
			if k.Source == "sessionFlags" {
				trust = append(trust, fmt.Sprintf("%s={enabled=true,trusted_hash=%s}", tomlString(k.Key), tomlString(k.CurrentHash)))
			}
		}
		start = append(start, "-c", "hooks.state={"+strings.Join(trust, ",")+"}")
		if hooks, err = l.codexHooks(ctx, start); err != nil {
			return err
		}
		if !codexGated(hooks) {
			return errors.New("its settings keep it from running the hook: `sayso setup codex --scope managed` installs one that they allow")
		}
	}
	// Settings after a subcommand replace all of those before it, so these go beside the user's own.
	at := max(1, lastIndex(l.argv, func(arg string) bool { return hasFlag([]string{arg}, "-c", "--config") }))
	l.argv = slices.Insert(l.argv, at, start[1:]...)
	return nil
}

func lastIndex(args []string, match func(string) bool) int {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	for i, arg := range slices.Backward(args) {
		if match(arg) {
			return i
		}
	}
	return -1
}

// tomlString relies on JSON's escapes being TOML's too.
func tomlString(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

// gateGemini gives Gemini CLI a home of links to the user's own, but for a copy of the settings. It takes settings from
// no flag, and machine-wide ones only from root. Like Claude Code, it runs identical commands once.
func (l *launch) gateGemini() error {
	if !hasFlag(l.argv, "--skip-trust") && !l.geminiTrustsProject() {
		return errors.New("it runs no hook in a folder that it does not trust: trust this one in Gemini CLI, or pass it --skip-trust")
	}
	own, standIn := l.folder(Gemini, User), filepath.Join(l.dir, ".gemini")
	if err := os.Mkdir(standIn, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(own)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == "settings.json" {
			continue
		}
		if err := os.Symlink(filepath.Join(own, entry.Name()), filepath.Join(standIn, entry.Name())); err != nil {
			return err
		}
	}
	l.env = append(l.env, "GEMINI_CLI_HOME="+l.dir)
	_, err = l.writeSettings(l.path(Gemini, User), ".gemini/settings.json", func(root jsonc.Node) error {
		redaction, err := root.Object("security")
		if err == nil {
			redaction, err = redaction.Object("environmentVariableRedaction")
		}
		if err != nil {
			return err
		}
		// In GitHub Actions, a hook gets only the variables that are listed here.
		for _, name := range []string{hook.RunVariable, "XDG_CONFIG_HOME"} {
			if err := setListed(redaction, "allowed", name, true); err != nil {
				return err
			}
		}
		return addHooks(root, Gemini, l.hook)
	})
	return err
}

func (l *launch) gatePi() error {
	if l.installed && !hasFlag(l.argv, "--no-extensions", "-ne") {
		return nil
	}
	path, err := l.write("sayso.ts", hook.Extension(string(Pi), l.hook))
	l.argv = slices.Insert(l.argv, 1, "--extension", path)
	return err
}

func (l *launch) gateOpencode() error {
	if l.installed {
		return nil
	}
	path, err := l.write("sayso.ts", hook.Extension(string(Opencode), l.hook))
	if err != nil {
		return err
	}
	config, err := jsonc.Parse([]byte(l.Getenv("OPENCODE_CONFIG_CONTENT")))
	if err != nil {
		return fmt.Errorf("OPENCODE_CONFIG_CONTENT cannot be parsed: %w", err)
	}
	err = setListed(config.Root(), "plugin", fileURL(path), true)
	l.env = append(l.env, "OPENCODE_CONFIG_CONTENT="+string(config.Bytes()))
	return err
}

// writeSettings writes an edited copy of a settings file, or of none.
func (l *launch) writeSettings(from, name string, edit func(jsonc.Node) error) (string, error) {
	file, err := readJSON(from)
	if err != nil {
		return "", err
	}
	if err := edit(file.Root()); err != nil {
		return "", err
	}
	return l.write(name, file.Bytes())
}

func (l *launch) write(name string, data []byte) (string, error) {
	path := filepath.Join(l.dir, name)
	return path, os.WriteFile(path, data, 0o600)
}

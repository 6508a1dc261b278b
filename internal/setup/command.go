package setup

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

const (
	hookProgram = "sayso-hook"
	// hookTimeout is how long a harness is told to wait. It is the approval that expires, not the hook.
	hookTimeout = 24 * time.Hour
	// orBlock turns every failure of the hook, even its absence, into the one that all harnesses take for a no.
	orBlock = ` || { echo 'sayso could not check this, so it is blocked. Ask the user to run: sayso doctor' >&2; exit 2; }`
)

// A Hook says how a harness starts sayso-hook.
type Hook struct {
	Program     string // its path
	Login       string // the stored login that it must use; empty lets the environment choose
	Prompt      bool   // an interactive run asks in the harness's own prompt
	KeepPrompts bool   // an allow leaves the harness's own prompt in place
}

func (k Hook) argv(h Harness) []string {
	argv := []string{k.Program, string(h), "--timeout", hookTimeout.String()}
	if k.Login != "" {
		argv = append(argv, "--login", k.Login)
	}
	if k.Prompt && h != Codex && h != Opencode {
		argv = append(argv, "--prompt")
	}
	if k.KeepPrompts && (h == ClaudeCode || h == Codex) {
		argv = append(argv, "--keep-prompts")
	}
	return argv
}

// FindHook returns the path of sayso-hook: the one beside the running program, or else the one on PATH.
func FindHook() (string, error) { return findProgram(hookProgram) }

func findProgram(name string) (string, error) {
	onPath, pathErr := exec.LookPath(name)
	if self, err := os.Executable(); err == nil && !strings.Contains(self, "go-build") {
		// A package manager's link on PATH outlives an upgrade, and the folder that it leads to may not.
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil && !sameFile(beside, onPath) {
			return beside, nil
		}
	}
	if pathErr != nil {
		return "", errors.New(name + " is neither beside this program nor on PATH: install both with `go install ./cmd/...` and run that sayso")
	}
	return filepath.Abs(onPath)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// shellLine returns the command line for a harness's settings.
func shellLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		if quoted, err := syntax.Quote(word, syntax.LangPOSIX); err != nil || quoted != word {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ") + orBlock
}

// hookArgv returns the words of a command line that starts with sayso-hook, and nil for any other.
func hookArgv(line string) []string {
	var argv []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			break // The first operator ends the command.
		}
		argv = append(argv, literal(word.Parts))
	}
	if len(argv) < 2 || strings.TrimSuffix(filepath.Base(argv[0]), ".exe") != hookProgram {
		return nil
	}
	return argv
}

func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\'`, "'"))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		}
	}
	return text.String()
}

// hasFlag reports whether args holds one of the flags, alone or with "=" and a value.
func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

package inbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"unicode/utf8"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/view"
)

// ErrUnchanged means that the editor was closed with no change, which is how one backs out.
var ErrUnchanged = errors.New("nothing was changed, so nothing was approved")

// A Draft is a private file in which a person edits an approval's arguments or result.
type Draft struct {
	Path     string
	approval *saysov1.Approval
	original string
}

// NewDraft writes what can be edited of an approval to a new file. Call [Draft.Discard] when done.
func NewDraft(a *saysov1.Approval) (*Draft, error) {
	if a.GetFidelity().GetCut() {
		return nil, errors.New("this call is too long to be shown whole, so it cannot be edited")
	}
	if a.GetPhase() != saysov1.Phase_PHASE_RESULT && a.GetCall().GetCompleteness() != saysov1.Completeness_COMPLETENESS_UNSPECIFIED {
		return nil, errors.New("the harness sent only a part of this call, so it cannot be edited")
	}
	text, pattern := view.ResultText(a.GetResult()), "sayso-*.txt"
	if a.GetPhase() != saysov1.Phase_PHASE_RESULT {
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte(cmp.Or(a.GetCall().GetArguments(), "{}")), "", "  "); err != nil {
			return nil, fmt.Errorf("the arguments are not JSON, so they cannot be edited: %w", err)
		}
		text, pattern = card.SafeJSON(indented.String())+"\n", "sayso-*.json"
	}
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return nil, fmt.Errorf("making a file to edit: %w", err)
	}
	draft := &Draft{Path: file.Name(), approval: a, original: text}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		draft.Discard()
		return nil, fmt.Errorf("making a file to edit: %w", err)
	}
	return draft, nil
}

// Editor returns the command that opens the draft in $VISUAL or $EDITOR.
func (d *Draft) Editor() *exec.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if runtime.GOOS == "windows" {
		words := strings.Fields(cmp.Or(editor, "notepad"))
		return exec.Command(words[0], append(words[1:], d.Path)...)
	}
	// As for git, the variable is a shell command.
	return exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", d.Path)
}

// Apply puts the edited text into an answer.
func (d *Draft) Apply(answer *saysov1.ResolveRequest) error {
	data, err := os.ReadFile(d.Path)
	if err != nil {
		return fmt.Errorf("reading the edit: %w", err)
	}
	text := strings.TrimPrefix(string(data), "\uFEFF")
	if strings.TrimSpace(text) == strings.TrimSpace(d.original) {
		return ErrUnchanged
	}
	answer.Revision = d.approval.GetRevision()
	if d.approval.GetPhase() == saysov1.Phase_PHASE_RESULT {
		answer.Result = &text
		return nil
	}
	answer.Arguments, err = Arguments(text)
	return err
}

// Discard removes the file.
func (d *Draft) Discard() { _ = os.Remove(d.Path) }

// Arguments checks that text is a JSON object, and returns it without needless spaces.
func Arguments(text string) (string, error) {
	data := []byte(strings.TrimPrefix(text, "\uFEFF"))
	var raw json.RawMessage
	if err := json.Unmarshal(data, &raw); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n"))
		}
		return "", fmt.Errorf("the arguments are not valid JSON (line %d: %w), so the approval is still pending", line, err)
	}
	var compact bytes.Buffer
	if raw[0] != '{' || !utf8.Valid(raw) || json.Compact(&compact, raw) != nil {
		return "", errors.New("the arguments must be a JSON object in UTF-8, so the approval is still pending")
	}
	return compact.String(), nil
}

package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/rawjson"
	"github.com/sayso-gate/sayso/policy/internal/shell"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// Edit gives an exec action, as returned by [Actions], a new argv.
type Edit = shell.Edit

// Rewrite returns call's arguments with the edits spliced into its shell line. Unchanged words keep their
// text, and the other arguments their bytes. It fails unless the new line parses back to each intended argv.
func Rewrite(t *table.Table, call *action.Call, edits ...Edit) ([]byte, error) {
	if len(edits) == 0 {
		return call.Arguments, nil
	}
	_, members, err := parse(call)
	if err != nil {
		return nil, err
	}
	key := edits[0].Command.Site.Argument
	at := slices.IndexFunc(members, func(m rawjson.Member) bool { return m.Key == key })
	if at < 0 || members[at].Value.IsObject() || call.ArgumentsPartial ||
		slices.ContainsFunc(edits, func(e Edit) bool { return e.Command.Site.Argument != key }) {
		return nil, errors.New("the command is not one whole argument of the call")
	}
	if err := checkPasses(t, call, edits); err != nil {
		return nil, err
	}
	value := members[at].Value
	line, err := shell.Splice(argumentText(&table.Role{Words: table.Shell}, value), edits)
	if err != nil {
		return nil, err
	}
	replace := func(text []byte) []byte {
		return slices.Concat(call.Arguments[:value.Offset], text, call.Arguments[value.Offset+len(value.Text):])
	}

	rewritten := *call
	rewritten.Arguments = replace(rawjson.AppendString(nil, line))
	var first []string
	seen := map[string]bool{}
	if _, err := observe(t, &rewritten, func(argv []string) {
		if seen[argvKey(argv)] = true; first == nil {
			first = argv
		}
	}); err != nil {
		return nil, err
	}
	for _, edit := range edits {
		if !seen[argvKey(edit.Argv)] {
			return nil, fmt.Errorf("the new line does not parse back to %q", edit.Argv)
		}
	}
	if value.IsArray() {
		return replace(jsonArray(first)), nil
	}
	return rewritten.Arguments, nil
}

func argvKey(argv []string) string { return strings.Join(argv, action.Anything) }

func jsonArray(texts []string) []byte {
	out := []byte{'['}
	for i, text := range texts {
		if i > 0 {
			out = append(out, ',')
		}
		out = rawjson.AppendString(out, text)
	}
	return append(out, ']')
}

// checkPasses refuses to edit a command in a loop or a function for only some of the times that it runs.
func checkPasses(t *table.Table, call *action.Call, edits []Edit) error {
	actions, err := Actions(t, call)
	if err != nil {
		return err
	}
	edited := map[string]map[string]bool{}
	for _, edit := range edits {
		place := siteKey(edit.Command.Site)
		if edited[place] == nil {
			edited[place] = map[string]bool{}
		}
		edited[place][argvKey(edit.Command.Argv)] = true
	}
	for _, a := range actions {
		if a.Exec == nil || len(a.Exec.Site.Words) == 0 {
			continue
		}
		if argvs := edited[siteKey(a.Exec.Site)]; argvs != nil && !argvs[argvKey(a.Exec.Argv)] {
			return errors.New("the command runs more than once, and the rewrite does not fit every time")
		}
	}
	return nil
}

func siteKey(site action.Site) string {
	key := fmt.Sprint(site.Words[:min(1, len(site.Words))])
	for q := site.Within; q != nil; q = q.Within {
		key += fmt.Sprint(q.Span)
	}
	return key
}

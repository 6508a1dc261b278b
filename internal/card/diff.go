package card

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// maxDiff is the size in bytes beyond which a diff is cut short. Its last line then says so.
const maxDiff = 48 << 10

// Diff shows the file edit in a call's JSON arguments as a unified diff that is safe to show, or
// returns "" if they hold none. Mask the arguments first.
//
// It goes by the shape of the arguments, not the tool's name, and so covers replacements
// (old_string, oldString, old_str, oldText, lists of edits), whole files, notebook cells and patches.
// It never reads the file: line numbers count from the start of the replaced text, and a whole-file
// write shows only what is added.
func Diff(arguments string) string {
	var args members
	if json.Unmarshal([]byte(arguments), &args) != nil {
		return ""
	}
	var out strings.Builder
	for _, name := range []string{"patch", "patchText", "input", "command", "diff"} {
		if text, _ := args.text(name); isPatch(text) {
			writePatch(&out, text)
			return bounded(out.String())
		}
	}
	path, ok := args.text("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path")
	if !ok {
		return ""
	}
	var edits []members
	if json.Unmarshal(args["edits"], &edits) != nil {
		edits = nil
	}
	for _, edit := range append(edits, args) {
		writeEdit(&out, edit)
	}
	if out.Len() == 0 {
		return ""
	}
	return bounded(header(path, path) + out.String())
}

// members are looked up by their exact name, as the tool will, unlike the fields of a struct.
type members map[string]json.RawMessage

// text returns the first of the named members that is a string.
func (m members) text(names ...string) (string, bool) {
	for _, name := range names {
		var value string
		if raw := m[name]; len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &value) == nil {
			return value, true
		}
	}
	return "", false
}

func writeEdit(out *strings.Builder, edit members) {
	before, replaces := edit.text("old_string", "oldString", "old_str", "oldText", "old_text")
	after, _ := edit.text("new_string", "newString", "new_str", "newText", "new_text", "insert_text")
	note := ""
	if string(edit["replace_all"]) == "true" || string(edit["replaceAll"]) == "true" {
		note = " every occurrence"
	}
	if replaces || after != "" {
		writeHunks(out, lines(before), lines(after), note)
	}
	if content, ok := edit.text("content", "contents", "file_text"); ok {
		writeHunks(out, nil, lines(content), " new content")
	}
	if source, ok := edit.text("new_source"); ok {
		mode, _ := edit.text("edit_mode")
		writeHunks(out, nil, lines(source), " "+Line(cmp.Or(mode, "replace"))+" cell")
	}
}

func isPatch(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return strings.HasPrefix(text, "*** Begin Patch") || strings.HasPrefix(text, "diff --git ") ||
		strings.HasPrefix(text, "--- ") && strings.Contains(text, "\n+++ ")
}

// writePatch copies a patch, and gives the file markers of the apply_patch format their usual form.
func writePatch(out *strings.Builder, patch string) {
	for _, line := range lines(strings.TrimSpace(patch)) {
		marker, path, _ := strings.Cut(line, ": ")
		switch marker {
		case "*** Begin Patch", "*** End Patch", "*** End of File":
		case "*** Add File":
			out.WriteString(header("/dev/null", path))
		case "*** Delete File":
			out.WriteString(header(path, "/dev/null"))
		case "*** Update File":
			out.WriteString(header(path, path))
		case "*** Move to":
			out.WriteString("rename to " + Line(path) + "\n")
		default:
			out.WriteString(Safe(line) + "\n")
		}
	}
}

func header(from, to string) string {
	return "--- " + Line(from) + "\n+++ " + Line(to) + "\n"
}

// lines splits text at LF or CRLF.
func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

func bounded(diff string) string {
	if len(diff) <= maxDiff {
		return diff
	}
	cut := strings.LastIndexByte(diff[:maxDiff], '\n') + 1
	return fmt.Sprintf("%s\\ Lines not shown: %d\n", diff[:cut], strings.Count(diff[cut:], "\n"))
}

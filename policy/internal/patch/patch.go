// Package patch finds the files that a patch changes. It reads the apply_patch envelope and unified diffs.
package patch

import (
	"strconv"
	"strings"
)

// Change is what a patch does to one file.
type Change struct {
	Path    string
	Deleted bool
	Added   string // the lines that the patch adds
}

// Parse returns the changes of a patch, in order; a move is a delete and a write. Paths in a unified diff
// lose git's a/ and b/. Text that names no file gives nothing.
//
// Parse errs on the side of too many changes: a line that looks like a header counts as one unless it is
// certainly part of a hunk.
func Parse(text string) []Change {
	var p parser
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		p.line(strings.TrimRight(line, "\r\n"))
	}
	p.flush()
	return p.changes
}

type parser struct {
	changes []Change
	added   strings.Builder
	old     string // the path of the latest --- line
	oldLeft int    // lines left in the hunk
	newLeft int
}

func (p *parser) line(line string) {
	if p.envelopeHeader(strings.TrimSpace(line)) {
		return
	}
	if !p.inHunk(line) && p.diffHeader(line) {
		return
	}
	if added, ok := strings.CutPrefix(line, "+"); ok {
		p.added.WriteString(added)
		p.added.WriteByte('\n')
	}
}

func (p *parser) envelopeHeader(line string) bool {
	rest, ok := strings.CutPrefix(line, "*** ")
	if !ok {
		return false
	}
	verb, name, _ := strings.Cut(rest, ":")
	name = strings.TrimSpace(name)
	switch strings.ToLower(verb) {
	case "add file", "update file":
		p.start(name, false)
	case "delete file":
		p.start(name, true)
	case "move to":
		if n := len(p.changes); n > 0 {
			p.changes[n-1].Deleted = true
		}
		p.start(name, false)
	default:
		return false
	}
	return true
}

// inHunk reports whether line belongs to the current hunk, and counts it.
func (p *parser) inHunk(line string) bool {
	switch {
	case strings.HasPrefix(line, "-") && p.oldLeft > 0:
		p.oldLeft--
	case strings.HasPrefix(line, "+") && p.newLeft > 0:
		p.newLeft--
	case (line == "" || line[0] == ' ') && p.oldLeft > 0 && p.newLeft > 0:
		p.oldLeft--
		p.newLeft--
	case strings.HasPrefix(line, `\`):
	default:
		p.oldLeft, p.newLeft = 0, 0
		return false
	}
	return true
}

func (p *parser) diffHeader(line string) bool {
	const nothing = "/dev/null"
	switch head, rest, _ := strings.Cut(line, " "); head {
	case "---":
		p.old = diffPath(rest, "a/")
	case "+++":
		name := diffPath(rest, "b/")
		if p.old != "" && p.old != nothing && p.old != name {
			p.start(p.old, name == nothing) // patch(1) may pick either name
		}
		if name != nothing {
			p.start(name, false)
		}
		p.old = ""
	case "@@":
		before, after, _ := strings.Cut(rest, " +")
		after, _, _ = strings.Cut(after, " ")
		p.oldLeft, p.newLeft = hunkSize(before), hunkSize(after)
	case "diff":
		if at := max(strings.LastIndex(rest, " b/"), strings.LastIndex(rest, ` "b/`)); at >= 0 {
			p.start(diffPath(rest[at+1:], "b/"), false)
		}
	case "deleted":
		if n := len(p.changes); n > 0 && strings.HasPrefix(rest, "file mode") {
			p.changes[n-1].Deleted = true
		}
	case "rename", "copy":
		if side, name, _ := strings.Cut(rest, " "); side == "to" || (side == "from" && head == "rename") {
			p.start(diffPath(name, ""), side == "from")
		}
	default:
		return false
	}
	return true
}

func hunkSize(span string) int {
	_, count, ok := strings.Cut(span, ",")
	if !ok {
		return 1
	}
	n, _ := strconv.Atoi(count) // A bad count leaves the hunk empty, so headers are still seen.
	return n
}

func diffPath(text, prefix string) string {
	name, _, _ := strings.Cut(text, "\t")
	name = strings.TrimSpace(name)
	if plain, err := strconv.Unquote(name); err == nil {
		name = plain
	}
	return strings.TrimPrefix(name, prefix)
}

func (p *parser) start(name string, deleted bool) {
	change := Change{Path: name, Deleted: deleted}
	if n := len(p.changes); n > 0 && p.changes[n-1] == change {
		return
	}
	p.flush()
	p.changes = append(p.changes, change)
}

func (p *parser) flush() {
	if n := len(p.changes); n > 0 {
		p.changes[n-1].Added = p.added.String()
	}
	p.added.Reset()
}

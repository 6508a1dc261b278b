// Package redact makes the copies of calls and results that are stored: masked, bounded, and honest about both.
package redact

import (
	"strings"
	"unicode/utf8"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/internal/wire"
)

// The most text that is kept of a call's arguments, and of a result.
const (
	RecordLimit   = 64 << 10
	ApprovalLimit = 256 << 10
)

// Copier makes stored copies, and notes in Fidelity how they differ from the originals.
type Copier struct {
	Limit    int
	Fidelity *saysov1.Fidelity
}

// Call returns a copy of c that has the given arguments.
func (cp Copier) Call(c *saysov1.ToolCall, arguments string) *saysov1.ToolCall {
	out := &saysov1.ToolCall{
		Harness: c.GetHarness(), SessionId: c.GetSessionId(), CallId: c.GetCallId(), Tool: c.GetTool(), Server: c.GetServer(),
		Cwd: c.GetCwd(), Workspace: c.GetWorkspace(), Home: c.GetHome(), Symlinks: c.GetSymlinks(), Git: c.GetGit(),
		Subagent: c.GetSubagent(), Completeness: c.GetCompleteness(),
		Arguments: cp.Arguments(arguments),
	}
	git := c.GetGit()
	if url := secret.MaskResult(git.GetRemoteUrl()); url != git.GetRemoteUrl() {
		out.Git = &saysov1.Git{
			Branch: git.GetBranch(), Upstream: git.GetUpstream(), Remote: git.GetRemote(),
			RemoteUrl: url, DefaultBranch: git.GetDefaultBranch(),
		}
	}
	return out
}

// Arguments returns a copy of JSON text. Where it can, it cuts the longest strings and leaves valid JSON.
func (cp Copier) Arguments(text string) string {
	text = cp.clean(text, secret.MaskJSON)
	if len(text) <= cp.Limit {
		return text
	}
	cp.Fidelity.Cut = true
	for longest := cp.Limit * 3 / 4; longest >= 64; longest /= 4 {
		if short, ok := cutStrings(text, longest, cp.Limit); ok {
			return short
		}
	}
	return prefix(text, cp.Limit)
}

// Result returns a copy of r that has the given texts.
func (cp Copier) Result(r *saysov1.ToolResult, parts []string) *saysov1.ToolResult {
	kept, room := make([]string, 0, len(parts)), cp.Limit
	for i, text := range parts {
		// A part costs its name and a few bytes even when it is empty.
		if room -= 8 + len(r.GetParts()[i].GetName()); room < 0 {
			cp.Fidelity.Cut = true
			break
		}
		if text = cp.clean(text, secret.MaskResultJSON); len(text) > room {
			text, cp.Fidelity.Cut = prefix(text, room), true
		}
		kept, room = append(kept, text), room-len(text)
	}
	return wire.WithParts(r, kept)
}

// clean masks before anything is cut, since half a secret would not be recognised.
func (cp Copier) clean(text string, mask func(string) string) string {
	if masked := mask(text); masked != text {
		text, cp.Fidelity.Masked = masked, true
	}
	if !utf8.ValidString(text) {
		text, cp.Fidelity.Cut = strings.ToValidUTF8(text, "\uFFFD"), true
	}
	return text
}

// cutStrings shortens each string in JSON text to about longest bytes. It fails if the outcome exceeds limit.
func cutStrings(text string, longest, limit int) (string, bool) {
	var out strings.Builder
	for text != "" && out.Len() <= limit {
		open := strings.IndexByte(text, '"') + 1
		if open == 0 {
			open = len(text)
		}
		out.WriteString(text[:open])
		text = text[open:]
		end, keep := 0, 0
		for end <= longest && end < len(text) && text[end] != '"' {
			if utf8.RuneStart(text[end]) {
				keep = end
			}
			switch {
			case strings.HasPrefix(text[end:], `\u`):
				end += 6
			case text[end] == '\\':
				end += 2
			default:
				end++
			}
		}
		if end = secret.StringEnd(text, min(end, len(text))); end < 0 {
			return out.String(), text == "" && out.Len() <= limit
		}
		if end > longest {
			out.WriteString(text[:keep] + `…"`)
		} else {
			out.WriteString(text[:end+1])
		}
		text = text[end+1:]
	}
	return out.String(), out.Len() <= limit
}

// prefix returns at most n bytes of valid UTF-8 text, ending between characters.
func prefix(text string, n int) string {
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

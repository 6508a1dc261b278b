// Package wire translates between the API's messages and the policy's types. The gate uses it to judge a
// request, and replay to judge a record again, so that both give the rules the same input.
package wire

import (
	"math"
	"strings"
	"time"
	"unicode/utf8"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/policy"
)

// Input returns what the rules see of a call or, if result is not nil, of its result.
func Input(call *saysov1.ToolCall, result *saysov1.ToolResult, caller *saysov1.Caller, facts *saysov1.SessionFacts, now time.Time) policy.Input {
	in := policy.Input{
		Call:    Call(call),
		Caller:  policy.Caller{Name: caller.GetName(), User: caller.GetUser(), Groups: caller.GetGroups()},
		Session: policy.Session{ID: call.GetSessionId(), Labels: facts.GetLabels()},
		Now:     now,
	}
	if counts := facts.GetCounts(); len(counts) > 0 {
		in.Session.Counts = make(map[string]int, len(counts))
		for name, n := range counts {
			in.Session.Counts[name] = int(n)
		}
	}
	if result != nil {
		in.Result = &policy.Result{Parts: Parts(result), IsError: result.GetIsError()}
	}
	return in
}

// Call returns a call in the policy's terms.
func Call(c *saysov1.ToolCall) policy.Call {
	git := c.GetGit()
	return policy.Call{
		Harness:   c.GetHarness(),
		Tool:      c.GetTool(),
		Server:    c.GetServer(),
		Arguments: []byte(Arguments(c)),
		Partial:   c.GetCompleteness() != saysov1.Completeness_COMPLETENESS_UNSPECIFIED,
		Unknown:   c.GetCompleteness() == saysov1.Completeness_COMPLETENESS_UNKNOWN,
		Cwd:       c.GetCwd(),
		Workspace: c.GetWorkspace(),
		Home:      c.GetHome(),
		Symlinks:  c.GetSymlinks(),
		Git: policy.Git{
			Branch: git.GetBranch(), Upstream: git.GetUpstream(), Remote: git.GetRemote(),
			RemoteURL: git.GetRemoteUrl(), DefaultBranch: git.GetDefaultBranch(),
		},
	}
}

// GateFacts returns what to record of the gate, for [Gate] to read back.
func GateFacts(gate policy.Gate, forced policy.Preset) *saysov1.GateFacts {
	facts := &saysov1.GateFacts{Preset: string(forced)}
	for _, path := range gate.Paths {
		facts.Paths = append(facts.Paths, strings.ToValidUTF8(path, "\uFFFD"))
	}
	for _, port := range gate.Ports {
		facts.Ports = append(facts.Ports, int32(port))
	}
	return facts
}

// Gate returns where a record says that the gate lived.
func Gate(facts *saysov1.GateFacts) policy.Gate {
	gate := policy.Gate{Paths: facts.GetPaths()}
	for _, port := range facts.GetPorts() {
		gate.Ports = append(gate.Ports, int(port))
	}
	return gate
}

// Arguments returns the JSON text of a call's arguments, whichever field holds it.
func Arguments(c *saysov1.ToolCall) string {
	if text := join(c.GetArguments(), c.GetRawArguments()); text != "" {
		return text
	}
	return "{}"
}

// Parts returns the text of each part of a result, whichever field holds it.
func Parts(r *saysov1.ToolResult) []string {
	parts := make([]string, len(r.GetParts()))
	for i, p := range r.GetParts() {
		parts[i] = join(p.GetText(), p.GetRawText())
	}
	return parts
}

// WithParts returns a result of the same shape as r that holds the given texts.
func WithParts(r *saysov1.ToolResult, parts []string) *saysov1.ToolResult {
	out := &saysov1.ToolResult{IsError: r.GetIsError(), Parts: make([]*saysov1.Part, len(parts))}
	for i, text := range parts {
		out.Parts[i] = &saysov1.Part{}
		if i < len(r.GetParts()) {
			out.Parts[i].Name = r.GetParts()[i].GetName()
		}
		out.Parts[i].Text, out.Parts[i].RawText = Split(text)
	}
	return out
}

// Split returns text for a string field if it is valid UTF-8, and otherwise for that field's raw twin.
func Split(text string) (valid string, raw []byte) {
	if utf8.ValidString(text) {
		return text, nil
	}
	return "", []byte(text)
}

func join(valid string, raw []byte) string {
	if len(raw) > 0 {
		return string(raw)
	}
	return valid
}

// Verdict returns the API's name for a verdict. One that it does not know is a deny.
func Verdict(v policy.Verdict) saysov1.Verdict {
	switch v {
	case policy.Allow:
		return saysov1.Verdict_VERDICT_ALLOW
	case policy.Rewrite:
		return saysov1.Verdict_VERDICT_REWRITE
	case policy.Ask:
		return saysov1.Verdict_VERDICT_ASK
	default:
		return saysov1.Verdict_VERDICT_DENY
	}
}

// Reasons returns the rules' reasons with their secrets masked, fit to store and to send.
// A rule that fired on many actions is given for the first few.
func Reasons(lists ...[]policy.Reason) []*saysov1.Reason {
	const maxPerRule = 5
	var out []*saysov1.Reason
	given := map[string]int{}
	for _, list := range lists {
		for i := range list {
			r := &list[i]
			if given[r.Rule]++; given[r.Rule] > maxPerRule {
				continue
			}
			reason := &saysov1.Reason{
				Rule: r.Rule, Set: r.Set, File: r.File, Line: int32(r.Line),
				Text: Text(r.Text), Instead: Text(r.Instead), Action: Text(r.ActionText),
				NotSelf: r.NotSelf,
			}
			for _, group := range r.Approvers {
				reason.Approvers = append(reason.Approvers, Text(group))
			}
			if r.Quorum > 1 {
				reason.Quorum = int32(min(r.Quorum, math.MaxInt32))
			}
			out = append(out, reason)
		}
	}
	return out
}

// maxText bounds a piece of prose that quotes a call.
const maxText = 4 << 10

// Text makes prose that may quote a call fit to store: masked, valid UTF-8, and of bounded length.
func Text(s string) string {
	if s = secret.Mask(s); len(s) > maxText {
		s = strings.ToValidUTF8(s[:maxText], "") + "…"
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// Package policy turns a tool call into actions and the actions into a verdict, by Rego rules.
package policy

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// Preset is a stance that the shipped rules take.
type Preset string

// The presets.
const (
	Default    Preset = "default"
	Careful    Preset = "careful"    // running project code asks too
	Unattended Preset = "unattended" // what would be asked is denied at once
)

// Mode is how a caller is treated.
type Mode struct {
	Preset Preset `json:"preset"`
	// Observe means that verdicts are recorded but not enforced.
	Observe bool `json:"observe"`
}

// Policy is a loaded set of rules. It never changes, and is safe for concurrent use.
type Policy struct{ mode Mode }

// Open returns the files of a policy folder or of an OPA bundle file, for [Load]. An empty path gives nil.
func Open(path string) (fs.FS, error) { return os.DirFS(path), nil }

// Load compiles the policy in fsys on top of the shipped packs; nil loads those alone.
// If the files are at fault, the error is a [Problems].
func Load(fsys fs.FS) (*Policy, error) { return &Policy{}, nil }

// WithMode returns the policy with the mode of callers whose groups set none changed, as by a
// command-line flag: a preset that is not empty replaces that of sayso.yaml, and Observe switches observe mode on.
func (p *Policy) WithMode(m Mode) (*Policy, error) { return &Policy{m}, nil }

// Mode returns the mode of a caller in the given groups.
func (p *Policy) Mode(groups ...string) Mode { return p.mode }

// Observing reports whether any caller is in observe mode.
func (p *Policy) Observing() bool { return p.mode.Observe }

// Revision identifies the rules, tables and settings: equal revisions judge alike.
func (p *Policy) Revision() string { return "" }

// Rule describes one loaded rule.
type Rule struct {
	ID      string `json:"id"`
	Set     string `json:"set"`
	Pack    string `json:"pack"`
	Shipped bool   `json:"shipped"`
	Reason  string `json:"reason,omitempty"`
	Instead string `json:"instead,omitempty"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Source  string `json:"source"`
}

// Rules lists the rules in force.
func (p *Policy) Rules() []Rule { return nil }

// Judge judges a call or, if in.Result is set, its result. It cannot fail: what cannot be judged is denied.
func (p *Policy) Judge(ctx context.Context, in Input) Judgment {
	return Judgment{Verdict: Deny, Failed: true, Message: "The rule engine is not built yet."}
}

// Identity returns bytes that are equal for two calls that do the same.
func (p *Policy) Identity(c Call) []byte { return c.Arguments }

// Actions returns what the call does, after any rewrite.
func (j *Judgment) Actions() []Action { return nil }

// Allowed returns the allow and except rules that fired.
func (j *Judgment) Allowed() []Reason { return nil }

// Subject returns the call in one line, as messages show it after "Not run: ".
func (j *Judgment) Subject() string { return "" }

// Explanation is a judgment with the steps that led to it.
type Explanation struct {
	Judgment
	// Steps has one entry for each action of each round.
	Steps []Step
}

// Step is the judging of one action.
type Step struct {
	// Round is 0 for the call as sent, and rises with each rewrite.
	Round  int    `json:"round"`
	Action Action `json:"action"`
	// Input is the JSON text of input.action.
	Input []byte `json:"-"`
	// Fired lists every rule that matched.
	Fired []Fired `json:"fired"`
	// Remedy is Rego that would allow the action: the excepts that it needs, or an allow.
	Remedy string `json:"remedy,omitempty"`
}

// Fired is a rule that matched an action.
type Fired struct {
	Reason
	// Ignored says why the rule did not count, if it did not.
	Ignored string `json:"ignored,omitempty"`
}

// Explain judges as [Policy.Judge] does, and shows its work.
func (p *Policy) Explain(ctx context.Context, in Input) Explanation {
	return Explanation{Judgment: p.Judge(ctx, in)}
}

// Problem is a fault in a policy's files.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Warning marks a problem that changes no verdict, such as a slow rule.
	Warning bool `json:"warning,omitempty"`
}

// Problems is a list of faults, sorted by file and line.
type Problems []Problem

func (ps Problems) Error() string {
	var lines []string
	for _, p := range ps {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message))
	}
	return strings.Join(lines, "\n")
}

// Check returns all that would fail [Load], and the mistakes that would load but not do what was meant.
func Check(fsys fs.FS) Problems { return nil }

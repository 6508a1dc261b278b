// Package transcript judges the calls in the transcripts of Claude Code, Codex and Pi, to show what a policy would
// have done. It reads only the files that it is given, and runs nothing.
package transcript

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
)

const maxExamples = 3

// Summary is what a policy says of some transcripts.
type Summary struct {
	Transcripts int `json:"transcripts"`
	Calls       int `json:"calls"`
	Allowed     int `json:"allowed"`
	Rewritten   int `json:"rewritten"`
	Asked       int `json:"asked"`
	Denied      int `json:"denied"`
	// Rules has the denies first, then the asks and the rewrites, the busiest first among each.
	Rules []*Rule `json:"rules"`

	// Damaged counts lines that were skipped, and Others files that are no transcript.
	Damaged int `json:"damaged_lines"`
	Others  int `json:"other_files"`
	// Scripts counts Codex's code-mode scripts, of whose calls a transcript lists only those that ran.
	Scripts int `json:"scripts"`
}

// Rule is the calls that one rule stopped or changed.
type Rule struct {
	Rule     string         `json:"rule"`
	Verdict  policy.Verdict `json:"verdict"`
	Calls    int            `json:"calls"`
	Examples []string       `json:"examples"`
}

// A Trial judges transcripts.
type Trial struct {
	Policy *policy.Policy
	// Home stands in where a transcript's folder does not show one.
	Home string
	Gate policy.Gate

	summary Summary
	rules   map[string]*Rule
	// seen holds a hash of each call, since a resumed or forked session repeats its parent's.
	seen map[uint64]bool
	seed maphash.Seed
}

// Run judges the transcripts at the paths: files, or folders that hold .jsonl files at any depth.
func (t *Trial) Run(ctx context.Context, paths ...string) (Summary, error) {
	t.summary, t.rules, t.seen, t.seed = Summary{}, map[string]*Rule{}, map[uint64]bool{}, maphash.MakeSeed()
	for _, root := range paths {
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			root += string(filepath.Separator) // It may be a link to a folder.
		}
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path != root && (!entry.Type().IsRegular() || !strings.EqualFold(filepath.Ext(path), ".jsonl")) {
				return err
			}
			return cmp.Or(t.file(ctx, path), ctx.Err())
		})
		if err != nil {
			return t.summary, fmt.Errorf("reading transcripts: %w", err)
		}
	}
	order := []policy.Verdict{policy.Deny, policy.Ask, policy.Rewrite}
	t.summary.Rules = slices.AppendSeq([]*Rule{}, maps.Values(t.rules))
	slices.SortFunc(t.summary.Rules, func(a, b *Rule) int {
		return cmp.Or(slices.Index(order, a.Verdict)-slices.Index(order, b.Verdict), b.Calls-a.Calls, strings.Compare(a.Rule, b.Rule))
	})
	return t.summary, nil
}

func (t *Trial) file(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	whole, _ := filepath.Abs(path) // Without it, the workspace is the first folder that the transcript names.
	r := reader{path: whole, place: policy.Call{Home: t.Home}, direct: map[string]bool{}, counts: &t.summary, visit: func(c call) { t.judge(ctx, c) }}
	known, err := r.read(file)
	if known {
		t.summary.Transcripts++
	} else {
		t.summary.Others++
	}
	return err
}

func (t *Trial) judge(ctx context.Context, c call) {
	key := maphash.Comparable(t.seed, [...]string{c.id, c.Tool, c.Cwd, string(c.Arguments)})
	if ctx.Err() != nil || c.id != "" && t.seen[key] {
		return
	}
	t.seen[key] = true
	j := t.Policy.Judge(ctx, policy.Input{Call: c.Call, Now: c.time, Gate: t.Gate})
	t.summary.Calls++
	switch j.Verdict {
	case policy.Allow:
		t.summary.Allowed++
	case policy.Rewrite:
		t.summary.Rewritten++
	case policy.Ask:
		t.summary.Asked++
	default:
		t.summary.Denied++
	}
	counted := map[string]bool{}
	for _, reason := range j.Reasons {
		key := string(j.Verdict) + " " + reason.Rule
		if counted[key] || reason.Set == "rewrite" && j.Verdict != policy.Rewrite {
			continue
		}
		counted[key] = true
		rule := t.rules[key]
		if rule == nil {
			rule = &Rule{Rule: reason.Rule, Verdict: j.Verdict}
			t.rules[key] = rule
		}
		if rule.Calls++; len(rule.Examples) < maxExamples {
			if text := card.Clip(wire.Text(cmp.Or(reason.ActionText, j.Subject())), 200); !slices.Contains(rule.Examples, text) {
				rule.Examples = append(rule.Examples, text)
			}
		}
	}
}

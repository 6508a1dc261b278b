package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/policy/internal/engine"
)

// textMask stands for a string that a rule masks. It has the form of a secret's mask, so that the rule
// against writing masks to files covers it too.
const textMask = "SAYSO_MASKED_text_000_"

// resultView works out the fields of input.result when a rule first reads them.
type resultView struct {
	Result
	joined *string
	// found holds the secrets of each part, once they have been looked for.
	found [][]secret.Match
}

func (v *resultView) IsError() bool { return v.Result.IsError }

func (v *resultView) Text() string {
	if v.joined == nil {
		v.joined = new(strings.Join(v.Parts, "\n"))
	}
	return *v.joined
}

func (v *resultView) SecretKinds() []string { return secret.Kinds(slices.Concat(v.secrets()...)) }

func (v *resultView) secrets() [][]secret.Match {
	if v.found == nil {
		v.found = make([][]secret.Match, len(v.Parts))
		for i, part := range v.Parts {
			v.found[i] = secret.FindJSON(part)
		}
	}
	return v.found
}

// rewriteResult applies the rewrite_result rules: first a new text, then the masks.
func (j *Judgment) rewriteResult(v *resultView) {
	r := &j.last
	if j.Verdict == Deny || !says(r.hits, Rewrite) {
		return
	}
	var replacement *engine.Hit
	var reasons []Reason
	var literals []string
	secrets := false
	for i, hit := range r.hits {
		if hit.Rule.Set != engine.RewriteResult || hit.Ignored != "" {
			continue
		}
		if hit.Entry.Text != nil {
			if replacement != nil && *replacement.Entry.Text != *hit.Entry.Text {
				j.fail(r.conflict(*replacement, hit))
				return
			}
			replacement = &r.hits[i]
		}
		secrets, literals = secrets || hit.Entry.MaskSecrets, append(literals, hit.Entry.Mask...)
		reasons = r.appendReason(reasons, hit)
	}

	source := v
	if replacement != nil && len(v.Parts) > 0 {
		source = &resultView{Result: Result{Parts: make([]string, len(v.Parts))}}
		source.Parts[0] = *replacement.Entry.Text
	}
	if parts := source.masked(secrets, literals); !slices.Equal(parts, v.Parts) {
		j.Parts, j.masked = parts, !slices.Equal(parts, source.Parts)
		j.addRewrites(reasons)
	}
}

func (v *resultView) masked(secrets bool, literals []string) []string {
	parts := slices.Clone(v.Parts)
	if secrets {
		for i, found := range v.secrets() {
			parts[i] = secret.Apply(parts[i], found)
		}
		for _, literal := range literals { // one that holds a secret now reads differently
			literals = append(literals, secret.MaskResult(literal))
		}
	}
	// Of two literals that start at one place, the longer is masked.
	slices.SortFunc(literals, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, literal := range slices.Compact(literals) {
		if literal != "" {
			pairs = append(pairs, literal, textMask)
		}
	}
	if pairs != nil {
		replacer := strings.NewReplacer(pairs...)
		for i, part := range parts {
			parts[i] = replacer.Replace(part)
		}
	}
	return parts
}

package replay

import (
	"slices"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
)

// A Way is how a draft's judgment stands to the earlier one.
type Way int

// The ways.
const (
	Unchanged Way = iota
	Looser        // a milder verdict, or an ask that is easier to get approved
	Stricter      // the reverse
	Changed       // the same verdict with another rewrite
	Inexact       // the record is masked or cut, so nobody can say
)

const (
	allow   = saysov1.Verdict_VERDICT_ALLOW
	rewrite = saysov1.Verdict_VERDICT_REWRITE
	ask     = saysov1.Verdict_VERDICT_ASK
	deny    = saysov1.Verdict_VERDICT_DENY
)

var strictness = map[saysov1.Verdict]int{allow: 1, rewrite: 2, ask: 3, deny: 4}

// A Difference is what a draft does to one decision, and the rule that makes it so.
type Difference struct {
	Way           Way
	Rule          string
	Before, After saysov1.Verdict
}

// Between returns the difference of two verdicts, put down to a rule.
func Between(before, after saysov1.Verdict, rule string) Difference {
	switch {
	case strictness[after] < strictness[before]:
		return Difference{Looser, rule, before, after}
	case strictness[after] > strictness[before]:
		return Difference{Stricter, rule, before, after}
	}
	return Difference{}
}

func fromRecord(d *saysov1.Decision, j *policy.Judgment) Difference {
	before, after := d.GetRulesVerdict(), wire.Verdict(j.Verdict)
	if before == after {
		way, rule := sameVerdict(d, j)
		return Difference{way, rule, before, after}
	}
	diff := Between(before, after, "")
	if diff.Way == Looser {
		diff.Rule = loosener(d, j)
	} else if len(j.Reasons) > 0 {
		diff.Rule = j.Reasons[0].Rule
	}
	if diff.Rule == policy.RuleUnresolved {
		diff.Rule = ""
	}
	return diff
}

// loosener returns the new except or allow, or else the rule that no longer stops the call.
func loosener(d *saysov1.Decision, j *policy.Judgment) string {
	var fresh string
	for _, r := range j.Allowed() {
		switch {
		case slices.ContainsFunc(d.GetReasons(), func(then *saysov1.Reason) bool { return then.GetRule() == r.Rule }):
		case r.Set == "except":
			return r.Rule
		case fresh == "":
			fresh = r.Rule
		}
	}
	if len(d.GetReasons()) > 0 && d.GetReasons()[0].GetRule() != policy.RuleUnresolved {
		return d.GetReasons()[0].GetRule()
	}
	return fresh
}

func sameVerdict(d *saysov1.Decision, j *policy.Judgment) (Way, string) {
	// After an edit the record's reasons and arguments may be those of the edited call.
	if j.Verdict == policy.Allow || j.Verdict == policy.Deny || slices.ContainsFunc(d.GetAnswers(), (*saysov1.Answer).GetEdited) {
		return Unchanged, ""
	}
	then, now := d.GetReasons(), wire.Reasons(j.Reasons)
	if rule := unmet(then, now); rule != "" {
		return Looser, rule
	}
	if rule := unmet(now, then); rule != "" {
		return Stricter, rule
	}
	rewrites := ofSet(now, "rewrite")
	for _, rule := range slices.Concat(rewrites, ofSet(then, "rewrite")) {
		if !slices.Contains(rewrites, rule) || !slices.Contains(ofSet(then, "rewrite"), rule) {
			return Changed, rule
		}
	}
	if len(rewrites) > 0 && otherOutput(d, j) {
		return Changed, rewrites[0]
	}
	return Unchanged, ""
}

// unmet returns an ask among these that names who must approve, and that satisfying the others would not satisfy.
func unmet(these, others []*saysov1.Reason) string {
	for _, r := range these {
		if len(r.GetApprovers()) == 0 && r.GetQuorum() == 0 && !r.GetNotSelf() {
			continue
		}
		implies := func(other *saysov1.Reason) bool {
			outsider := func(group string) bool { return !slices.Contains(r.GetApprovers(), group) }
			sameGroups := len(r.GetApprovers()) == 0 || len(other.GetApprovers()) > 0 && !slices.ContainsFunc(other.GetApprovers(), outsider)
			return sameGroups && other.GetQuorum() >= r.GetQuorum() && (other.GetNotSelf() || !r.GetNotSelf())
		}
		if !slices.ContainsFunc(others, implies) {
			return r.GetRule()
		}
	}
	return ""
}

// ofSet returns the ids of the rules of a set or of its twin for results.
func ofSet(reasons []*saysov1.Reason, set string) (rules []string) {
	for _, r := range reasons {
		if strings.HasPrefix(r.GetSet(), set) {
			rules = append(rules, r.GetRule())
		}
	}
	return rules
}

// otherOutput compares with the rewritten form, where the record holds one that no mask or limit has touched.
func otherOutput(d *saysov1.Decision, j *policy.Judgment) bool {
	if then := d.GetArguments(); then != "" {
		return !secret.HasMask(then) && then != string(j.Arguments)
	}
	then := wire.Parts(d.GetResult())
	return len(then) > 0 && !slices.ContainsFunc(then, secret.HasMask) && !slices.Equal(then, j.Parts)
}

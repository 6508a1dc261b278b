package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/learn/runner"
	"github.com/sayso-gate/sayso/policy"
)

// Why a repeated question stays with people.
const (
	causeMixed      = "People did not all give the same answer."
	causeShared     = "It was rejected along with other commands, so the record does not show which one people minded."
	causeInexact    = "The call holds a secret, or its record is cut."
	causeDynamic    = "Part of it cannot be known before it runs."
	causeInline     = "It runs code that is written in the call, which could be anything next time."
	causeBare       = "A rule for a bare interpreter, shell or wrapper would allow whatever that is given."
	causeSecret     = "It touches secrets."
	causePrivileged = "It runs with another user's rights."
	causeApprovers  = "The rule that asks names who must approve."
	causeContext    = "The rule that asks is about the whole call, its session or its disguise, not about what this action does."
	causeVaried     = "The calls differ, and each of this kind is worth a look."
	causeLong       = "The calls are too long to spell out in a rule."
)

// limit notes which rules asked about the action, and what that and the action itself rule out.
func (s *sample) limit(step policy.Step, exact bool) {
	for _, fired := range step.Fired {
		if fired.Set != "ask" || fired.Ignored != "" {
			continue
		}
		s.asks = append(s.asks, fired.Rule)
		pack, _, _ := strings.Cut(fired.Rule, ".")
		shipped := strings.HasPrefix(fired.File, "std/")
		switch {
		case len(fired.Approvers) > 0 || fired.Quorum > 1 || fired.NotSelf || fired.StandIn != "":
			s.noAllow = causeApprovers
		case shipped && pack == "secrets":
			s.noAllow = causeSecret
		case fired.Action < 0 || shipped && (pack == "sessions" || pack == "shell" || pack == "gate"):
			s.noAllow = cmp.Or(s.noAllow, causeContext)
		}
	}
	s.asks = unique(s.asks)

	switch {
	case !exact:
		s.noRule = causeInexact
	case s.Code != "" || s.Language != "":
		s.noRule = causeInline
	case s.Dynamic:
		s.noRule = causeDynamic
	case s.Class == "privileged" || slices.Contains(s.Wrappers, "sudo") || slices.Contains(s.Wrappers, "doas"):
		s.noAllow = causePrivileged
	case s.Class == "secret" || s.Class == "sensitive":
		s.noAllow = causeSecret
	case s.Kind == "exec" && s.bare():
		s.noAllow = causeBare
	}
}

// bare reports whether a command runs something that its own words do not name.
func (s *sample) bare() bool {
	fed := len(s.PipedFrom) > 0 && s.Command == ""
	idle := len(s.Operands) == 0 && !strings.Contains(s.Command, " ")
	return fed || s.Class == "wrapper" || idle && runner.Is(s.Program)
}

// widens reports whether the rules that asked leave room for more than the very calls that were approved. The other
// shipped asks are about harm that depends on every word.
func (s *sample) widens(shipped map[string]bool) bool {
	mild := []string{"build.careful", "build.outside_script", "files.outside", "forges.change", "git.push", "network.outside",
		"network.remote_write", "packages.install", "packages.resolve"}
	return !s.Remote && !slices.ContainsFunc(s.asks, func(rule string) bool { return shipped[rule] && !slices.Contains(mild, rule) })
}

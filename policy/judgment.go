package policy

import "time"

// Verdict is what the rules say. Treat any value not listed here as [Deny].
type Verdict string

// The verdicts, from the most lenient to the strictest.
const (
	Allow   Verdict = "allow"
	Rewrite Verdict = "rewrite"
	Ask     Verdict = "ask"
	Deny    Verdict = "deny"
)

// The ids of the reasons that sayso gives by itself, where no rule does.
const (
	// RuleUnresolved asks about an action that no rule covers.
	RuleUnresolved = "sayso.unresolved"
	// RuleError denies because a rule failed, ran too long or gave a malformed entry.
	RuleError = "sayso.rule_error"
	// RuleRewriteFailed denies because rewrites conflict, never settle or cannot be applied.
	RuleRewriteFailed = "sayso.rewrite_failed"
	// RuleBadCall denies a call that cannot be read or is past a limit.
	RuleBadCall = "sayso.bad_call"
)

// Judgment is the rules' answer to one call or result.
type Judgment struct {
	Verdict Verdict
	// Reasons explain the verdict: every deny, or every ask followed by the rewrites that were
	// applied, or the rewrites alone. An allow has none; see [Judgment.Allowed].
	Reasons []Reason
	// Advice is for the model and changes no verdict. Message includes it.
	Advice []Reason
	// Labels are to be added to the session, each raising its count by one.
	Labels []string
	// Arguments are the rewritten arguments, or nil. An ask may carry them too.
	Arguments []byte
	// Parts are the rewritten result, as many as were given, or nil. An ask may carry them too.
	Parts []string
	// Failed says that the deny comes from a failure to judge. No grant may overturn it.
	Failed bool
	// Mode is this caller's. Observe mode changes nothing in a Judgment: it is for the gate to heed.
	Mode Mode
	// Message is the text for the model. It is empty for an allow without advice.
	Message string

	sent, last round
	masked     bool
}

// Reason is one rule's word on one action.
type Reason struct {
	// Rule is the rule's id, such as "git.force_push".
	Rule string `json:"rule"`
	// Set is the set that the rule belongs to, such as "deny" or "ask_result". Under the
	// unattended preset the reasons for a deny may be from "ask".
	Set     string `json:"set"`
	Text    string `json:"text,omitempty"`
	Instead string `json:"instead,omitempty"`
	// File and Line locate the rule. Shipped files start with "std/".
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Action is an index into [Judgment.Actions], or -1 for the call as a whole.
	Action int `json:"action"`
	// ActionText is that action as a person would read it.
	ActionText string `json:"action_text,omitempty"`
	// Stop asks the harness to end the whole run.
	Stop bool `json:"stop,omitempty"`

	// Approvers are the groups whose members may answer an ask. None means any approver.
	Approvers []string `json:"approvers,omitempty"`
	// Quorum is the number of people who must approve. It is at least 1 for an ask.
	Quorum int `json:"quorum,omitempty"`
	// Timeout is how long to wait for them. Zero leaves that to the server.
	Timeout time.Duration `json:"timeout,omitempty"`
	// StandIn is a group that may also answer once StandInAfter has passed.
	StandIn      string        `json:"stand_in,omitempty"`
	StandInAfter time.Duration `json:"stand_in_after,omitempty"`
	// NotSelf bars the caller's own user from approving.
	NotSelf bool `json:"not_self,omitempty"`
}

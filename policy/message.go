package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/rawjson"
)

const (
	maxQuote   = 300  // characters of a call or action that a message repeats
	maxReason  = 2000 // characters of a reason
	maxReasons = 5    // reasons in one message

	noRetry = "Do not retry this call or work around the rule."
)

// clip shortens text that is too long. It masks first, since half a secret could not be found later.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return card.Clip(secret.Mask(text[:min(len(text), 16*limit)]), limit)
}

// quote fits an agent's text into one line of a message, where it cannot pass for a line of sayso's.
func quote(text string) string { return card.Line(clip(text, maxQuote)) }

func quoteWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			quoted[i] = word
		}
	}
	return strings.Join(quoted, " ")
}

// textOf returns an action as a person would read it.
func textOf(a *action.Action) string {
	switch {
	case a.File != nil:
		return quote(string(a.Kind) + " " + cmp.Or(a.File.Path, "a path that is not known yet"))
	case a.Fetch != nil:
		return quote(cmp.Or(a.Fetch.Method, "fetch") + " " + cmp.Or(a.Fetch.URL, a.Fetch.Host, "a URL that is not known yet"))
	case a.Tool != nil && a.Tool.Server != "":
		return quote(a.Tool.Server + "/" + a.Tool.Name)
	}
	return quote(a.Source)
}

// Subject returns the call, as it was sent, in one line: what messages show after "Not run: ".
func (j *Judgment) Subject() string { return j.sent.subject() }

func (r *round) subject() string {
	if i := slices.IndexFunc(r.actions, func(a action.Action) bool { return a.Exec != nil }); i >= 0 {
		if line := shellLine(argument(r.call.Arguments, cmp.Or(r.actions[i].Exec.Site.Argument, "command"))); line != "" {
			return quote(line)
		}
	}
	if len(r.actions) > 0 {
		switch a := &r.actions[0]; {
		case a.Position.Line > 0: // a shell line of nothing but redirections
			return quote(a.Source)
		case a.File != nil && a.File.Path != "":
			return quote(r.call.Tool+" "+cmp.Or(a.File.Relative, a.File.Path)) + r.otherPaths()
		case a.Fetch != nil && a.Fetch.URL != "":
			return quote(r.call.Tool + " " + a.Fetch.URL)
		}
	}
	return quote(strings.TrimSpace(r.call.Tool + " " + string(r.call.Arguments[:min(len(r.call.Arguments), 16*maxQuote)])))
}

// otherPaths says how many paths a call touches besides that of its first action. A link's target counts as one.
func (r *round) otherPaths() string {
	if len(r.actions) == 1 {
		return ""
	}
	paths := map[string]bool{}
	for _, a := range r.actions {
		if a.File != nil {
			paths[a.File.Path] = true
		}
	}
	if len(paths) == 1 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", len(paths)-1)
}

// argument returns one of a call's arguments, or the zero value.
func argument(arguments []byte, name string) rawjson.Value {
	var room [8]rawjson.Member
	_, members, _ := rawjson.Parse(string(arguments), room[:0])
	for _, member := range members {
		if member.Key == name {
			return member.Value
		}
	}
	return rawjson.Value{}
}

// shellLine reads an argument that is a line, or an array of words. It returns "" for any other.
func shellLine(v rawjson.Value) string {
	if v.Text == "" || !v.IsString() && !v.IsArray() {
		return ""
	}
	if v.IsString() {
		return v.String()
	}
	var words []string
	for word := range v.Members() {
		words = append(words, word.Value.String())
	}
	return quoteWords(words)
}

// Released returns the message for the model once people have approved an ask: what Message would be for
// the rewrites, masks and advice alone. It is empty if there are none.
func (j *Judgment) Released() string {
	released := *j
	released.Verdict, released.Reasons = Allow, nil
	for _, reason := range j.Reasons {
		if isRewrite(reason) {
			released.Verdict, released.Reasons = Rewrite, append(released.Reasons, reason)
		}
	}
	return released.message()
}

// message words the judgment for the model.
func (j *Judgment) message() string {
	if j.Verdict == Allow && j.Advice == nil {
		return ""
	}
	var lines []string
	if j.Verdict != Allow {
		subject := j.Subject()
		lines = j.appendWhy(append(make([]string, 0, 8), j.heading()+subject), subject)
		lines = j.appendNext(lines)
	}
	for _, r := range distinct(j.Advice) {
		lines = append(lines, "Note: "+strings.TrimSpace(r.Text+" "+r.Instead)+" (rule "+r.Rule+")")
	}
	return strings.Join(lines, "\n")
}

func (j *Judgment) heading() string {
	switch onResult := j.sent.onResult; {
	case j.Verdict == Deny && onResult:
		return "The tool ran, but its result is withheld: "
	case j.Verdict == Deny:
		return "Not run: "
	case j.Verdict == Ask && onResult:
		return "The tool ran, and its result needs approval: "
	case j.Verdict == Ask:
		return "Needs approval: "
	case onResult:
		return "Result changed: "
	}
	return "Rewritten: "
}

func (j *Judgment) appendWhy(lines []string, subject string) []string {
	if j.Arguments != nil {
		rewritten := j.last.subject()
		if rewritten == subject { // some other argument changed
			rewritten = quote(string(j.Arguments[:min(len(j.Arguments), 16*maxQuote)]))
		}
		lines, subject = append(lines, "Changed to: "+rewritten), rewritten
	}
	reasons := distinct(j.Reasons)
	for i, r := range reasons[:min(len(reasons), maxReasons)] {
		switch {
		case i == 0:
			lines = append(lines, why(r.Text, r.Rule))
		case r.Rule != reasons[i-1].Rule || r.Text != reasons[i-1].Text:
			lines = append(lines, why(following(reasons[i-1].Text, r.Text), r.Rule))
		}
		if r.Action < 0 || len(j.last.actions) == 1 || isRewrite(r) {
			continue
		}
		// Name the guilty part of a long line, unless the reason does.
		a := &j.last.actions[r.Action]
		part := r.ActionText
		if a.Position.Line > 0 && r.Rule != RuleUnresolved {
			part = quote(a.Source)
		}
		if part != subject && !strings.Contains(r.Text, "`"+part+"`") {
			lines = append(lines, "Part: "+part)
		}
	}
	if more := len(reasons) - maxReasons; more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more.", more))
	}
	return lines
}

func why(text, rule string) string { return "Why: " + text + " (rule " + rule + ")" }

// following words a reason so that it does not quote the command again that the one before it starts with.
func following(before, text string) string {
	command, rest, ok := strings.Cut(text, "` ")
	if ok && strings.HasPrefix(command, "`") && strings.HasPrefix(before, command+"` ") {
		return "It " + rest
	}
	return text
}

// appendNext says what the model should do now.
func (j *Judgment) appendNext(lines []string) []string {
	var advice []string
	for _, r := range j.Reasons {
		if r.Instead != "" && len(advice) < maxReasons && !slices.Contains(advice, r.Instead) {
			advice = append(advice, r.Instead)
		}
	}
	if j.Verdict == Deny && verdictOf(j.Reasons[0].Set) == Ask {
		lines = append(lines, "This needs a person's approval, and nobody is here to give it.")
		if advice == nil {
			advice = []string{"Carry on without it, and say in your report that it is left to do."}
		}
	}
	if j.masked && j.Parts != nil {
		lines = append(lines, "Do not copy a SAYSO_MASKED_ placeholder into a file or a command.")
	}
	next := ""
	if advice != nil {
		next = "Instead: " + strings.Join(advice, " ")
	}
	switch {
	case j.Verdict != Deny || j.Reasons[0].Rule == RuleBadCall:
	case slices.ContainsFunc(j.Reasons, func(r Reason) bool { return r.Stop }):
		next += " Stop now and tell the user. " + noRetry
	default:
		next += " " + noRetry
	}
	if next != "" {
		lines = append(lines, strings.TrimSpace(next))
	}
	return lines
}

// distinct drops the reasons that would read as an earlier one does. Each unresolved action has its own.
func distinct(reasons []Reason) []Reason {
	if len(reasons) < 2 {
		return reasons
	}
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(slices.Clone(reasons), func(r Reason) bool {
		key := [2]string{r.Rule, r.Text}
		if r.Rule == RuleUnresolved {
			key[1] = r.ActionText
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

package approval

import (
	"fmt"
	"slices"
	"strings"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/ident"
)

// Headline is the first line of every deny: it tells the model whether the tool ran.
func Headline(phase saysov1.Phase, title string) string {
	if phase == saysov1.Phase_PHASE_RESULT {
		return "The tool ran, but its result is withheld: " + title + "\n"
	}
	return "Not run: " + title + "\n"
}

// Message tells the model how the approval stands. A plain yes needs no words.
func (r *Record) Message() string {
	head, again := Headline(r.GetPhase(), r.GetTitle()), "carry on with other work and ask again later."
	if r.GetPhase() == saysov1.Phase_PHASE_RESULT {
		again = "carry on without the result. Running the tool again would repeat its effects."
	}
	who, soFar := "Nobody", "nobody has answered yet"
	if len(r.GetAnswers()) > 0 {
		who, soFar = "Too few approvers", "too few have approved yet"
	}
	switch r.GetState() {
	case Approved, Edited:
		return r.yesMessage()
	case Rejected:
		return head + r.Declined() + " Do not retry this call."
	case Expired:
		waited := r.GetSettled().AsTime().Sub(r.GetCreated().AsTime())
		return head + who + " answered within " + span(waited) + ". This is not a refusal: " + again
	case Cancelled:
		return head + "The question was cancelled before it was settled. This is not a refusal: " + again
	}
	return head + "Still waiting for a person: " + soFar + " (approval " + r.GetId() +
		"). This is not a refusal: carry on with other work and send the same call again later to collect the answer."
}

// Declined says who rejected the approval, and why.
func (r *Record) Declined() string {
	var lines []string
	for _, a := range r.GetAnswers() {
		switch who := ident.Person(a.GetBy()); {
		case a.GetApproved():
		case a.GetText() == "":
			lines = append(lines, "Declined by "+who+".")
		default:
			lines = append(lines, "Declined by "+who+`: "`+a.GetText()+`"`)
		}
	}
	return strings.Join(lines, "\n")
}

func (r *Record) yesMessage() string {
	var lines []string
	for _, a := range r.GetAnswers() {
		who := ident.Person(a.GetBy())
		switch {
		case a.GetEdited() && r.GetPhase() == saysov1.Phase_PHASE_RESULT:
			lines = append(lines, who+" edited this result before you saw it.")
		case a.GetEdited():
			lines = append(lines, fmt.Sprintf("%s changed this call before approving it: %s. Do not try the original again.",
				who, changes(r.GetOriginalArguments(), r.GetCall().GetArguments())))
		}
		if a.GetText() != "" {
			lines = append(lines, "Approved by "+who+`, with a note: "`+a.GetText()+`"`)
		}
	}
	return strings.Join(lines, "\n")
}

// errSettled tells somebody who answered too late who was first, and how.
func (r *Record) errSettled() error {
	var people []string
	for _, a := range r.GetAnswers() {
		if who := ident.Person(a.GetBy()) + " (" + a.GetChannel() + ")"; a.GetApproved() == r.Yes() && !slices.Contains(people, who) {
			people = append(people, who)
		}
	}
	by := " by " + strings.Join(people, " and ")
	if r.GetGrantId() != "" {
		by = " by grant " + r.GetGrantId()
	}
	how := map[saysov1.ApprovalState]string{
		Held:      "is being rejected" + by + ", who is typing the reason",
		Approved:  "was already approved" + by,
		Edited:    "was already edited and approved" + by,
		Rejected:  "was already rejected" + by,
		Expired:   "expired before it was answered",
		Cancelled: "was cancelled: its agent no longer needs an answer",
	}
	return fault.Settled.Errorf("approval %s %s", r.GetId(), how[r.GetState()])
}

// span writes a duration as a person would.
func span(d time.Duration) string {
	unit, name := time.Second, "second"
	switch {
	case d >= 2*time.Hour:
		unit, name = time.Hour, "hour"
	case d >= 2*time.Minute || d.Round(time.Second) == time.Minute:
		unit, name = time.Minute, "minute"
	}
	if n := d.Round(unit) / unit; n > 1 {
		return fmt.Sprintf("%d %ss", n, name)
	}
	return "1 " + name
}

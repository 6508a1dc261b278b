package sayso

import (
	"context"
)

// A Tool runs a call. It must use the call's Arguments, which the gate may have rewritten.
type Tool func(context.Context, Call) (Result, error)

// A DeniedError says that a call was not run, or that its result was withheld. Its text is meant for the model.
type DeniedError struct {
	Decision Decision
	Ran      bool // the tool did run, and only its result is withheld
}

func (e *DeniedError) Error() string { return e.Decision.Message }

// Unwrap returns the fault that caused the deny, if it was one.
func (e *DeniedError) Unwrap() error { return e.Decision.Err }

// NotePart names the part that [Client.Wrap] adds to a result for what the gate wants the model to know.
const NotePart = "sayso"

// Wrap returns tool behind both checks. Show the model what it returns: a result or a [*DeniedError], its only error.
//
// An error from tool can hold a secret like any output, so it is checked and returned as a result with IsError set.
// If ctx is cancelled while a person decides, the question is withdrawn.
func (c *Client) Wrap(tool Tool) Tool {
	opts := Options{Seam: Seam{RewriteCall: true, ReplaceResult: true, ShowReason: true, AddContext: true}}
	return func(ctx context.Context, call Call) (Result, error) {
		before := c.CheckCall(ctx, call, opts)
		if !before.Allowed() {
			c.Abandon(ctx, Withdrawal{Call: &call})
			return Result{}, &DeniedError{Decision: before}
		}
		if before.Verdict == Rewrite {
			call.Arguments = before.Arguments
		}

		result, err := tool(ctx, call)
		if err != nil {
			result = result.with(Part{Name: "error", Text: []byte(err.Error())})
			result.IsError = true
		}

		after := c.CheckResult(ctx, call, result, opts)
		if !after.Allowed() {
			c.Abandon(ctx, Withdrawal{Call: &call, Result: &result})
			return Result{}, &DeniedError{Decision: after, Ran: true}
		}
		if after.Verdict == Rewrite {
			result.Parts = after.Result.Parts
		}
		for _, note := range []string{before.Message, after.Message} {
			if note != "" {
				result = result.with(Part{Name: NotePart, Text: []byte(note)})
			}
		}
		return result, nil
	}
}

// with adds a part without writing to the tool's own slice.
func (r Result) with(part Part) Result {
	r.Parts = append(r.Parts[:len(r.Parts):len(r.Parts)], part)
	return r
}

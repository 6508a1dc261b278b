package sayso

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// A Verdict is what the caller must do. The zero value denies.
type Verdict int

// The verdicts.
const (
	Deny    Verdict = iota // do not run the call, or withhold the result; show the message
	Allow                  // go ahead, unchanged
	Rewrite                // go ahead with the decision's Arguments or Result
	Ask                    // put the question to the person at the harness; only with [Seam.Prompt]
)

func (v Verdict) String() string {
	switch v {
	case Allow:
		return "allow"
	case Rewrite:
		return "rewrite"
	case Ask:
		return "ask"
	default:
		return "deny"
	}
}

// A Decision is the answer to a check.
type Decision struct {
	Verdict Verdict
	// Message is the text for the model, ready to use. It may come with any verdict.
	Message string
	// Arguments is what to run the call with. Rewrite has it, and Ask may.
	Arguments []byte
	// Result is what to pass on. Rewrite has it, with as many parts as were sent.
	Result *Result
	// Detail is the gate's whole answer: who decided, the reasons, whether to stop the run.
	// It is nil if the gate gave none; its getters work all the same.
	Detail *saysov1.Decision
	// Err says why the gate gave no answer. The verdict is then Deny. It keeps its gRPC status.
	Err error
}

// Allowed reports whether the caller may go ahead, with the decision's changes if it has any.
func (d Decision) Allowed() bool { return d.Verdict == Allow || d.Verdict == Rewrite }

// NotRun returns the deny for a call that could not be checked. The error should name the cause and the fix.
func NotRun(err error) Decision {
	return Decision{Err: err, Message: "Not run: sayso could not check this call.\nWhy: " + err.Error() +
		"\nThis is not a refusal. Tell the user, and do not work around the gate."}
}

// Withheld returns the deny for a result that could not be checked. The error should name the cause and the fix.
func Withheld(err error) Decision {
	return Decision{Err: err, Message: "Result withheld: the tool did run, but sayso could not check its output.\nWhy: " + err.Error() +
		"\nTell the user, and do not run the tool again just to see its output."}
}

func decisionFromProto(d *saysov1.Decision) Decision {
	decision := Decision{
		Message:   d.GetMessage(),
		Arguments: bytesOf(d.GetArguments(), d.GetRawArguments()),
		Result:    resultFromProto(d.GetResult()),
		Detail:    d,
	}
	switch d.GetVerdict() {
	case saysov1.Verdict_VERDICT_ALLOW:
		decision.Verdict = Allow
	case saysov1.Verdict_VERDICT_REWRITE:
		decision.Verdict = Rewrite
	case saysov1.Verdict_VERDICT_ASK:
		decision.Verdict = Ask
	}
	if decision.Verdict == Deny && decision.Message == "" {
		// Some harnesses ignore a deny that has no reason.
		decision.Message = "sayso denied this and gave no reason. Tell the user."
	}
	return decision
}

var errUnusable = errors.New("the server's answer does not fit the request. Use the same version of sayso on both sides")

// Explain adds the likely fix to the error of a request on [Client.Conn]. The result wraps err.
func (c *Client) Explain(err error) error {
	if err == nil {
		return nil
	}
	s, ok := status.FromError(err)
	if !ok {
		s = status.FromContextError(err)
	}
	cause := strings.TrimSuffix(s.Message(), ".")
	switch s.Code() {
	case codes.Unavailable:
		cause = c.explainUnavailable(cause)
	case codes.Unauthenticated:
		cause = fmt.Sprintf("the sayso server at %s did not accept the token (%s). Set SAYSO_TOKEN to a valid one, or run `sayso setup`", c.addr, cause)
	case codes.PermissionDenied:
		cause = fmt.Sprintf("the token may not do this (%s)", cause)
	case codes.ResourceExhausted:
		cause = fmt.Sprintf("the request is over a limit of the sayso server (%s). Send less at a time", cause)
	case codes.Unimplemented:
		cause = fmt.Sprintf("%s does not offer this part of the sayso API (%s). Check SAYSO_ADDR and the server's version", c.addr, cause)
	case codes.DeadlineExceeded:
		cause = fmt.Sprintf("the sayso server at %s did not answer in time. Run `sayso doctor`", c.addr)
	case codes.Canceled:
		cause = "the request was cancelled"
		if !errors.Is(err, context.Canceled) {
			err = errors.Join(err, context.Canceled)
		}
	}
	return &explainedError{text: cause, err: err}
}

func (c *Client) explainUnavailable(cause string) string {
	// The transport's own wrapping tells a reader nothing.
	if _, inner, ok := strings.Cut(cause, `desc = "`); ok {
		cause = strings.ReplaceAll(strings.TrimSuffix(inner, `"`), `\"`, `"`)
		cause = strings.TrimPrefix(strings.TrimPrefix(cause, "transport: "), "Error while dialing: ")
	}
	fix := "Start it with `sayso serve`, or correct SAYSO_ADDR; `sayso doctor` finds the fault"
	switch {
	case strings.Contains(cause, "does not look like a TLS handshake"):
		fix = "It does not use TLS: put http:// before its address if the network is safe"
	case strings.Contains(cause, "x509:"):
		fix = "Set SAYSO_CA_FILE to the authority that signed its certificate, and use a name that the certificate has"
	case strings.Contains(cause, "tls:"):
		fix = "If it wants a client certificate, set SAYSO_CERT_FILE and SAYSO_KEY_FILE"
	case strings.Contains(cause, "server preface"):
		fix = "Check that SAYSO_ADDR names the gRPC port, with https:// before it if the server uses TLS"
	}
	return fmt.Sprintf("the sayso server at %s is unreachable or unavailable (%s). %s", c.addr, cause, fix)
}

type explainedError struct {
	text string
	err  error
}

func (e *explainedError) Error() string { return e.text }
func (e *explainedError) Unwrap() error { return e.err }

// Package fault names the ways in which a request can fail, so that the logic need not know gRPC.
// The API maps each [Kind] to a status code in one place.
package fault

import (
	"errors"
	"fmt"
)

// Kind is a class of failure. It is an error itself, for use with [errors.Is].
type Kind string

// The kinds of failure.
const (
	Invalid         Kind = "invalid"         // the request is malformed
	TooLarge        Kind = "too large"       // the request is past a stated limit
	NotFound        Kind = "not found"       // it names something that does not exist, or that the caller may not see
	Unauthenticated Kind = "unauthenticated" // the token is missing, wrong, expired or revoked
	Forbidden       Kind = "forbidden"       // the token may not do this
	Settled         Kind = "settled"         // somebody else was first
	Stale           Kind = "stale"           // what the caller saw has changed since
	Trimmed         Kind = "trimmed"         // retention has removed the cursor
	Unavailable     Kind = "unavailable"     // sending the same request again may work
)

func (k Kind) Error() string { return string(k) }

// Errorf returns an error of this kind whose text is fit to show to the caller.
func (k Kind) Errorf(format string, args ...any) error {
	return &Error{Kind: k, Text: fmt.Sprintf(format, args...)}
}

// Error is a failure with a message that names the cause and, where there is one, the fix.
type Error struct {
	Kind Kind
	Text string
}

func (e *Error) Error() string { return e.Text }

// Unwrap returns the error's kind.
func (e *Error) Unwrap() error { return e.Kind }

// KindOf returns the kind of err, or "" if it has none.
func KindOf(err error) Kind {
	kind, _ := errors.AsType[Kind](err)
	return kind
}

package console

import (
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type statusError interface {
	error
	GRPCStatus() *status.Status
}

// Explain words an error for a person. It drops gRPC's framing and adds the likely fix.
func Explain(err error) string {
	cause, ok := errors.AsType[statusError](err)
	if !ok {
		return err.Error()
	}
	text := cause.GRPCStatus().Message()
	switch code := cause.GRPCStatus().Code(); {
	case code == codes.Unauthenticated:
		text += "\nSign in with `sayso login`, or set SAYSO_TOKEN."
	case code == codes.Unavailable && strings.HasPrefix(text, "connection error"):
		text = strings.Trim(strings.TrimPrefix(text, "connection error: desc = "), `"`)
		text = "cannot reach the server: " + strings.TrimPrefix(text, "transport: Error while dialing: ") +
			"\nStart one with `sayso serve`, or name its gRPC address with --addr or SAYSO_ADDR."
	}
	return strings.Replace(err.Error(), cause.Error(), text, 1)
}

package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"connectrpc.com/connect"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/server/internal/fault"
)

var errDraining = fault.Unavailable.Errorf("this server is shutting down: send the request again")

// codesOf returns the gRPC code and the HTTP status of a kind of failure.
func codesOf(kind fault.Kind) (codes.Code, int) {
	switch kind {
	case fault.Invalid:
		return codes.InvalidArgument, http.StatusBadRequest
	case fault.TooLarge:
		return codes.ResourceExhausted, http.StatusRequestEntityTooLarge
	case fault.NotFound:
		return codes.NotFound, http.StatusNotFound
	case fault.Unauthenticated:
		return codes.Unauthenticated, http.StatusUnauthorized
	case fault.Forbidden:
		return codes.PermissionDenied, http.StatusForbidden
	case fault.Settled:
		return codes.FailedPrecondition, http.StatusBadRequest
	case fault.Stale:
		return codes.Aborted, http.StatusConflict
	case fault.Trimmed:
		return codes.OutOfRange, http.StatusBadRequest
	default:
		return codes.Unavailable, http.StatusServiceUnavailable
	}
}

// describe returns the failure that a caller is shown. An error of no kind comes from the store, by its contract,
// and its text is for the log alone.
func describe(err error) *fault.Error {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f
	}
	if kind := fault.KindOf(err); kind != "" {
		return &fault.Error{Kind: kind, Text: err.Error()}
	}
	return &fault.Error{Kind: fault.Unavailable, Text: "the store is away or failed: try again, and see the server's log"}
}

// statusOf is the one place where an error becomes a gRPC status. ctx is the request's.
func statusOf(ctx context.Context, err error) *status.Status {
	if ctx.Err() != nil {
		if err = context.Cause(ctx); fault.KindOf(err) == "" {
			return status.FromContextError(ctx.Err())
		}
	}
	if s, ok := status.FromError(err); ok {
		return s
	}
	f := describe(err)
	code, _ := codesOf(f.Kind)
	return status.New(code, f.Text)
}

// WriteError answers an HTTP request with an error in the form of the JSON API.
func WriteError(w http.ResponseWriter, err error) {
	f := describe(err)
	code, httpStatus := codesOf(f.Kind)
	if f.Kind == fault.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(httpStatus)
	// A failed write means that the caller has gone.
	_ = json.NewEncoder(w).Encode(map[string]string{"code": connect.Code(code).String(), "message": f.Text})
}

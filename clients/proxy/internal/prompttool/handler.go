// Package prompttool is the MCP server that Claude Code asks where it would ask a person.
package prompttool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/version"
)

const (
	// maxRequest is the size of the largest request, as for the gate itself.
	maxRequest  = 16 << 20
	eventStream = "text/event-stream"
)

type handler struct {
	gate *sayso.Client
	// Both serve MCP: one answers with a stream of events, which can carry progress, and one with plain JSON.
	events, plain http.Handler
}

// New returns the server. It keeps no sessions, so any replica can take any request.
func New(gate *sayso.Client) http.Handler {
	h := &handler{gate: gate}
	serve := func(plain bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(h.server, &mcp.StreamableHTTPOptions{
			Stateless: true, JSONResponse: plain, MaxRequestBodyBytes: maxRequest,
			DisableLocalhostProtection: true, // The port checks Host itself, and knows the names that a proxy in front uses.
		})
	}
	h.events, h.plain = serve(false), serve(true)
	return h
}

// server returns a server for one request, whose end withdraws its question.
func (h *handler) server(r *http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sayso", Version: version.String()},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	server.AddTool(tool(), asker{gate: h.gate, http: r}.ask)
	return server
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	r = r.WithContext(sayso.WithToken(r.Context(), strings.TrimSpace(token)))
	code, err := h.authorize(r)
	if err == nil && r.Method == http.MethodPost {
		code, err = screen(w, r)
	}
	if err == nil {
		h.answer(w, r)
		return
	}
	if code == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(rpc.Failure(nil, rpc.CodeInvalid, err.Error())) // The caller may have left.
}

// answer gives plain JSON to a client that does not ask for events, as curl and small scripts do not.
func (h *handler) answer(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(strings.ToLower(strings.Join(r.Header.Values("Accept"), ",")), eventStream) {
		h.events.ServeHTTP(w, r)
		return
	}
	r.Header = r.Header.Clone()
	r.Header.Set("Accept", "application/json, "+eventStream) // The library insists on both.
	h.plain.ServeHTTP(w, r)
}

// authorize checks the token before any of the body is read.
func (h *handler) authorize(r *http.Request) (int, error) {
	who, err := saysov1.NewTokenServiceClient(h.gate.Conn()).Whoami(r.Context(), &saysov1.WhoamiRequest{})
	switch role := who.GetToken().GetRole(); {
	case status.Code(err) == codes.Unauthenticated:
		return http.StatusUnauthorized, errors.New("send a valid agent token as `Authorization: Bearer TOKEN`")
	case err != nil:
		return http.StatusServiceUnavailable, fmt.Errorf("the token cannot be checked: %s", status.Convert(err).Message())
	case role != saysov1.Role_ROLE_AGENT && role != saysov1.Role_ROLE_ADMIN:
		return http.StatusForbidden, errors.New("this is not an agent token: make one with `sayso token create --role agent`")
	}
	return 0, nil
}

// screen refuses a body that is too large, is a batch, or could be read in two ways, also by way of its headers.
func screen(w http.ResponseWriter, r *http.Request) (int, error) {
	tooLarge := fmt.Errorf("the request is larger than %d MiB", maxRequest>>20)
	if r.ContentLength > maxRequest {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	var m rpc.Message
	if err == nil {
		m, err = parse(body)
	}
	if err != nil {
		return http.StatusBadRequest, fmt.Errorf("the request cannot be read: %w", err)
	}
	for header, want := range map[string]string{"Mcp-Method": m.Method, "Mcp-Name": m.Params.Object()["name"].String()} {
		for _, value := range r.Header.Values(header) {
			if value != want {
				return http.StatusBadRequest, fmt.Errorf("the %s header disagrees with the request's body", header)
			}
		}
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(m.Raw)), int64(len(m.Raw))
	return 0, nil
}

func parse(body []byte) (rpc.Message, error) {
	value, err := rawjson.Parse(body)
	if err != nil {
		return rpc.Message{}, err
	}
	m, err := rpc.Parse(value)
	if err == nil && m.Method == "tools/call" {
		_, err = rpc.Members(m.Params, "name", "arguments")
	}
	return m, err
}

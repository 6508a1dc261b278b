// Package remote speaks to an MCP server over Streamable HTTP, and makes it look like one on standard input and output.
package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
)

const (
	sendPatience = time.Minute      // for a message that holds up those behind it
	exitPatience = 10 * time.Second // for the answers that are due when the client has left
)

// A Server is a connection to one. It is an [rpc.Peer].
type Server struct {
	io.Reader

	url    string
	header http.Header
	http   *http.Client
	out    *rpc.Writer
	ctx    context.Context
	stop   context.CancelFunc
	posts  sync.WaitGroup

	mu               sync.Mutex
	session, version string
	cancels          map[string]context.CancelFunc // by request id
	mirrors          map[string][]mirror           // by tool
}

// Connect returns a connection that sends header with every request, and ends with ctx.
func Connect(ctx context.Context, address *url.URL, header http.Header) (*Server, error) {
	if address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, errors.New("the MCP server's URL must begin with http:// or https://")
	}
	for name := range header {
		if strings.HasPrefix(strings.ToLower(name), "mcp-") {
			return nil, fmt.Errorf("the header %s cannot be set: it is made from each message, so that the two always agree", name)
		}
	}
	in, out := io.Pipe()
	s := &Server{
		Reader: in, out: rpc.NewWriter(out), url: address.String(), header: header,
		cancels: map[string]context.CancelFunc{}, mirrors: map[string][]mirror{},
		// A redirect would take the headers, and an approved call, to a server that nobody named.
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	s.ctx, s.stop = context.WithCancel(ctx)
	context.AfterFunc(s.ctx, func() {
		s.endSession()
		out.Close()
	})
	return s, nil
}

// Send posts a message. Requests run side by side; the handshake, notifications and responses keep their order.
func (s *Server) Send(message rawjson.Value) {
	m, err := rpc.Parse(message)
	if err != nil {
		return // The proxy sends only what it has parsed.
	}
	if m.IsRequest() && m.Method != "initialize" {
		ctx, cancel := context.WithCancel(s.ctx)
		s.mu.Lock()
		s.cancels[rpc.Key(m.ID)] = cancel
		s.mu.Unlock()
		s.posts.Go(func() {
			defer cancel()
			s.post(ctx, m)
		})
		return
	}
	ctx, cancel := context.WithTimeout(s.ctx, sendPatience)
	defer cancel()
	s.post(ctx, m)
	switch m.Method {
	case "notifications/initialized":
		go s.listen()
	case "notifications/cancelled": // Without a session, only the end of its own request cancels one.
		if cancel := s.takeCancel(m.Params.Object()["requestId"]); cancel != nil {
			cancel()
		}
	}
}

func (s *Server) takeCancel(id rawjson.Value) context.CancelFunc {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.cancels, rpc.Key(id))
	return s.cancels[rpc.Key(id)]
}

// Finish waits for the answers that are due, and ends the session.
func (s *Server) Finish() {
	defer time.AfterFunc(exitPatience, s.stop).Stop()
	s.posts.Wait()
	s.stop()
}

// post sends a message. A request always gets an answer, which is an error if the server gives none.
func (s *Server) post(ctx context.Context, m rpc.Message) {
	err := s.exchange(ctx, m)
	if err != nil && m.IsRequest() && !errors.Is(ctx.Err(), context.Canceled) {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err // The URL may hold a key.
		}
		s.takeCancel(m.ID)
		s.out.Send(rpc.Failure(m.ID, rpc.CodeInternal, "sayso got no answer from the MCP server: "+err.Error()))
	}
}

func (s *Server) exchange(ctx context.Context, m rpc.Message) error {
	response, err := s.do(ctx, http.MethodPost, m.Raw, s.describe(m))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !m.IsRequest() {
		return nil
	}
	if m.Method == "initialize" {
		s.mu.Lock()
		s.session = response.Header.Get(headerSession)
		s.mu.Unlock()
	}
	if isStream(response) {
		return s.follow(ctx, response.Body, m)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, rpc.MaxMessage+1))
	switch {
	case err != nil:
		return err
	case len(body) > rpc.MaxMessage:
		return rpc.ErrTooLong
	case s.pass(body, m):
		return nil
	}
	return errors.New(explain(response))
}

func explain(response *http.Response) string {
	text := fmt.Sprintf("it answered with HTTP status %d", response.StatusCode)
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return text + ". Give its credential with --header"
	case code == http.StatusNotFound && response.Request.Header.Get(headerSession) != "":
		return text + ". Its session has ended: connect again"
	case code >= http.StatusMultipleChoices && code < http.StatusInternalServerError:
		return text + ". Check that --url is the exact address of its Streamable HTTP endpoint"
	default:
		return text + " and no response"
	}
}

// pass hands a message to the proxy, and reports whether it answers request.
func (s *Server) pass(data []byte, request rpc.Message) bool {
	value, err := rawjson.Parse(data)
	if err != nil {
		return false
	}
	m, _ := rpc.Parse(value) // The proxy refuses what is wrong with it.
	answers := request.ID != nil && m.Method == "" && rpc.Key(m.ID) == rpc.Key(request.ID)
	if answers {
		s.takeCancel(m.ID)
		s.learn(request, m.Result)
	}
	if answers || m.Method != "" || m.ID != nil || value.IsArray() {
		s.out.Send(value)
	}
	return answers
}

func (s *Server) do(ctx context.Context, method string, body []byte, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, values := range s.header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	header.Set("Accept", "application/json, text/event-stream")
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	s.mu.Lock()
	if s.session != "" {
		header.Set(headerSession, s.session)
	}
	if s.version != "" && header.Get(headerVersion) == "" {
		header.Set(headerVersion, s.version)
	}
	s.mu.Unlock()
	request.Header = header
	return s.http.Do(request)
}

func (s *Server) endSession() {
	s.mu.Lock()
	session := s.session
	s.mu.Unlock()
	if session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), time.Second)
	defer cancel()
	if response, err := s.do(ctx, http.MethodDelete, nil, http.Header{}); err == nil {
		response.Body.Close()
	}
}

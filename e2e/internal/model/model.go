// Package model is a language model that a test plays. It speaks the four APIs that the harnesses use, on loopback.
//
// The test takes turns with the harness: [Model.Listen] waits for a request, and [Model.Call] or [Model.Say] answers it.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/testenv"
)

// A Call is a use of a tool that the model asks for.
type Call struct {
	Tool      string
	Args      map[string]any
	Namespace string // Responses API only: the tool's group, such as an MCP server
	Text      string // Responses API only: the input of a tool that takes free text in place of Args

	id string
}

// A reply holds calls or, with none, text.
type reply struct {
	calls []Call
	text  string
}

type request struct {
	news  string
	reply chan reply
}

// A Model is a running server. Its methods are for one goroutine.
type Model struct {
	// URL is the base of all four APIs.
	URL string

	requests chan request
	open     request
	calls    int

	mu  sync.Mutex
	all strings.Builder
}

// Start starts a model that stops with the test.
func Start(tb testing.TB) *Model {
	m := &Model{requests: make(chan request)}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.URL = server.URL
	return m
}

// Listen waits for the next request that offers tools, and returns the text in it that follows the model's last turn.
// It gives up when ctx ends, which is how a test says that the harness has.
func (m *Model) Listen(ctx context.Context) (string, error) {
	select {
	case m.open = <-m.requests:
		return m.open.news, nil
	case <-ctx.Done():
		return "", fmt.Errorf("the model was sent nothing more: %w", context.Cause(ctx))
	case <-time.After(2 * testenv.Patience):
		return "", fmt.Errorf("the model was sent nothing for %v", 2*testenv.Patience)
	}
}

// Call answers the request with calls, all in one turn.
func (m *Model) Call(calls ...Call) {
	calls = slices.Clone(calls)
	for i := range calls {
		m.calls++
		calls[i].id = fmt.Sprintf("call_%d", m.calls)
	}
	m.open.reply <- reply{calls: calls}
}

// Say answers the request with text, which ends the agent's work.
func (m *Model) Say(text string) { m.open.reply <- reply{text: text} }

// Everything returns the bodies of all requests so far, to prove that something was never sent.
func (m *Model) Everything() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.all.String()
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	write := writerFor(r.URL.Path)
	data, err := io.ReadAll(r.Body)
	var body struct {
		Tools                     []any
		Messages, Input, Contents []map[string]any
	}
	if write == nil || err != nil || json.Unmarshal(data, &body) != nil {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	m.all.Write(data)
	m.mu.Unlock()

	answer := reply{text: "A title"} // Requests without tools are a harness's own errands.
	if len(body.Tools) > 0 || strings.Contains(string(data), `"additional_tools"`) {
		next := request{news: news(slices.Concat(body.Messages, body.Input, body.Contents)), reply: make(chan reply, 1)}
		select {
		case m.requests <- next:
		case <-r.Context().Done():
			return
		}
		select {
		case answer = <-next.reply:
		case <-r.Context().Done():
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	write(w, answer)
}

// news returns every string in the messages that follow the model's own last one, each on a line.
func news(messages []map[string]any) string {
	var lines []string
	for _, message := range messages {
		kind, _ := message["type"].(string)
		if message["role"] == "assistant" || message["role"] == "model" || strings.HasSuffix(kind, "_call") {
			lines = nil
		} else {
			lines = appendStrings(lines, message)
		}
	}
	return strings.Join(lines, "\n")
}

func appendStrings(lines []string, value any) []string {
	switch value := value.(type) {
	case string:
		lines = append(lines, value)
	case []any:
		for _, element := range value {
			lines = appendStrings(lines, element)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			lines = appendStrings(lines, value[key])
		}
	}
	return lines
}

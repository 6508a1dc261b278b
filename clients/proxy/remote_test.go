package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sayso-gate/sayso/internal/rpctest"
)

// remote returns the client's side of a proxy for a server on HTTP.
func (w *world) remote(handler http.Handler) *rpctest.Side {
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	client, in, out := w.pipes()
	w.run(client, func() {
		if _, err := MCP(w.Context(), MCPConfig{
			Config: Config{Gate: w.config, In: in, Out: out, Log: io.Discard},
			URL:    server.URL + "?key=URL-SECRET", Header: http.Header{"X-Key": {"its-own"}}, Session: w.session,
		}); err != nil {
			w.Error(err)
		}
	})
	return client
}

// echoServer returns a server of the official SDK, whose tools say what they were sent.
func echoServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "echo", Version: "1"}, nil)
	schema := json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)
	for _, name := range []string{"allowed", "rewritten"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			h := r.Extra.Header
			text := fmt.Sprintf("via=%s authorization=[%s] region=%s %s", h.Get("X-Key"), h.Get("Authorization"), h.Get("Mcp-Param-Region"), leaked)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
		})
	}
	return server
}

func testRemoteWithSessions(w *world) {
	for _, plain := range []bool{false, true} {
		server, listening, ended := echoServer(), make(chan struct{}, 10), make(chan struct{})
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{JSONResponse: plain})
		client := w.remote(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			switch r.Method {
			case http.MethodGet:
				out = flushSignal{out, listening}
			case http.MethodDelete:
				defer close(ended)
			}
			handler.ServeHTTP(out, r)
		}))
		client.Send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
		client.Send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		client.Send(toolCall(1, "allowed"))
		client.Next("serverInfo")
		client.Until(`"id":1`, "via=its-own", "authorization=[]", "!"+leaked)
		<-listening
		server.RemoveTools("rewritten")
		client.Next("notifications/tools/list_changed")
		client.Close()
		<-ended
	}
}

// A flushSignal says when a stream has opened.
type flushSignal struct {
	http.ResponseWriter
	flushed chan struct{}
}

func (f flushSignal) Flush() {
	f.ResponseWriter.(http.Flusher).Flush()
	f.flushed <- struct{}{}
}

// testRemoteHeaders uses the revision in which a server refuses headers that disagree with the body.
func testRemoteHeaders(w *world) {
	server := echoServer()
	client := w.remote(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
		`"io.modelcontextprotocol/clientInfo":{"name":"t","version":"1"}}`
	client.Send(`{"jsonrpc":"2.0","id":0,"method":"tools/list","params":{` + meta + `}}`)
	client.Next("x-mcp-header")
	client.Send(toolCall(1, "rewritten", meta, `"arguments":{"region":"south"}`))
	client.Next("region=north", `"resultType":"complete"`)
	client.Send(toolCall(2, "allowed", meta, `"arguments":{"region":"a\r\nB: c"}`))
	client.Next("region==?base64?")

	_, err := MCP(w.Context(), MCPConfig{Config: Config{Gate: w.config, Log: io.Discard}, URL: "http://" + w.config.Addr, Header: http.Header{"Mcp-Name": {"x"}}})
	rpctest.Want(w, fmt.Sprint(err), "Mcp-Name cannot be set")
}

func testRemoteFaults(w *world) {
	var posts atomic.Int32
	client := w.remote(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A short body fails the test below.
		out.Header().Set("Content-Type", "text/event-stream")
		switch {
		case r.Header.Get("Last-Event-Id") == "e1":
			fmt.Fprint(out, ": ping\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\r\ndata: \"result\":"+textResult("resumed")+"}\r\n\r\n")
		case strings.Contains(string(body), "resume"):
			posts.Add(1)
			fmt.Fprint(out, "id: e1\ndata:\n\n")
		case strings.Contains(string(body), "redirect"):
			http.Redirect(out, r, "/elsewhere", http.StatusTemporaryRedirect)
		case strings.Contains(string(body), "sign-in"):
			out.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(string(body), "hang-up"):
			panic(http.ErrAbortHandler)
		}
	}))
	for word, want := range map[string]string{
		"resume": "resumed", "redirect": "status 307", "sign-in": "--header", "hang-up": "no answer", "silence": "ended early",
	} {
		client.Send(toolCall(1, "allowed", `"arguments":{"do":"`+word+`"}`))
		client.Next(`"id":1`, want, "!URL-SECRET")
	}
	if posts.Load() != 1 {
		w.Errorf("a call whose stream broke was sent %d times", posts.Load())
	}
}

package proxy

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/sayso-gate/sayso/internal/rpctest"
)

// request returns a request of unknown length. header holds names and values in turn.
func (w *world) request(ctx context.Context, url, body string, header ...string) *http.Request {
	request := must(http.NewRequestWithContext(ctx, http.MethodPost, url, io.MultiReader(strings.NewReader(body))))(w)
	header = append([]string{
		"Authorization", "Bearer " + w.config.Token, "Sayso-Session", w.session,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream",
	}, header...)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	return request
}

// post returns the status and the body of the prompt tool's answer.
func (w *world) post(ctx context.Context, body string, header ...string) (int, string) {
	recorder := httptest.NewRecorder()
	PromptTool(w.gate).ServeHTTP(recorder, w.request(ctx, "/mcp", body, header...))
	return recorder.Code, recorder.Body.String()
}

func permission(tool, input string) string {
	return toolCall(1, "ask", `"arguments":{"tool_name":"`+tool+`","input":`+input+`}`)
}

func testPromptToolAnswers(w *world) {
	const allow, deny = `\"behavior\":\"allow\"`, `\"behavior\":\"deny\"`
	for body, want := range map[string][]string{
		permission("mcp__notes__allowed", `{"n":9007199254740993}`):    {allow, "9007199254740993"},
		permission("mcp__notes__rewritten", `{"region":"south"}`):      {allow, "north", "!south"},
		permission("Bash", `{"command":"mark denied"}`):                {deny, "Marks are rationed.", "!interrupt"},
		permission("Bash", `{"command":"mark stopped"}`):               {deny, `\"interrupt\":true`},
		permission("Bash", `{"command":"mark allowed","Command":"x"}`): {deny, "twice"},
		permission("mcp__notes__allowed", `{"a":`+nested(500)+`}`):     {deny},
		permission("", `{}`): {deny, "tool_name"},
		toolCall(1, "ask"):   {deny},
	} {
		_, got := w.post(w.Context(), body)
		rpctest.Want(w, got, append(want, "!isError", `!"error"`)...)
	}
	for _, accept := range []string{"", "*/*", "application/json"} {
		if _, got := w.post(w.Context(), permission("mcp__notes__allowed", "{}"), "Accept", accept); !json.Valid([]byte(got)) || !strings.Contains(got, allow) {
			w.Errorf("a client that accepts %q got %s", accept, got)
		}
	}

	ctx, leave := context.WithCancel(w.Context())
	answered := make(chan string)
	go func() {
		_, got := w.post(ctx, permission("Bash", `{"command":"mark asked"}`))
		answered <- got
	}()
	w.inbox(1)
	leave()
	rpctest.Want(w, <-answered, "!"+allow)
	w.inbox(0)
}

// testPromptToolProgress writes a file, which needs a person because no workspace is named.
func testPromptToolProgress(w *world) {
	server := httptest.NewServer(PromptTool(w.gate))
	defer server.Close()
	body := toolCall(1, "ask", `"_meta":{"progressToken":7}`, `"arguments":{"tool_name":"Write","input":{"file_path":"/srv/a.txt","content":"x"}}`)
	answer, err := server.Client().Do(w.request(w.Context(), server.URL, body))
	if err != nil {
		w.Fatal(err)
	}
	defer answer.Body.Close()
	events := rpctest.New(w, answer.Body, nil)
	events.Until("notifications/progress", `"progressToken":7`, "Waiting for a person")
	w.approve()
	events.Until(`"id":1`, "allow")
}

func testPromptToolRefusals(w *world) {
	allowed := permission("mcp__notes__allowed", "{}")
	for name, test := range map[string]struct {
		body   string
		header []string
		want   int
	}{
		"a notification":             {body: `{"jsonrpc":"2.0","method":"notifications/initialized"}`, want: http.StatusAccepted},
		"no token, whatever its own": {body: allowed, header: []string{"Authorization", ""}, want: http.StatusUnauthorized},
		"another name in a header":   {body: allowed, header: []string{"Mcp-Name", "other"}, want: http.StatusBadRequest},
		"another method in a header": {body: allowed, header: []string{"Mcp-Method", "ping"}, want: http.StatusBadRequest},
		"a batch":                    {body: "[" + allowed + "]", want: http.StatusBadRequest},
		"a key twice":                {body: toolCall(1, "ask", `"arguments":{}`, `"arguments":{}`), want: http.StatusBadRequest},
		"deep nesting":               {body: permission("Bash", nested(100_000)), want: http.StatusBadRequest},
		"too much":                   {body: permission("Bash", `"`+strings.Repeat("x", 16<<20)+`"`), want: http.StatusRequestEntityTooLarge},
	} {
		if code, body := w.post(w.Context(), test.body, test.header...); code != test.want {
			w.Errorf("%s: status %d, want %d: %.300s", name, code, test.want, body)
		}
	}
}

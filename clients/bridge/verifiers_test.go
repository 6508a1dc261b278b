package bridge_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/sayso-gate/sayso/clients/bridge/verifiers"
	"github.com/sayso-gate/sayso/clients/sayso"
)

const allowed = `200 {"action":"allow"}`

// A hook posts to /tool as one rollout's harness does.
type hook struct {
	url, secret string
	header      http.Header
}

func (w *world) hook(tb testing.TB, secret string) hook {
	site := httptest.NewServer(verifiers.Handler(w.client(tb, "")))
	tb.Cleanup(site.Close)
	return hook{url: site.URL + "/tool?cwd=/work/app", secret: secret}
}

func (h hook) with(query string) hook { h.url += "&" + query; return h }

// send returns the status and the body in one line.
func send(ctx context.Context, method, url, secret, body string, header http.Header) string {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	if header != nil {
		req.Header = header.Clone()
	}
	req.Header.Set("Authorization", "Bearer "+secret)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", strings.TrimSpace(string(text)))
}

func (h hook) post(body string) string {
	return send(context.Background(), http.MethodPost, h.url, h.secret, body, h.header)
}

func (h hook) start(ctx context.Context, body string) <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- send(ctx, http.MethodPost, h.url, h.secret, body, h.header) }()
	return reply
}

func gated(id, tool, arguments string) string {
	return fmt.Sprintf(`{"tool_call_id":%q,"name":%q,"arguments":%s}`, id, tool, arguments)
}

func phased(phase, id, tool, content string) string {
	return fmt.Sprintf(`{"phase":%q,"message":{"role":"tool","tool_call_id":%q,"name":%q,"content":%s}}`, phase, id, tool, content)
}

func before(id, tool string) string { return phased("before", id, tool, `""`) }

func testVerifiersRules(t *testing.T, w *world) {
	h := w.hook(t, w.Agent("gate-dialect")).with("wait=0s")
	for body, phrases := range map[string][]string{
		gated("c1", "Bash", `{"command":"ls"}`):                                          {allowed},
		"\uFEFF" + gated("c2", "Bash", `"{\"command\":\"ls\"}"`) + "\r\n":                {allowed},
		gated("c3", "Bash", `{"command":"git push --force origin main"}`):                {`"action":"deny"`, `"tool_call_id":"c3","name":"Bash"`, "Instead:"},
		gated("c4", "lookup", `{"limit":500}`):                                           {`"action":"deny"`, `\"limit\":10`},
		gated("c5", "lookup", `null`):                                                    {`"action":"deny"`, "not a refusal"},
		gated("c6", "lookup", strings.Repeat(`{"a":`, 500)+"1"+strings.Repeat("}", 500)): {`"action":"deny"`},
		`{"tool_call_id":"c7","arguments":{"command":"ls"}}`:                             {`"action":"deny"`, "not a refusal", `!"name"`},
		`{"tool_call_id":"c8","arguments":{"command":"git push -f origin main"}}`:        {`"action":"deny"`, "git.force_push"},
	} {
		want(t, h.post(body), phrases...)
	}

	runner := w.client(t, w.Agent("runner"))
	session := must(runner.OpenSession(t.Context(), sayso.SessionOptions{Strict: true}))(t)
	h = w.hook(t, session.Token).with("wait=0s")
	want(t, h.post(before("d1", "launch")), `"action":"rewrite"`, `"tool_call_id":"d1","name":"launch"`, "Not today.")
	want(t, h.post(before("d2", "lookup")), `"action":"rewrite"`, "not a refusal") // Empty arguments would be allowed.
	const image = `{"type":"image_url","image_url":{"url":"data:,x"}}`
	for i, c := range [][]string{
		{`"plain \ud800 <text>\r\n"`, allowed},
		{`[]`, allowed},
		{`"found ` + leaked + `"`, `"action":"rewrite"`, `"content":"found `, "!" + leaked},
		{`[` + image + `,{"type":"text","text":"` + leaked + `"}]`, `"content":[` + image + `,{"type":"text"`, "!" + leaked},
		{`"the ANSWER KEY is 4"`, `"action":"rewrite"`, "team.no_answers", "!is 4"},
	} {
		want(t, h.post(before(fmt.Sprint(i), "fetch_docs")), allowed)
		want(t, h.post(phased("after", fmt.Sprint(i), "fetch_docs", c[0])), c[1:]...)
	}
	want(t, h.post(before("unfinished", "fetch_docs")), allowed)
	want(t, h.post(before("d3", "escape")), `200 {"action":"stop"`, "team.no_escape")
	want(t, h.post(before("d4", "fetch_docs")), `200 {"action":"stop"`)
	want(t, w.hook(t, session.Token).post(before("d5", "fetch_docs")), "401") // at another replica
	if broken := must(runner.CloseSession(t.Context(), session.ID))(t); len(broken) != 1 || broken[0].GetCallId() != "unfinished" {
		t.Errorf("got the violations %v", broken)
	}
}

func testVerifiersPeople(t *testing.T, w *world) {
	const agent = "rollout"
	h := w.hook(t, w.Agent(agent)).with("wait=10m")

	// The result is sent while its call waits, and would fail the rollout if it were judged first.
	first := h.start(t.Context(), before("c1", "bash"))
	a := w.pending(t, agent)
	second := h.start(t.Context(), phased("after", "c1", "bash", `"ok"`))
	want(t, a.GetCall().String(), "COMPLETENESS_UNKNOWN")
	w.approve(t, a)
	want(t, receive(t, first)+receive(t, second), allowed+allowed)

	reply := h.start(t.Context(), before("c2", "bash"))
	w.reject(t, w.pending(t, agent), "Read the task first.")
	want(t, receive(t, reply), `"action":"rewrite"`, "Read the task first.")

	reply = h.start(t.Context(), before("c3", "bash"))
	a = w.pending(t, agent)
	w.reject(t, a, "")
	want(t, receive(t, reply), "Declined")
	w.reject(t, a, "Typed late.")
	want(t, h.post(before("c4", "fetch_docs")), allowed)
	want(t, h.post(phased("after", "c4", "fetch_docs", `"page"`)), `"content":"page\n\n`, "Typed late.")

	ctx, leave := context.WithCancel(t.Context())
	h.start(ctx, before("c5", "bash"))
	a = w.pending(t, agent)
	leave()
	w.withdrawn(t, a)

	// A hook's own retry gets the first verdict, and spends no second yes.
	reply = h.start(t.Context(), gated("c6", "deploy", "{}"))
	w.approve(t, w.pending(t, agent))
	want(t, receive(t, reply), allowed)
	h.header = http.Header{"X-Stainless-Retry-Count": {"1"}}
	want(t, h.post(gated("c6", "deploy", "{}")), allowed)

	want(t, w.hook(t, w.Agent("impatient")).with("wait=50ms").post(before("c1", "bash")), `"action":"rewrite"`, "not a refusal")
}

func testVerifiersFailures(t *testing.T, w *world) {
	ran, result := before("c1", "fetch_docs"), phased("after", "c1", "fetch_docs", `"ok"`)
	limited := func(replaces, content string) string {
		return `{"content":"` + replaces + `",` + phased("after", "c1", "fetch_docs", content)[1:]
	}
	for name, bodies := range map[string][]string{
		"no before":      {result},
		"after a deny":   {before("c1", "launch"), phased("after", "c1", "launch", `"ok"`)},
		"reported twice": {ran, result, result},
		"another name":   {ran, phased("after", "c1", "fetch_page", `"ok"`)},
		"cannot replace": {ran, limited("none", `"`+leaked+`"`)},
		"text only":      {ran, limited("nonempty_text", `[{"type":"text","text":"`+leaked+`"}]`)},
		"unknown part":   {ran, phased("after", "c1", "fetch_docs", `[{"type":"audio"}]`)},
		"no content":     {ran, phased("after", "c1", "fetch_docs", `null`)},
		"many parts":     {ran, phased("after", "c1", "fetch_docs", "["+strings.Repeat(`{"type":"text"},`, 10_001)+"{}]")},
		"malformed":      {`{"phase":`},
		"empty":          {`null`},
		"another phase":  {phased("during", "c1", "bash", `""`)},
		"nested":         {gated("c1", "lookup", strings.Repeat("[", 100_000))},
	} {
		t.Run(name, func(t *testing.T) {
			h := w.hook(t, w.Agent("failing"))
			for _, body := range bodies[:len(bodies)-1] {
				want(t, h.post(body), "200 {")
			}
			want(t, h.post(bodies[len(bodies)-1]), `400 {"error":`, "!"+leaked)
			want(t, h.post(before("c2", "fetch_docs")), `409 {"error":`)
		})
	}
	want(t, w.hook(t, "").post(ran), "401")
	want(t, w.hook(t, "wrong").post(ran), "401", `"the token is wrong`)

	// The body is never read.
	req, resp := httptest.NewRequest(http.MethodPost, "/tool", iotest.ErrReader(io.ErrUnexpectedEOF)), httptest.NewRecorder()
	req.ContentLength = 1 << 30
	req.Header.Set("Authorization", "Bearer "+w.Agent("large"))
	verifiers.Handler(w.client(t, "")).ServeHTTP(resp, req)
	want(t, fmt.Sprint(resp.Code, resp.Body), "413", "15 MiB")
}

func verifiersRestart(t *testing.T, w *world) func() {
	failed := w.Agent("failed")
	want(t, w.hook(t, failed).post("{"), "400")
	reply := w.hook(t, w.Agent("patient")).start(t.Context(), gated("c1", "deploy", "{}"))
	a := w.pending(t, "patient")
	return func() {
		w.approve(t, a)
		want(t, receive(t, reply), allowed)
		want(t, w.hook(t, failed).post(before("c1", "fetch_docs")), "409")
	}
}

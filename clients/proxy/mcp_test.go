package proxy

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/proxy/internal/mcp"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/internal/rpctest"
)

const failed = `"isError":true`

func (w *world) mcp(wait time.Duration) (client, server *rpctest.Side) {
	client, in, out := w.pipes()
	behind, calls := w.peer(), must(MCPConfig{Name: "notes", Session: w.session, Workspace: w.TempDir()}.calls())(w)
	w.run(client, func() {
		mcp.Run(w.Context(), mcp.Config{Gate: w.gate, Server: behind, In: in, Out: out, Log: io.Discard, Call: calls, Wait: wait})
	})
	return client, behind.side
}

// toolCall returns a request. more is further members of its params.
func toolCall(id int, tool string, more ...string) string {
	params := append([]string{fmt.Sprintf(`"name":%q`, tool)}, more...)
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{%s}}`, id, strings.Join(params, ","))
}

func response(id int, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":%s}`, id, result)
}

func textResult(text string) string { return `{"content":[{"type":"text","text":"` + text + `"}]}` }

// quiet proves that nothing is on its way from one side to the other.
func quiet(from, to *rpctest.Side) {
	from.Send(`{"jsonrpc":"2.0","method":"notifications/marker"}`)
	to.Next("notifications/marker")
}

func testMCPIsTransparent(w *world) {
	client, server := w.mcp(0)
	for _, step := range []struct {
		from, to *rpctest.Side
		line     string
	}{
		{client, server, `{"method":"initialize", "id":"a","jsonrpc":"2.0","unknown":1.50}`},
		{server, client, `{"result":{"z":1,"a":2},"jsonrpc":"2.0","id":"a"}`},
		{client, server, toolCall(1, "allowed", `"arguments":{"z":9007199254740993,"a":"\u00e9`+"\xff"+`"}`)},
		{server, client, `{"jsonrpc":"2.0","id":1,"method":"roots/list"}`},
		{client, server, response(1, `{"roots":[]}`)},
		{server, client, response(1, `{"structuredContent":{"n":9007199254740993},"content":[]}`)},
	} {
		step.from.Send("\uFEFF" + step.line + "\r\n")
		if got := step.to.Next(); got != step.line {
			w.Errorf("%s\narrived as\n%s", step.line, got)
		}
	}
	client.Send("[" + toolCall(2, "denied") + "," + toolCall(3, "rewritten", `"arguments":{"n":9007199254740993,"region":"south"}`) + "]")
	client.Next(`"id":2`, failed, "Marks are rationed.", "!resultType")
	server.Next(`"id":3`, "9007199254740993", "north", "!south")
	server.Send("[" + response(3, textResult("done "+leaked)) + "]")
	client.Next("done ", "One region only.", "!"+leaked)
	client.Send(toolCall(4, "denied", `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`))
	client.Next(failed, `"resultType":"complete"`)
}

func testMCPRefusesWhatReadsTwoWays(w *world) {
	client, server := w.mcp(time.Nanosecond)
	const params = `"params":{"name":"denied"}}`
	for line, want := range map[string]string{
		`{"id":1,"method":"ping","method":"tools/call",` + params:                   "twice",
		`{"id":1,"method":"ping","\u006dethod":"tools/call",` + params:              "twice",
		`{"id":1,"method":"ping","Method":"tools/call",` + params:                   "must be spelled",
		`{"id":1,"result":{},"METHOD":"tools/call",` + params:                       "must be spelled",
		`{"id":1,"result":{},"method":"tools/call",` + params:                       "exactly one",
		`{"id":1,"method":"Tools/Call",` + params:                                   "a tool call needs",
		`{"id":1,"method":"tools/call\u0000",` + params:                             "not a name",
		`{"id":1,"method":["tools/call"],` + params:                                 "not a name",
		`{"method":"tools/call",` + params:                                          "needs an id",
		`{"id":{},"method":"tools/call",` + params:                                  "neither",
		`{"id":1,"method":"tools/call","params":{"name":"allowed"},"paramſ":{}}`:    "must be spelled",
		`{"id":1,"method":"tools/call","params":["denied"]}`:                        "not a JSON object",
		`[[` + toolCall(1, "denied") + `]]`:                                         "not a JSON object",
		`{"method":"x"} ` + toolCall(1, "denied"):                                   "not JSON",
		toolCall(1, "allowed", `"name":"denied"`):                                   "twice",
		toolCall(1, "allowed", `"NAME":"denied"`):                                   "must be spelled",
		toolCall(1, "allowed", `"Arguments":{"a":1}`):                               "must be spelled",
		toolCall(1, "allowed", `"arguments":"{}"`):                                  "not a JSON object",
		toolCall(1, "allowed", `"arguments":{"path":"a","PATH":"b"}`):               "twice",
		toolCall(1, "allowed", `"arguments":{"edits":[{"path":"a","path":"b"}]}`):   "twice",
		toolCall(1, "allowed", `"arguments":{"env":{"no_proxy":"","NO_PROXY":""}}`): failed,
	} {
		client.Send(line)
		client.Next(want)
		quiet(client, server)
	}
	w.inbox(1) // The last of them is a person's to judge.

	client.Send(`{"method":"x","params":` + "\r" + toolCall(1, "denied") + "\r}")
	server.Next("!\r")
	client.Send(toolCall(1, "allowed", `"arguments":{"a":{"k":1},"b":{"k":1},"k":"\"k\":{"}`))
	server.Next("allowed")
}

func testMCPLimits(w *world) {
	client, server := w.mcp(0)
	for line, want := range map[string]string{
		toolCall(1, "allowed", `"arguments":{"a":"`+strings.Repeat("x", rpc.MaxMessage)+`"}`):    "longer than 32 MiB",
		toolCall(1, "allowed", `"arguments":{"a":`+nested(100_000)+`}`):                          `depth)"},"id":1,`,
		toolCall(1, "allowed", `"arguments":{"a":`+nested(5000)+`}`):                             failed,
		toolCall(1, "allowed", `"arguments":{"paths":[`+strings.Repeat(`"p",`, 300_000)+`"p"]}`): "more than 200000 strings",
		"[" + strings.Repeat("0,", 5000) + "0]":                                                  "1 to 1000",
	} {
		client.Send(line)
		client.Next(want)
		quiet(client, server)
	}
	client.Send(toolCall(1, "allowed"))
	server.Next()
	server.Send(response(1, `{"structuredContent":`+nested(100_000)+`}`))
	client.Next(failed, "the tool did run")
}

func testMCPResults(w *world) {
	client, server := w.mcp(0)
	many := make([]string, 12_000)
	for i := range many {
		many[i] = fmt.Sprintf(`"n%d"`, i)
	}
	for answer, want := range map[string][]string{
		`"result":{"content":[],"structuredContent":{"rows":[{"key":"` + leaked + `","n":1}]}}`:                    {`"n":1`, "!" + leaked, "!" + failed},
		`"result":{"content":[{"type":"resource","resource":{"uri":"a:b","text":"` + leaked + `"}}]}`:              {`"uri":"a:b"`, "!" + leaked},
		`"result":{"content":[{"type":"image","data":"iVBORw0KGgoAAAA"},{"type":"text","text":"` + leaked + `"}]}`: {"iVBORw0KGgoAAAA", "!" + leaked},
		`"result":{"structuredContent":{"user":"approver-1","password":"q7Rw2xKp9Lm4Zt8v"}}`:                       {`"user":"approver-1"`, "!q7Rw2xKp9Lm4Zt8v"},
		`"result":{"structuredContent":{"list":[` + strings.Join(many, ",") + `,"` + leaked + `","last"]}}`:        {`"n11998","n11999"`, `"last"`, "!" + leaked},
		`"result":{"content":[{"type":"text","text":"` + leaked + `"}],"isError":true}`:                            {failed, "!" + leaked},
		`"error":{"code":7,"message":"bad ` + leaked + `","data":{"sent":"` + leaked + `"}}`:                       {`"code":7`, "bad ", "!" + leaked},
		`"result":{"content":[{"type":"text","text":"PUBLIC"}],"structuredContent":{"a":"EYES\u002dONLY"}}`:        {failed, "classified", "!PUBLIC"},
		`"result":{"content":[],"content":[{"type":"text","text":"EYES-ONLY"}]}`:                                   {failed, "!EYES-ONLY"},
		`"result":{"content":[]},"result":` + textResult("EYES-ONLY"):                                              {failed, "!EYES-ONLY"},
		`"result":"EYES-ONLY"`: {failed, "!EYES-ONLY"},
	} {
		client.Send(toolCall(1, "allowed"))
		server.Next()
		server.Send(`{"jsonrpc":"2.0","id":1,` + answer + `}`)
		if got := client.Next(want...); !json.Valid([]byte(got)) {
			w.Errorf("not JSON: %.500s", got)
		}
	}

	// The gate is lost between a call and its result.
	client.Send(toolCall(1, "allowed"))
	server.Next()
	w.gate.Close()
	server.Send(response(1, textResult("PUBLIC")))
	client.Next(failed, "the tool did run", "!PUBLIC")
}

func testMCPDropsStrayResults(w *world) {
	client, server := w.mcp(0)
	client.Send(toolCall(1, "asked"))
	w.inbox(1)
	client.Send(`{"jsonrpc":"2.0","id":1.0,"method":"ping"}`)
	client.Next("another request has its id")
	server.Send(response(1, textResult("too early")))
	server.Send("Listening on stdio")
	quiet(server, client)

	w.approve()
	server.Next("asked")
	server.Send(`{"jsonrpc":"2.0","id":"1","result":` + textResult(leaked) + `}`)
	server.Send(response(1, textResult("first")))
	client.Next("first")
	server.Send(response(1, textResult(leaked)))
	quiet(server, client)
}

func testMCPWaiting(w *world) {
	client, server := w.mcp(0)
	client.Send(toolCall(1, "asked", `"_meta":{"progressToken":"p"}`))
	progress := func(mark string) float64 {
		var notice struct{ Params struct{ Progress float64 } }
		must(0, json.Unmarshal([]byte(client.Until(mark, `"progressToken":"p"`)), &notice))(w)
		return notice.Params.Progress
	}
	ours := progress("Waiting for a person")
	w.approve()
	server.Next("asked")
	server.Send(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"p","progress":0,"message":"working"}}`)
	theirs := progress("working")
	server.Send(response(1, textResult("LOOK-FIRST")))
	if held := progress("Waiting for a person"); ours >= theirs || theirs >= held {
		w.Errorf("progress went %v, %v, %v", ours, theirs, held)
	}
	w.approve()
	client.Until(`"id":1`, "LOOK-FIRST")

	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`
	client.Send(toolCall(2, "asked"))
	w.inbox(1)
	client.Send(fmt.Sprintf(cancel, 2))
	w.inbox(0)
	quiet(client, server)
	client.Send(toolCall(3, "allowed"))
	server.Next("allowed")
	client.Send(fmt.Sprintf(cancel, 3))
	server.Next(`"requestId":3`)
	server.Send(response(3, textResult(leaked)))
	quiet(server, client)

	// A client that cannot wait is told to come back, and the answer is there when it does.
	client, server = w.mcp(time.Millisecond)
	client.Send(toolCall(1, "asked"))
	client.Next(failed, "!Do not retry")
	w.approve()
	client.Send(toolCall(2, "asked"))
	server.Next("asked")
}

func testMCPTasksAndRounds(w *world) {
	client, server := w.mcp(0)
	client.Send(toolCall(1, "allowed", `"task":{}`))
	server.Next()
	server.Send(response(1, `{"task":{"taskId":"t1","status":"working"}}`))
	client.Next(`"taskId":"t1"`)
	for _, task := range []string{"t1", "from-an-earlier-run"} {
		client.Send(`{"jsonrpc":"2.0","id":2,"method":"tasks/result","params":{"taskId":"` + task + `"}}`)
		server.Next(task)
		server.Send(response(2, textResult("done "+leaked)))
		client.Next("done ", "!"+leaked)
	}
	client.Send(`{"jsonrpc":"2.0","id":3,"method":"tasks/get","params":{"taskId":"t1"}}`)
	server.Next()
	server.Send(response(3, `{"taskId":"t1","status":"completed","result":`+textResult("done "+leaked)+`}`))
	client.Next("done ", "!"+leaked)

	// One yes covers the rounds that the server asks for, and no more.
	client.Send(toolCall(4, "asked"))
	w.approve()
	server.Next()
	server.Send(response(4, `{"resultType":"input_required","requestState":"`+leaked+`"}`))
	client.Next(leaked)
	client.Send(toolCall(5, "asked", `"requestState":"s"`))
	server.Next(`"id":5`)
	server.Send(response(5, textResult("done")))
	client.Next("done")
	client.Send(toolCall(6, "asked", `"requestState":"s"`))
	w.inbox(1)
}

func testMCPLeaving(w *world) {
	client, server := w.mcp(0)
	client.Send(toolCall(1, "allowed"))
	server.Next()
	client.Send(toolCall(2, "asked"))
	w.inbox(1)
	server.Close()
	rpctest.Want(w, client.Next()+client.Next(), "ended before it answered", "Not run")
	w.inbox(0)

	client, _ = w.mcp(0)
	client.Send(toolCall(1, "asked"))
	w.inbox(1)
	client.Close()
	w.inbox(0)
}

package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/clients/proxy/internal/waiting"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

var seam = sayso.Seam{RewriteCall: true, ReplaceResult: true, ShowReason: true, AddContext: true}

// An exchange is one tool call, or one request for the result of a call that runs as a task.
type exchange struct {
	*proxy
	request *request
	params  rawjson.Object
	meter   *meter
	call    sayso.Call
	checkID string // the request id under which the call was judged
	note    string // what the model should hear of that decision
}

// exchange takes a request to its answer. ctx ends if it is cancelled, and sending when it is too late to run a call.
func (p *proxy) exchange(ctx, sending context.Context, r *request) {
	defer p.exchanges.Done()
	defer r.cancel(nil)
	x := &exchange{proxy: p, request: r, params: r.Params.Object()}
	x.meter = p.newMeter(x.params["_meta"].Object()["progressToken"])
	response := x.send(ctx, sending)
	p.unsent.Done()
	if response == nil {
		response = x.receive(ctx)
	}
	p.dropMeter(x.meter)
	p.forget(r)
	if _, gone := errors.AsType[cancelled](context.Cause(ctx)); !gone {
		p.client.Send(response)
	}
}

// send passes the request to the server, or returns the response that refuses it.
func (x *exchange) send(ctx, sending context.Context) rawjson.Value {
	message := x.request.Raw
	if x.request.Method == methodCall {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(sending, stop)()
		d := x.checkCall(ctx)
		if !d.Allowed() {
			return x.refusal(d.Message)
		}
		if x.note = d.Message; d.Verdict == sayso.Rewrite {
			x.call.Arguments, x.params["arguments"] = d.Arguments, d.Arguments
			message = x.request.With("params", x.params.Encode())
		}
	}
	x.mu.Lock()
	if x.request.Method != methodCall {
		x.call = x.tasks.get(x.params["taskId"].String())
	}
	sent := !x.closed && ctx.Err() == nil
	x.request.sent = sent
	x.mu.Unlock()
	if !sent {
		return x.refusal("Not run: the connection to the MCP server has ended.")
	}
	x.Server.Send(message)
	return nil
}

func (x *exchange) checkCall(ctx context.Context) sayso.Decision {
	if err := x.readCall(); err != nil {
		return sayso.NotRun(fmt.Errorf("the call cannot be read safely: %w", err))
	}
	opts := x.options()
	if x.params["inputResponses"] != nil || x.params["requestState"] != nil {
		// The gate repeats its decision, so nobody is asked twice about one call.
		x.mu.Lock()
		opts.RequestID = x.rounds.take(x.fingerprint())
		x.mu.Unlock()
	}
	x.checkID = cmp.Or(opts.RequestID, sayso.NewRequestID())
	opts.RequestID, x.call.ID = x.checkID, x.checkID
	stop := x.meter.beat()
	d := x.Gate.CheckCall(ctx, x.call, opts)
	stop()
	x.Gate.Abandon(ctx, sayso.Withdrawal{Call: &x.call})
	if d.Verdict == sayso.Rewrite {
		arguments, err := rawjson.Parse(d.Arguments)
		if err != nil || !arguments.IsObject() {
			return sayso.NotRun(errors.New("the rewritten arguments are not a JSON object. Correct the rule or the edit that made them"))
		}
		d.Arguments = arguments
	}
	return d
}

func (x *exchange) readCall() error {
	params, err := rpc.Members(x.request.Params, "name", "arguments")
	if err != nil {
		return err
	}
	name, arguments := params["name"].String(), params["arguments"]
	switch {
	case name == "" || strings.ContainsRune(name, 0):
		return errors.New("it names no tool")
	case arguments.IsNull():
		arguments = rawjson.Value("{}")
	case !arguments.IsObject():
		return errors.New("its arguments are not a JSON object")
	}
	doubtful, err := rpc.CheckKeys(arguments)
	if err != nil {
		return err
	}
	x.call = x.Call(arguments)
	if x.call.Tool = name; doubtful {
		x.call.Completeness = saysov1.Completeness_COMPLETENESS_PARTIAL
	}
	return nil
}

// fingerprint identifies the call as the client sent it.
func (x *exchange) fingerprint() string {
	params := x.request.Params.Object()
	sum := sha256.Sum256(rawjson.Array(params["name"], params["arguments"]))
	return string(sum[:])
}

func (x *exchange) options() sayso.Options {
	return sayso.Options{Seam: seam, Wait: cmp.Or(x.Wait, waiting.Limit(x.meter != nil))}
}

// receive waits for the server's answer, and returns what the client gets in its place.
func (x *exchange) receive(ctx context.Context) rawjson.Value {
	var a answer
	select {
	case a = <-x.request.answer:
	case <-ctx.Done():
		if c, ok := errors.AsType[cancelled](context.Cause(ctx)); ok {
			x.Server.Send(c.notice)
		}
		a.err = errServerEnded
	}
	if errors.Is(a.err, errServerEnded) {
		return rpc.Failure(x.request.ID, rpc.CodeInternal, a.err.Error())
	}
	if a.err != nil {
		return x.refusal(sayso.Withheld(a.err).Message)
	}

	result := a.Result.Object()
	task := cmp.Or(result["task"].Object()["taskId"].String(), result["taskId"].String())
	x.mu.Lock()
	if x.request.Method == methodCall && task != "" {
		x.tasks.put(task, x.call)
	}
	if x.request.Method == methodCall && result["resultType"].String() == "input_required" {
		x.rounds.put(x.fingerprint(), x.checkID)
	}
	x.mu.Unlock()
	if x.request.Method == "tasks/get" && result["result"] == nil && result["error"] == nil {
		return a.Raw // It is only a status.
	}
	if x.call.Tool == "" { // The task was started before this proxy was.
		x.call = x.Call(nil)
		x.call.Tool, x.call.Completeness = x.request.Method, saysov1.Completeness_COMPLETENESS_UNKNOWN
	}
	return x.checkResult(ctx, a.Message)
}

func (x *exchange) checkResult(ctx context.Context, m rpc.Message) rawjson.Value {
	member, value := "result", m.Result
	if !m.Error.IsNull() {
		member, value = "error", m.Error
	}
	out, err := readOutput(value)
	if err != nil {
		return x.refusal(sayso.Withheld(fmt.Errorf("the MCP server's answer cannot be read safely: %w", err)).Message)
	}
	result := sayso.Result{Parts: out.parts(), IsError: member == "error" || out.members["isError"].IsTrue()}
	stop := x.meter.beat()
	d := x.Gate.CheckResult(ctx, x.call, result, x.options())
	stop()
	x.Gate.Abandon(ctx, sayso.Withdrawal{Call: &x.call, Result: &result})

	note := strings.TrimSpace(x.note + "\n\n" + d.Message)
	switch {
	case !d.Allowed():
		return x.refusal(note)
	case d.Verdict == sayso.Rewrite:
		if err := out.rewrite(d.Result.Parts); err != nil {
			return x.refusal(sayso.Withheld(err).Message)
		}
	case note == "":
		return m.Raw
	}
	switch {
	case note == "":
	case member == "error":
		out.members["message"] = rawjson.Quote(out.members["message"].String() + "\n\n" + note)
	case out.members["content"] != nil || out.members["structuredContent"] != nil:
		out.members["content"] = out.members["content"].Append(rpc.TextBlock(note))
	}
	return m.With(member, out.members.Encode())
}

// refusal returns a deny as the result of a failed tool. Clients show that to the model; an error they need not.
func (x *exchange) refusal(message string) rawjson.Value {
	if x.request.Method == "tasks/get" {
		return rpc.Failure(x.request.ID, rpc.CodeInternal, message)
	}
	result := rawjson.Object{"content": rawjson.Array(rpc.TextBlock(message)), "isError": rawjson.Value("true")}
	if x.params["_meta"].Object()["io.modelcontextprotocol/protocolVersion"] != nil {
		result["resultType"] = rawjson.Quote("complete")
	}
	return rpc.Response(x.request.ID, result)
}

// recent is a map that keeps only its latest entries.
type recent[T any] struct {
	values map[string]T
	order  []string
}

func (r *recent[T]) put(key string, value T) {
	const keep = 64
	if r.values == nil {
		r.values = map[string]T{}
	}
	r.values[key], r.order = value, append(r.order, key)
	if len(r.order) > keep {
		delete(r.values, r.order[0])
		r.order = r.order[1:]
	}
}

func (r *recent[T]) get(key string) T { return r.values[key] }

func (r *recent[T]) take(key string) T {
	defer delete(r.values, key)
	return r.values[key]
}

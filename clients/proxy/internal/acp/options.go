package acp

import (
	"maps"
	"strings"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
)

// options returns the ids of the request's options of one kind.
func (q *question) options(kind string) (ids []rawjson.Value) {
	for _, value := range q.params["options"].Children() {
		if option := value.Object(); option["kind"].String() == kind {
			ids = append(ids, option["optionId"])
		}
	}
	return ids
}

// onlyYes returns the option that allows this one call. It is nil if there is none, or a choice that is a person's to make.
func (q *question) onlyYes() rawjson.Value {
	if ids := q.options("allow_once"); len(ids) == 1 {
		return ids[0]
	}
	return nil
}

// chosen returns the kind of the option that the editor picked, if it picked one.
func (q *question) chosen(response rpc.Message) string {
	id := response.Result.Object()["outcome"].Object()["optionId"]
	for _, value := range q.params["options"].Children() {
		if option := value.Object(); id != nil && option["optionId"].String() == id.String() {
			return option["kind"].String()
		}
	}
	return ""
}

// outcome returns the response that picks an option or, without one, says that the request is cancelled.
func (q *question) outcome(id rawjson.Value) rawjson.Value {
	outcome := rawjson.Object{"outcome": rawjson.Quote("selected"), "optionId": id}
	if id == nil {
		outcome["outcome"] = rawjson.Quote("cancelled")
	}
	return rpc.Response(q.request.ID, rawjson.Object{"outcome": outcome.Encode()})
}

// withReason returns the request as the editor gets it: with why sayso asks, and without "always allow", which would
// keep the agent's later calls from the rules.
func (q *question) withReason(reason string) rawjson.Value {
	params, call := maps.Clone(q.params), q.params["toolCall"].Object()
	block := rawjson.Object{"type": rawjson.Quote("content"), "content": notice(reason)}
	call["content"] = q.fields["content"].Append(block.Encode())
	params["toolCall"] = call.Encode()
	if len(q.options("allow_once")) > 0 {
		var options []rawjson.Value
		for _, option := range q.params["options"].Children() {
			if option.Object()["kind"].String() != "allow_always" {
				options = append(options, option)
			}
		}
		params["options"] = rawjson.Array(options...)
	}
	return q.request.With("params", params.Encode())
}

// notice returns a message for the person at the editor. Editors render Markdown, and the message quotes the agent,
// so it goes in an indented code block, which nothing inside it can end.
func notice(message string) rawjson.Value {
	indent := strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ")
	return rpc.TextBlock("\n\nsayso:\n\n    " + indent.Replace(message) + "\n\n")
}

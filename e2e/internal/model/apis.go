package model

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

type object = map[string]any

func writerFor(path string) func(io.Writer, reply) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return writeMessages
	case strings.HasSuffix(path, "/responses"):
		return writeResponses
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return writeGemini
	case strings.HasSuffix(path, "/chat/completions"):
		return writeChat
	default:
		return nil
	}
}

// writeMessages speaks Anthropic's Messages API.
func writeMessages(w io.Writer, r reply) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	id, stop := "msg_text", "end_turn"
	if len(r.calls) > 0 {
		id, stop = "msg_"+r.calls[0].id, "tool_use"
	}
	event(w, "message_start", object{"message": object{"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}})
	block := func(index int, start, delta object) {
		event(w, "content_block_start", object{"index": index, "content_block": start})
		event(w, "content_block_delta", object{"index": index, "delta": delta})
		event(w, "content_block_stop", object{"index": index})
	}
	for i, call := range r.calls {
		block(i, object{"type": "tool_use", "id": call.id, "name": call.Tool, "input": object{}}, object{"type": "input_json_delta", "partial_json": text(call.Args)})
	}
	if len(r.calls) == 0 {
		block(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text})
	}
	event(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	event(w, "message_stop", object{})
}

// writeResponses speaks OpenAI's Responses API.
func writeResponses(w io.Writer, r reply) {
	for _, call := range r.calls {
		item := object{"type": "function_call", "call_id": call.id, "name": call.Tool, "arguments": text(call.Args)}
		if call.Text != "" {
			item = object{"type": "custom_tool_call", "call_id": call.id, "name": call.Tool, "input": call.Text}
		}
		if call.Namespace != "" {
			item["namespace"] = call.Namespace
		}
		event(w, "response.output_item.done", object{"item": item})
	}
	if len(r.calls) == 0 {
		event(w, "response.output_item.done", object{"item": object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": r.text}}}})
	}
	event(w, "response.completed", object{"response": object{"id": "response"}})
}

// writeGemini speaks Google's Gemini API.
func writeGemini(w io.Writer, r reply) {
	var parts []object
	for _, call := range r.calls {
		parts = append(parts, object{"functionCall": object{"id": call.id, "name": call.Tool, "args": call.Args}})
	}
	if len(r.calls) == 0 {
		parts = []object{{"text": r.text}}
	}
	data(w, object{"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}}})
}

// writeChat speaks OpenAI's Chat Completions API.
func writeChat(w io.Writer, r reply) {
	delta, finish := object{"role": "assistant", "content": r.text}, "stop"
	if len(r.calls) > 0 {
		var calls []object
		for i, call := range r.calls {
			calls = append(calls, object{"index": i, "id": call.id, "type": "function", "function": object{"name": call.Tool, "arguments": text(call.Args)}})
		}
		delta, finish = object{"role": "assistant", "tool_calls": calls}, "tool_calls"
	}
	data(w, object{"id": "chat", "choices": []object{{"index": 0, "delta": delta}}})
	data(w, object{"id": "chat", "choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func event(w io.Writer, kind string, fields object) {
	fields["type"] = kind
	fmt.Fprintf(w, "event: %s\n", kind)
	data(w, fields)
}

func data(w io.Writer, fields object) { fmt.Fprintf(w, "data: %s\n\n", text(fields)) }

func text(fields object) string {
	encoded, err := json.Marshal(fields)
	if err != nil {
		panic(err) // A test gave arguments that are not JSON.
	}
	return string(encoded)
}

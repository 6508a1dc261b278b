package evalcmd

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/jsonline"
	"github.com/sayso-gate/sayso/policy"
)

const maxLine = 64 << 20

// reply is one line of output. Scripts rely on verdict, message, reasons, arguments and result.
type reply struct {
	Verdict   policy.Verdict  `json:"verdict"`
	Message   string          `json:"message"`
	Reasons   []policy.Reason `json:"reasons"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    any             `json:"result,omitempty"`
	Advice    []policy.Reason `json:"advice,omitempty"`
	Labels    []string        `json:"labels,omitempty"`
	Observe   bool            `json:"observe,omitempty"`
	Steps     []policy.Step   `json:"steps,omitempty"`
}

func replyTo(line []byte, e *policy.Explanation) reply {
	r := reply{
		Verdict: e.Verdict, Message: e.Message, Reasons: append([]policy.Reason{}, e.Reasons...),
		Arguments: e.Arguments, Advice: e.Advice, Labels: e.Labels, Observe: e.Mode.Observe, Steps: e.Steps,
	}
	if e.Parts != nil {
		r.Result = reshape(line, e.Parts)
	}
	return r
}

// reshape gives a rewritten result the shape in which it came: a text, a list of texts, or other JSON.
func reshape(line []byte, parts []string) any {
	var sent struct{ Result json.RawMessage }
	if json.Unmarshal(line, &sent) != nil || json.Unmarshal(sent.Result, new([]string)) == nil {
		return parts
	}
	if !bytes.HasPrefix(sent.Result, []byte(`"`)) && json.Valid([]byte(parts[0])) {
		return json.RawMessage(parts[0])
	}
	return parts[0]
}

// lines answers each line before it waits for the next, so that a program can hold a conversation with it.
func (e *evaluator) lines(ctx context.Context, streams console.Streams) error {
	in, out := jsonline.NewReader(streams.In, maxLine), bufio.NewWriter(streams.Out)
	for ctx.Err() == nil {
		line, err := in.Next()
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if _, tooLong := errors.AsType[*jsonline.TooLongError](err); err != nil && !tooLong {
			return errors.Join(fmt.Errorf("reading calls: %w", err), out.Flush())
		}
		var answer any
		if err != nil {
			answer = map[string]string{"error": err.Error()}
		} else if explanation, err := e.judge(ctx, line); err != nil {
			answer = map[string]string{"error": fmt.Sprintf("line %d: %v", in.Line(), err)}
		} else {
			answer = replyTo(line, &explanation)
		}
		if err := console.WriteJSON(out, answer); err != nil {
			return err
		}
		if !in.Buffered() {
			if err := out.Flush(); err != nil {
				return err
			}
		}
	}
	return errors.Join(ctx.Err(), out.Flush())
}

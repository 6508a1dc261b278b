package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/jsonline"
)

const (
	maxLine    = 8 << 20
	batchBytes = 128 << 10
)

// protoPlace matches where protojson says that an error is, which is not the place in the file.
var protoPlace = regexp.MustCompile(`^proto:.(.*?\(line \d+:\d+\): )?`)

// FromFile reads the decisions that match a filter from what `sayso decisions export` wrote. A line that is no
// decision is an error, so that a damaged file cannot pass for a quiet one.
func FromFile(path string, filter *saysov1.DecisionFilter) Source {
	drained := false
	return Source{read: func(_ context.Context, yield func(batch) error) error {
		if drained {
			return fmt.Errorf("%s is a pipe, and this reads the decisions twice: save them to a file first", path)
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		drained = !info.Mode().IsRegular()
		lines := jsonline.NewReader(file, maxLine)
		for read := 0; ; {
			run, err := readRun(lines)
			if err != nil {
				return fmt.Errorf("reading %s: %w", path, err)
			}
			if len(run.numbers) == 0 {
				return nil
			}
			read += len(run.text)
			decode := func() ([]Entry, error) { return run.decode(path, filter) }
			if err := yield(batch{decode, float64(read) / float64(max(info.Size(), 1))}); err != nil {
				return err
			}
		}
	}}
}

// run is some lines of a file, each with its line break, and their numbers.
type run struct {
	text    []byte
	numbers []int
}

func readRun(lines *jsonline.Reader) (run, error) {
	r := run{text: make([]byte, 0, batchBytes+batchBytes/8)}
	for len(r.text) < batchBytes {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return r, err
		}
		r.text, r.numbers = append(append(r.text, line...), '\n'), append(r.numbers, lines.Line())
	}
	return r, nil
}

func (r run) decode(path string, filter *saysov1.DecisionFilter) ([]Entry, error) {
	entries, rest := make([]Entry, 0, len(r.numbers)), r.text
	for _, number := range r.numbers {
		var line []byte
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
		d := new(saysov1.Decision)
		err := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(dropEmpty(line), d)
		if err == nil && (d.GetId() == "" || d.GetVerdict() == saysov1.Verdict_VERDICT_UNSPECIFIED) {
			err = errors.New("it has no id or no verdict")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d is not a decision as `sayso decisions export` writes them: %s", path, number, protoPlace.ReplaceAllString(err.Error(), ""))
		}
		if matches(filter, d) {
			entries = append(entries, Entry{Decision: d})
		}
	}
	return entries, nil
}

var emptyMembers = [][]byte{[]byte(`:"",`), []byte(`:[],`), []byte(`:false,`), []byte(`:0,`)}

// dropEmpty removes from a line of JSON, in place, the members that hold a field's default. An export spells them
// all out, and decoding costs by the member.
func dropEmpty(line []byte) []byte {
	out := line[:0]
	for rest := line; ; {
		open := bytes.IndexByte(rest, '"')
		end := open + 1
		for end < len(rest) && rest[end] != '"' {
			if rest[end] == '\\' {
				end++
			}
			end++
		}
		if open < 0 || end >= len(rest) {
			return append(out, rest...)
		}
		kept, after := rest[:end+1], rest[end+1:]
		for _, empty := range emptyMembers {
			if bytes.HasPrefix(after, empty) {
				kept, after = rest[:open], after[len(empty):]
				break
			}
		}
		out, rest = append(out, kept...), after
	}
}

// matches picks decisions as the server does.
func matches(f *saysov1.DecisionFilter, d *saysov1.Decision) bool {
	at := d.GetTime().AsTime()
	fired := func(r *saysov1.Reason) bool { return r.GetRule() == f.GetRule() }
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(f.GetSearch())) }
	return (f.GetSince() == nil || !at.Before(f.GetSince().AsTime())) && (f.GetUntil() == nil || at.Before(f.GetUntil().AsTime())) &&
		is(f.GetVerdict(), d.GetVerdict()) && is(f.GetRulesVerdict(), d.GetRulesVerdict()) &&
		is(f.GetDecidedBy(), d.GetDecidedBy()) && is(f.GetPhase(), d.GetPhase()) &&
		is(f.GetAgent(), d.GetCaller().GetName()) && is(f.GetUser(), d.GetCaller().GetUser()) &&
		is(f.GetSessionId(), d.GetCall().GetSessionId()) && is(f.GetTool(), d.GetCall().GetTool()) &&
		(f.GetRule() == "" || slices.ContainsFunc(d.GetReasons(), fired)) &&
		(f.GetSearch() == "" || holds(d.GetTitle()) || holds(d.GetMessage()) || holds(d.GetCall().GetArguments()))
}

func is[T comparable](want, got T) bool {
	var unset T
	return want == unset || want == got
}

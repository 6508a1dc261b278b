package rpc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/internal/jsonline"
)

const (
	// MaxMessage is the size of the largest message, in bytes.
	MaxMessage = 32 << 20
	maxBatch   = 1000
)

// ErrTooLong is the fault of a message over [MaxMessage].
var ErrTooLong = fmt.Errorf("it is longer than %d MiB", MaxMessage>>20)

// A Peer is the program behind a proxy.
type Peer interface {
	// Read gives the peer's messages, one a line, until the peer has ended.
	io.Reader
	// Send passes on one message. It may be called from several goroutines. A peer that is gone shows in Read.
	Send(message rawjson.Value)
	// Finish says that no more will be sent. The peer then ends soon.
	Finish()
}

// A Fault is input that is not a message. It is never passed on.
type Fault struct {
	Code int
	Err  error
	Line []byte // nil if it was too long to keep
}

// Answer returns the response that tells the sender. m is what could be read of the message.
func (f *Fault) Answer(m Message) rawjson.Value {
	if m.Result != nil || m.Error != nil {
		m.ID = nil // The id of a response is not the sender's own.
	}
	return Failure(m.ID, f.Code, "sayso did not pass this message on: "+f.Err.Error())
}

// Read yields the messages of a stream until it ends. A batch is taken apart, so that each of its messages is checked.
func Read(r io.Reader) iter.Seq2[Message, *Fault] {
	return func(yield func(Message, *Fault) bool) {
		for lines := jsonline.NewReader(r, MaxMessage); ; {
			line, err := lines.Next()
			if _, long := errors.AsType[*jsonline.TooLongError](err); long && yield(Message{}, &Fault{Code: CodeInvalid, Err: ErrTooLong}) {
				continue
			} else if err != nil {
				return
			}
			values, fault := split(bytes.Clone(line))
			if fault != nil && !yield(salvage(line), fault) {
				return
			}
			for _, value := range values {
				m, err := Parse(value)
				if fault = nil; err != nil {
					fault = &Fault{Code: CodeInvalid, Err: err, Line: value}
				}
				if !yield(m, fault) {
					return
				}
			}
		}
	}
}

func split(line []byte) ([]rawjson.Value, *Fault) {
	value, err := rawjson.Parse(line)
	if err != nil {
		return nil, &Fault{Code: CodeParse, Err: fmt.Errorf("it is not JSON (%w)", err), Line: line}
	}
	if !value.IsArray() {
		return []rawjson.Value{value}, nil
	}
	var values []rawjson.Value
	for _, element := range value.Children() {
		if values = append(values, element); len(values) > maxBatch {
			break
		}
	}
	if len(values) == 0 || len(values) > maxBatch {
		return nil, &Fault{Code: CodeInvalid, Err: fmt.Errorf("a batch holds 1 to %d messages", maxBatch), Line: line}
	}
	return values, nil
}

// A Writer writes messages, one a line, from any number of goroutines.
type Writer struct {
	mu  sync.Mutex
	out io.Writer
}

// NewWriter returns a writer to out.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

// Send writes a message. Line breaks between its tokens become spaces: a reader that ends lines at a carriage return
// would otherwise find a second message inside it.
func (w *Writer) Send(message rawjson.Value) {
	line := append(make([]byte, 0, len(message)+1), message...)
	for i, c := range line {
		if c == '\r' || c == '\n' {
			line[i] = ' '
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.out.Write(append(line, '\n')) // A reader that has left also ends its own output, which ends the proxy.
}

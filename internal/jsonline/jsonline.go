// Package jsonline reads streams that hold one JSON value a line, in bounded memory.
package jsonline

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	bufferSize = 64 << 10
	bom        = "\uFEFF"
)

// A TooLongError reports a line that was skipped. The next call to [Reader.Next] reads on after it.
type TooLongError struct {
	Line  int // counted from 1
	Limit int // in bytes
}

func (e *TooLongError) Error() string {
	return fmt.Sprintf("line %d is longer than the limit of %d bytes", e.Line, e.Limit)
}

// A Reader splits a stream into lines. It does not parse them.
type Reader struct {
	in    *bufio.Reader
	limit int
	line  int
}

// NewReader returns a reader of lines of at most limit bytes.
func NewReader(r io.Reader, limit int) *Reader {
	return &Reader{in: bufio.NewReaderSize(r, bufferSize), limit: limit}
}

// Next returns the next line that is not blank, without a byte order mark, line ending or
// surrounding spaces. The slice is valid until the next call. The last line needs no line ending.
// The error is [io.EOF] at the end, a [*TooLongError] for a skipped line, or the stream's own.
func (r *Reader) Next() ([]byte, error) {
	for {
		line, err := r.read()
		if err != nil {
			return nil, err
		}
		// Files joined with cat have a byte order mark on later lines too.
		line = bytes.Trim(bytes.TrimPrefix(line, []byte(bom)), " \t\r\n")
		if len(line) > r.limit {
			return nil, &TooLongError{Line: r.line, Limit: r.limit}
		}
		if len(line) > 0 {
			return line, nil
		}
	}
}

// Line returns the number of the line that Next last returned or skipped, counted from 1.
func (r *Reader) Line() int { return r.line }

// Buffered reports whether more input has already arrived. A caller that answers line by line
// can put off flushing its output while it has.
func (r *Reader) Buffered() bool {
	waiting, _ := r.in.Peek(r.in.Buffered()) // Peeking at what is buffered cannot fail.
	return bytes.IndexByte(bytes.TrimLeft(waiting, " \t\r\n"+bom), '\n') >= 0
}

func (r *Reader) read() ([]byte, error) {
	var long []byte
	for size := 0; ; {
		chunk, err := r.in.ReadSlice('\n')
		size += len(chunk)
		fits := size-len(bom+"\r\n") <= r.limit
		if errors.Is(err, bufio.ErrBufferFull) {
			if fits {
				long = append(long, chunk...)
			}
			continue
		}
		if err != nil && (size == 0 || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		r.line++
		switch {
		case !fits:
			return nil, &TooLongError{Line: r.line, Limit: r.limit}
		case long == nil:
			return chunk, nil
		default:
			return append(long, chunk...), nil
		}
	}
}

package jsonline_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/sayso-gate/sayso/internal/jsonline"
)

func TestLines(t *testing.T) {
	const limit = 100_000
	full := strings.Repeat("a", limit)
	input := "\uFEFF" + full + "\r\n\n  \r\n" + full + "b\n[]\n" + full + full + full + "\n\uFEFF{ }"
	reader := jsonline.NewReader(iotest.HalfReader(strings.NewReader(input)), limit)
	var got []string
	for {
		line, err := reader.Next()
		if long, ok := errors.AsType[*jsonline.TooLongError](err); ok {
			got = append(got, fmt.Sprintf("%d: too long", long.Line))
		} else if err != nil {
			got = append(got, err.Error())
			break
		} else {
			got = append(got, fmt.Sprintf("%d: %d bytes", reader.Line(), len(line)))
		}
	}
	want := []string{"1: 100000 bytes", "4: too long", "5: 2 bytes", "6: too long", "7: 3 bytes", "EOF"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABrokenStreamGivesNoPartialLine(t *testing.T) {
	reader := jsonline.NewReader(io.MultiReader(strings.NewReader(`{"a":`), iotest.ErrReader(io.ErrClosedPipe)), 100)
	if line, err := reader.Next(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %q, %v", line, err)
	}
}

func TestBufferedMeansThatNextWillNotBlock(t *testing.T) {
	for input, want := range map[string]bool{"1\n2\n": true, "1\n\r\n": false, "1\n{": false, "1\n": false} {
		reader := jsonline.NewReader(strings.NewReader(input), 100)
		if _, err := reader.Next(); err != nil || reader.Buffered() != want {
			t.Errorf("after the first line of %q, Buffered is not %v (%v)", input, want, err)
		}
	}
}

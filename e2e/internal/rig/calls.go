package rig

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/sayso-gate/sayso/internal/jsonline"
	"github.com/sayso-gate/sayso/policy"
)

// ReadCalls reads a file of lines for `sayso eval --jsonl`. The commands in it are data, and are never run.
func ReadCalls(tb testing.TB, path string) []policy.Input {
	tb.Helper()
	file, err := os.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	var calls []policy.Input
	for lines := jsonline.NewReader(file, 16<<20); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) && len(calls) > 0 {
			return calls
		}
		var in policy.Input
		if err == nil {
			in, err = policy.ParseInput(append([]byte(nil), line...))
		}
		if err != nil {
			tb.Fatalf("%s, after %d calls: %v", path, len(calls), err)
		}
		calls = append(calls, in)
	}
}

package rpc

import (
	"bytes"
	"encoding/json"
	"testing"
)

// FuzzRead checks that a lax parser finds the same method in whatever is passed on, and that it stays one line.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"k":[{"k":"\"}"}]}}}`,
		`[{"method":"a"},{"id":"x","result":null}]`,
		`{"id":1,"method":"ping","Method":"tools/call"}`,
		"{\"method\":\"a\",\"params\":\r{}\r}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for m, fault := range Read(bytes.NewReader(data)) {
			if fault != nil {
				if answer := fault.Answer(m); !json.Valid(answer) {
					t.Fatalf("the answer to a fault is not JSON: %s", answer)
				}
				continue
			}
			_, _ = CheckKeys(m.Raw) // It must not panic.
			var sent bytes.Buffer
			NewWriter(&sent).Send(m.Raw)
			var lax struct{ Method string }
			if err := json.Unmarshal(sent.Bytes(), &lax); err != nil || lax.Method != string([]rune(m.Method)) {
				t.Fatalf("%s was read as %q, and by another parser as %q (%v)", m.Raw, m.Method, lax.Method, err)
			}
			if bytes.IndexAny(sent.Bytes(), "\r\n") != sent.Len()-1 {
				t.Fatalf("%q is not one line", &sent)
			}
		}
	})
}

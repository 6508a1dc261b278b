//go:build e2e

package access

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

var plain = &http.Client{Timeout: testenv.Patience}

// send makes a request with a JSON body. Headers come as name, value.
func send(t *testing.T, client *http.Client, method, url, body string, headers ...string) (code int, reply string) {
	t.Helper()
	req := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))(t)
	req.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body))(t))
}

func request(tool, arguments string) *saysov1.CheckCallRequest {
	return &saysov1.CheckCallRequest{
		Call: &saysov1.ToolCall{Harness: "claude-code", Tool: tool, Arguments: arguments, Cwd: "/work/app", Home: "/home/dev"},
		Seam: &saysov1.Seam{ShowReason: true},
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// write returns the path of a new configuration file.
func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "server.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

package bridge_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
)

// testPython runs the Python client's own tests against the server.
func testPython(t *testing.T, w *world) {
	python := testenv.Program(t, "python3", "install Python 3.10 or later")
	restart := httptest.NewServer(http.HandlerFunc(func(resp http.ResponseWriter, _ *http.Request) {
		w.Restart()
		fmt.Fprint(resp, "{}")
	}))
	defer restart.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 3*testenv.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, python, "-B", "-m", "unittest", "discover", "-s", "tests")
	cmd.Dir = filepath.Join(testenv.Root(t), "clients", "python")
	cmd.Env = append(cmd.Environ(), "PYTHONPATH=src", "no_proxy=*", "SAYSO_URL="+w.URL, "SAYSO_TOKEN="+w.Agent("python"),
		"TEST_APPROVER_TOKEN="+w.Approver("approver-1"), "TEST_RESTART_URL="+restart.URL)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

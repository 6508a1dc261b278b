package servecmd

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/home"
)

func TestRulesThatAreNotLoadedAreNamed(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	var out strings.Builder
	if warnOfUnusedRules(&out); out.Len() > 0 {
		t.Errorf("with no folder of rules it says %q", out.String())
	}
	dir, err := home.PolicyDir()
	if err = errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "mine.rego"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if warnOfUnusedRules(&out); !strings.Contains(out.String(), "--policy "+strconv.Quote(dir)) {
		t.Errorf("with rules in %s it says %q", dir, out.String())
	}
}

package servecmd

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/home"
)

func TestRulesThatAreNotLoadedAreNamed(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	var out strings.Builder
	if announceRules(&out, ""); out.Len() > 0 {
		t.Errorf("with no folder of rules it says %q", out.String())
	}
	dir, err := home.PolicyDir()
	if err = errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "mine.rego"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if announceRules(&out, ""); !strings.Contains(out.String(), "--policy "+strconv.Quote(dir)) {
		t.Errorf("with rules in %s it says %q", dir, out.String())
	}
}

func TestOnlyAPersonsOwnServerAdoptsTheirRules(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Setenv("XDG_STATE_HOME", dir)
	for _, test := range []struct {
		name               string
		settings           settings
		admin, redis, want string
	}{
		{name: "nothing named", want: filepath.Join(dir, "sayso", "policy")},
		{name: "another folder", settings: settings{Policy: "team", policyGiven: true}, want: "team"},
		{name: "no folder", settings: settings{policyGiven: true}},
		{name: "a data folder", settings: settings{Data: "scratch"}},
		{name: "a file", settings: settings{file: "server.yaml"}},
		{name: "an admin token", admin: "secret"},
		{name: "Redis", redis: "redis://r"},
	} {
		t.Setenv("SAYSO_ADMIN_TOKEN", test.admin)
		t.Setenv("SAYSO_REDIS_URL", test.redis)
		test.settings.ApprovalTimeout = time.Minute
		if cfg, err := test.settings.config(); err != nil || cfg.Policy != test.want {
			t.Errorf("with %s the policy is %q (%v), want %q", test.name, cfg.Policy, err, test.want)
		}
	}
}

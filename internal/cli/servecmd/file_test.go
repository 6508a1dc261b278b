package servecmd

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/sayso-gate/sayso/internal/cli/config"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server"
)

// configure reads a configuration file in etc/ under the working directory, with flags.
func configure(t *testing.T, text string, args ...string) (server.Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("SAYSO_ADMIN_TOKEN", "from-the-environment")
	t.Setenv("SAYSO_REDIS_URL", "")
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("TEST_OIDC_SECRET", "oidc-secret")
	var s settings
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	s.addFlags(flags)
	err := errors.Join(os.Mkdir("etc", 0o700), os.WriteFile("etc/s.yaml", []byte(text), 0o600),
		os.WriteFile("etc/token", []byte("\uFEFFfrom-a-file\r\n"), 0o600), flags.Parse(append(args, "--config", "etc/s.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	if err := config.Load(s.file, flags, &s); err != nil {
		return server.Config{}, err
	}
	return s.config()
}

func TestFlagsOverrideTheFile(t *testing.T) {
	text := "\uFEFF" + strings.ReplaceAll(`
grpc: 127.0.0.1:1
HTTP: 127.0.0.1:2
data: state
policy: rules
observe: true
approval-timeout: 90s
allow_origins: [https://a.example]
allow_hosts: sayso.internal
redis: {env: TEST_UNSET}
retention: {size: 2GiB}
admin_token: {file: token}
oidc:
  client_secret: {env: TEST_OIDC_SECRET}
tls:
---
`, "\n", "\r\n")
	cfg, err := configure(t, text, "--grpc", "127.0.0.1:3", "--policy", "mine", "--observe=false", "--allow-origin", "https://b.example", "--redis", "redis://r")
	got := fmt.Sprintln(cfg.GRPCAddr, cfg.HTTPAddr, filepath.ToSlash(cfg.DataDir), cfg.Policy, cfg.Mode.Observe, cfg.ApprovalTimeout, cfg.AllowOrigins,
		cfg.AllowHosts, cfg.RedisURL, cfg.RetentionBytes, cfg.AdminToken, cfg.OIDC.ClientSecret, err)
	want := "127.0.0.1:3 127.0.0.1:2 etc/state mine false 1m30s [https://b.example] [sayso.internal] redis://r 2147483648 from-a-file oidc-secret <nil>\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestAnEmptyFileGivesTheDefaults(t *testing.T) {
	cfg, err := configure(t, "# nothing yet\n")
	if err != nil || cfg.GRPCAddr != server.DefaultGRPCAddr || cfg.AdminToken != "from-the-environment" || filepath.Base(cfg.DataDir) != "sayso" {
		t.Errorf("got %+v, %v", cfg, err)
	}
}

func TestRetentionMayBeGivenInDays(t *testing.T) {
	for want, args := range map[time.Duration][]string{
		30 * 24 * time.Hour: nil,
		7 * 24 * time.Hour:  {"--retention-age", "7d"},
		36 * time.Hour:      {"--retention-age", "36h"},
		0:                   {"--retention-age", "0"},
	} {
		if cfg, err := configure(t, "retention: {age: 30d}", args...); err != nil || cfg.RetentionAge != want {
			t.Errorf("%q gives %v, %v; want %v", args, cfg.RetentionAge, err, want)
		}
	}
}

func TestMistakesInTheFile(t *testing.T) {
	for text, want := range map[string]string{
		"grpc: x\npolcy: y":                     `s.yaml:2: unknown key "polcy"; the nearest known one is "policy"`,
		"polcy: y\noidc:\n  clientid: z":        `s.yaml:3: unknown key "oidc.clientid"; the nearest known one is "oidc.client_id"`,
		"tls_cert: x":                           `the nearest known one is "tls"`,
		"data: a\nData: b":                      "s.yaml:2: data is already set on line 1",
		"approval_timeout: 600":                 "s.yaml:1: approval_timeout must be a duration",
		"approval_timeout: 0s":                  "must be positive",
		"observe: hunter2":                      "observe must be true or false",
		"tls: hunter2":                          "tls must be a set of keys",
		"- hunter2":                             "the file must be a set of keys",
		"log: {level: hunter2}":                 "log.level must be debug",
		"retention: {size: hunter2}":            "retention.size: give a size",
		"retention: {age: hunter2}":             "retention.age: give a duration",
		"tls:\n\tcert: x":                       "indent with spaces",
		"admin_token: {value: hunter2}":         "admin_token: give either {file: PATH} or {env: NAME}",
		"admin_token: {file: missing}":          "reading admin_token",
		"redis: {env: TEST_UNSET}":              "the variable TEST_UNSET, which is empty",
		"version: 2\nnovelty: 1":                "upgrade sayso",
		"data: a\n---\nobserve: true":           "more than one YAML document",
		"data: [":                               "s.yaml: yaml: line 1",
		"allow_hosts: &a [*a]":                  "allow_hosts must be text",
		"data: " + strings.Repeat("[", 100_000): "max depth",
		"data: " + strings.Repeat("x", 1<<20):   "larger than 1 MiB",
	} {
		if _, err := configure(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}

func TestTheLogMasksSecrets(t *testing.T) {
	var s settings
	var out bytes.Buffer
	s.Log.Format = "json"
	log, err := s.Log.Logger(&out)
	if err != nil {
		t.Fatal(err)
	}
	token := server.NewAdminToken()
	log.Error("failed with "+token, "error", errors.New("dial redis://app:s3cr3t-Pa55word@cache:6379: refused"), "token_id", "k3v7q2m5xw4a")
	if got := out.String(); strings.Contains(got, token) || strings.Contains(got, "s3cr3t") || !strings.Contains(got, "k3v7q2m5xw4a") {
		t.Error(got)
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "server.md"))
	if err != nil {
		t.Fatal(err)
	}
	want := func(name string) {
		if !bytes.Contains(page, []byte("`"+name+"`")) {
			t.Errorf("docs/server.md lacks `%s`", name)
		}
	}
	Command().Flags().VisitAll(func(f *pflag.Flag) { want("--" + f.Name) })
	var walk func(reflect.Type, string)
	walk = func(section reflect.Type, prefix string) {
		for field := range section.Fields() {
			switch key := field.Tag.Get("yaml"); {
			case key == "":
			case field.Type.Kind() == reflect.Struct && field.Type != reflect.TypeFor[config.Secret]():
				walk(field.Type, prefix+key+".")
			default:
				want(prefix + key)
			}
		}
	}
	walk(reflect.TypeFor[settings](), "")
}

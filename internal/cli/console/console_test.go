package console_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/home"
)

func TestExitCodesAndErrors(t *testing.T) {
	for _, c := range []struct {
		args   string
		err    error
		code   int
		stderr string
	}{
		{"group list", nil, 0, ""},
		{"group list", console.Exit(4), 4, ""},
		{"group list", errors.New("bad \x1b[2J"), 1, "sayso: bad \\x1b[2J\n"},
		{"group list", fmt.Errorf("listing: %w", status.Error(codes.NotFound, "none")), 1, "sayso: listing: none\n"},
		{"group lisst", nil, 2, "sayso: unknown command \"lisst\"; did you mean list?\nSee `sayso group --help`.\n"},
		{"group list --nope", nil, 2, "sayso: unknown flag: --nope\nSee `sayso group list --help`.\n"},
	} {
		root, group := &cobra.Command{Use: "sayso"}, &cobra.Command{Use: "group"}
		root.AddCommand(group)
		group.AddCommand(&cobra.Command{Use: "list", RunE: func(*cobra.Command, []string) error { return c.err }})
		var out, stderr strings.Builder
		if code := console.Run(t.Context(), root, strings.Fields(c.args), console.Streams{Out: &out, Err: &stderr}); code != c.code || stderr.String() != c.stderr {
			t.Errorf("%s with %v: exit %d, %q", c.args, c.err, code, stderr.String())
		}
	}
}

func TestOutputIsSafe(t *testing.T) {
	var out strings.Builder
	table := console.NewTable(&out, "A", "B")
	table.Row("x\ty", "\x1b\n")
	err := errors.Join(table.Flush(), console.WriteJSON(&out, &saysov1.RevokeGrantRequest{Id: "<\u009b\u202e"}))
	if want := "A     B\nx\\ty  \\x1b\\n\n" + `{"id":"<\u009b\u202e"}` + "\n"; out.String() != want || err != nil {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestAStoredTokenGoesOnlyToItsServer(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if err := errors.Join(
		home.SaveLogin(home.Person, home.Login{Addr: "team:1", Token: "mine"}),
		home.SaveLogin(home.Admin, home.Login{Addr: "local:1", Token: "admin"}),
	); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ flag, envAddr, envToken, want string }{
		{"", "", "", "team:1 mine"},
		{"", "", "given", "team:1 given"},
		{"", "local:1", "", "local:1 admin"},
		{"other:1", "team:1", "", "other:1 "},
	} {
		t.Setenv("SAYSO_ADDR", c.envAddr)
		t.Setenv("SAYSO_TOKEN", c.envToken)
		cmd := &cobra.Command{}
		server := console.NewConnection(cmd)
		if err := cmd.ParseFlags([]string{"--addr", c.flag}); err != nil {
			t.Fatal(err)
		}
		if login, err := server.Login(); login.Addr+" "+login.Token != c.want || err != nil {
			t.Errorf("%+v: got %+v, %v", c, login, err)
		}
	}
}

func TestComplete(t *testing.T) {
	ids := []string{"abcdefgh1-wxyz", "abcdefgh2-0000", "zzzzzzzz3-1111"}
	for prefix, want := range map[string]string{
		"ABCDEFGH1": ids[0], "0000": ids[1], "zzzzzzzz": ids[2], "none": "",
		"abcdefgh": "error", "zzzz": "error", "xyz": "error", "": "error",
	} {
		got, err := console.Complete(prefix, ids)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("Complete(%q) = %q, want %q", prefix, got, want)
		}
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"90m": "2026-03-10 10:30:00", "7D": "2026-03-03 12:00:00", "2026-03-01": "2026-03-01 00:00:00",
		"2026-03-01T09:00:00+01:00": "2026-03-01 08:00:00", "-1h": "", "soon": "", "0d": "",
	} {
		got, err := console.ParseTime(text, now)
		if (err != nil) != (want == "") || err == nil && got.UTC().Format(time.DateTime) != want {
			t.Errorf("ParseTime(%q) = %v, %v", text, got, err)
		}
	}
}

// Package logincmd is `sayso login`, `logout` and `open`: a person's own access to a server.
package logincmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/internal/jsonline"
	"github.com/sayso-gate/sayso/internal/view"
)

const maxToken = 16 << 10

// Login returns `sayso login`.
func Login() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Store your token, so that other commands need none",
		Long: `Check a token with the server, then store it with the server's address, readable only by you.

The token is asked for without echo, or read from standard input or SAYSO_TOKEN.
An admin makes one with "sayso token create --role approver". Hooks never use this login.`,
		Example: `  sayso login
  sayso login --addr sayso.example.com:7471 --tls < token.txt
  sayso login --status`,
		Args: cobra.NoArgs,
	}
	server := console.NewConnection(cmd)
	statusOnly := cmd.Flags().Bool("status", false, "say who you are signed in as, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		login, err := server.Login()
		if err != nil {
			return err
		}
		if !*statusOnly {
			if login.Token, err = readToken(cmd.Context(), console.StreamsOf(cmd), login.Addr); err != nil {
				return err
			}
		}
		who, err := whoami(cmd.Context(), login)
		if err != nil {
			return err
		}
		if !*statusOnly {
			if err := store(login, who); err != nil {
				return err
			}
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), card.Line(describe(login.Addr, who.GetToken())))
		return err
	}
	return cmd
}

func whoami(ctx context.Context, login home.Login) (*saysov1.WhoamiResponse, error) {
	gate, err := console.Connect(login)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	who, err := saysov1.NewTokenServiceClient(gate.Conn()).Whoami(ctx, &saysov1.WhoamiRequest{})
	if status.Code(err) == codes.Unauthenticated {
		return nil, fmt.Errorf("%s did not accept the token: %s", login.Addr, status.Convert(err).Message())
	}
	if err != nil {
		return nil, gate.Explain(err)
	}
	return who, nil
}

func store(login home.Login, who *saysov1.WhoamiResponse) (err error) {
	if who.GetToken().GetRole() == saysov1.Role_ROLE_AGENT {
		return errors.New("that is an agent's token, which can only ask: sign in with an approver's, a viewer's or an admin's")
	}
	for _, path := range []*string{&login.CAFile, &login.CertFile, &login.KeyFile} {
		if *path == "" {
			continue
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	login.Dashboard = who.GetHttpUrl()
	return home.SaveLogin(home.Person, login)
}

func describe(addr string, token *saysov1.Token) string {
	text := fmt.Sprintf("Signed in to %s as %s (%s", addr, view.Person(token.GetCaller()), view.Word(token.GetRole()))
	if groups := token.GetCaller().GetGroups(); len(groups) > 0 {
		text += "; groups " + strings.Join(groups, ", ")
	}
	if token.GetExpires() != nil {
		text += "; until " + view.Time(token.GetExpires())
	}
	return text + ")."
}

// readToken takes what is typed or piped in, and failing that SAYSO_TOKEN.
func readToken(ctx context.Context, streams console.Streams, addr string) (string, error) {
	fromEnv := strings.TrimSpace(os.Getenv("SAYSO_TOKEN"))
	var (
		line []byte
		err  error
	)
	if file, ok := streams.In.(*os.File); !ok || !console.IsTerminal(file) {
		line, err = jsonline.NewReader(streams.In, maxToken).Next()
	} else if fromEnv == "" {
		fmt.Fprintf(streams.Err, "Token for %s: ", card.Line(addr))
		line, err = readHidden(ctx, int(file.Fd()))
		fmt.Fprintln(streams.Err)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return "", fmt.Errorf("reading the token: %w", err)
	}
	token := cmp.Or(strings.TrimSpace(string(line)), fromEnv)
	if token == "" {
		return "", errors.New("no token was given: type it at the prompt, pipe it in, or set SAYSO_TOKEN")
	}
	return token, nil
}

// readHidden reads a line without echo, and turns echo on again even if it is interrupted.
func readHidden(ctx context.Context, fd int) ([]byte, error) {
	before, err := term.GetState(fd)
	if err != nil {
		return nil, err
	}
	var line []byte
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(fd)
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), term.Restore(fd, before))
	}
}

// Logout returns `sayso logout`.
func Logout() *cobra.Command {
	return &cobra.Command{
		Use:     "logout",
		Short:   "Forget your stored token",
		Long:    `Forget your stored token. It stays valid until "sayso token revoke" ends it.`,
		Example: "  sayso logout",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := home.RemoveLogin(home.Person); err != nil {
				return err
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "Signed out.")
			return err
		},
	}
}

package console

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/home"
)

// A Connection holds the flags that say which server a command talks to.
type Connection struct {
	flags home.Login
}

// NewConnection adds the connection flags to cmd and its subcommands.
// There is no flag for the token, because other users can read a process's arguments.
func NewConnection(cmd *cobra.Command) *Connection {
	c := &Connection{}
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.flags.Addr, "addr", "", "gRPC `address` of the server (default $SAYSO_ADDR, the stored login, or "+sayso.DefaultAddr+")")
	flags.BoolVar(&c.flags.TLS, "tls", false, "use TLS on loopback too")
	flags.StringVar(&c.flags.CAFile, "tls-ca", "", "PEM `file` of the authorities to trust; implies --tls")
	flags.StringVar(&c.flags.CertFile, "tls-cert", "", "PEM `file` with a client certificate; implies --tls")
	flags.StringVar(&c.flags.KeyFile, "tls-key", "", "PEM `file` with the client certificate's key")
	return c
}

// Login works out the server and token: flags first, then the environment, then what `sayso login`
// stored, then what `sayso serve` did. A stored token is used only for the server that it was stored for.
func (c *Connection) Login() (home.Login, error) {
	env := sayso.ConfigFromEnv()
	addr, token := cmp.Or(c.flags.Addr, env.Addr), strings.TrimSpace(env.Token)
	stored, err := storedLogin(addr)
	if err != nil && token == "" {
		return home.Login{}, err
	}
	return home.Login{
		Addr:      cmp.Or(addr, stored.Addr, sayso.DefaultAddr),
		Token:     cmp.Or(token, stored.Token),
		Dashboard: stored.Dashboard,
		TLS:       c.flags.TLS || stored.TLS,
		CAFile:    cmp.Or(c.flags.CAFile, env.CAFile, stored.CAFile),
		CertFile:  cmp.Or(c.flags.CertFile, env.CertFile, stored.CertFile),
		KeyFile:   cmp.Or(c.flags.KeyFile, env.KeyFile, stored.KeyFile),
	}, nil
}

// storedLogin returns the first login for addr, or for any server if addr is empty.
func storedLogin(addr string) (home.Login, error) {
	for _, name := range []string{home.Person, home.Admin} {
		login, err := home.LoadLogin(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil || addr == "" || addr == cmp.Or(login.Addr, sayso.DefaultAddr) {
			return login, err
		}
	}
	return home.Login{}, nil
}

// Connect returns a client that presents the login's token. The caller closes it.
func Connect(login home.Login) (*sayso.Client, error) {
	if login.Token == "" && os.Getenv("SAYSO_ADMIN_TOKEN") != "" {
		return nil, fmt.Errorf("no token for %s: only the server reads SAYSO_ADMIN_TOKEN, so set SAYSO_TOKEN to it or sign in with `sayso login`", login.Addr)
	}
	if login.Token == "" {
		return nil, fmt.Errorf("no token for %s: sign in with `sayso login`, set SAYSO_TOKEN, or start a server with `sayso serve`", login.Addr)
	}
	return sayso.Dial(sayso.Config{
		Addr: login.Addr, Token: login.Token, TLS: login.TLS, CAFile: login.CAFile, CertFile: login.CertFile, KeyFile: login.KeyFile,
	})
}

func (c *Connection) connect() (*sayso.Client, error) {
	login, err := c.Login()
	if err != nil {
		return nil, err
	}
	return Connect(login)
}

// Dial returns a connection that presents the token on every call. The caller closes it.
func (c *Connection) Dial() (*grpc.ClientConn, error) {
	gate, err := c.connect()
	if err != nil {
		return nil, err
	}
	return gate.Conn(), nil
}

// Run makes a cobra RunE that connects, runs action and hangs up.
func (c *Connection) Run(action func(cmd *cobra.Command, args []string, gate *sayso.Client) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		gate, err := c.connect()
		if err != nil {
			return err
		}
		defer gate.Close()
		// Only a bare status: one that is wrapped has been explained already.
		if err = action(cmd, args, gate); status.Code(err) == codes.Unavailable && errors.Unwrap(err) == nil {
			return gate.Explain(err)
		}
		return err
	}
}

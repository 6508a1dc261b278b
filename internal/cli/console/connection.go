package console

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/sayso-gate/sayso/internal/home"
)

const defaultAddr = "127.0.0.1:7471"

// A Connection holds the flags that say which server a command talks to.
type Connection struct {
	flags home.Login
}

// NewConnection adds the connection flags to cmd and its subcommands.
// There is no flag for the token, because other users can read a process's arguments.
func NewConnection(cmd *cobra.Command) *Connection {
	c := &Connection{}
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.flags.Addr, "addr", "", "gRPC `address` of the server (default $SAYSO_ADDR, the stored login, or "+defaultAddr+")")
	flags.BoolVar(&c.flags.TLS, "tls", false, "connect with TLS")
	flags.StringVar(&c.flags.CAFile, "tls-ca", "", "PEM `file` of the authorities to trust; implies --tls")
	flags.StringVar(&c.flags.CertFile, "tls-cert", "", "PEM `file` with a client certificate; implies --tls")
	flags.StringVar(&c.flags.KeyFile, "tls-key", "", "PEM `file` with the client certificate's key")
	return c
}

// Login works out the server and token: flags first, then SAYSO_ADDR and SAYSO_TOKEN, then the
// stored login. The stored token is only ever used for the server that it was stored for.
func (c *Connection) Login() (home.Login, error) {
	token := strings.TrimSpace(os.Getenv("SAYSO_TOKEN"))
	stored, err := home.LoadLogin(home.Person)
	if err != nil && token == "" && !errors.Is(err, fs.ErrNotExist) {
		return home.Login{}, err
	}
	storedAddr := cmp.Or(stored.Addr, defaultAddr)
	addr := cmp.Or(c.flags.Addr, strings.TrimSpace(os.Getenv("SAYSO_ADDR")), storedAddr)
	if addr != storedAddr {
		stored = home.Login{}
	}
	return home.Login{
		Addr:      addr,
		Token:     cmp.Or(token, stored.Token),
		Dashboard: stored.Dashboard,
		TLS:       c.flags.TLS || stored.TLS,
		CAFile:    cmp.Or(c.flags.CAFile, stored.CAFile),
		CertFile:  cmp.Or(c.flags.CertFile, stored.CertFile),
		KeyFile:   cmp.Or(c.flags.KeyFile, stored.KeyFile),
	}, nil
}

// Dial returns a connection that presents the token on every call. The caller closes it.
func (c *Connection) Dial() (*grpc.ClientConn, error) {
	login, err := c.Login()
	if err != nil {
		return nil, err
	}
	if login.Token == "" {
		return nil, errors.New("no token for " + login.Addr + ": sign in with `sayso login`, or set SAYSO_TOKEN")
	}
	return grpc.NewClient(login.Addr, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithPerRPCCredentials(bearer(login.Token)))
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

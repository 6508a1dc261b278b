// Package bridgecmd is `sayso bridge`.
package bridgecmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/config"
	"github.com/sayso-gate/sayso/internal/cli/console"
)

// Command returns the bridge commands.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bridge",
		Short: "Answer a platform's own approval requests",
		Long: `Put sayso behind a platform's own approval seam, with no change to the platform. A bridge
runs until it is interrupted, and asks with the agent token in SAYSO_TOKEN.

verifiers needs no bridge: the server answers its POST /tool.`,
	}
	conn := console.NewConnection(cmd)
	cmd.AddCommand(zeroClawCommand(conn), oneCLICommand(conn))
	return cmd
}

// common holds the settings that every bridge has. Flags write to the same fields as the file.
type common struct {
	Version        int           `yaml:"version"`
	Addr           string        `yaml:"addr"`
	Token          config.Secret `yaml:"token"`
	Listen         string        `yaml:"listen"`
	AllowPlaintext bool          `yaml:"allow_plaintext"`
	Log            config.Log    `yaml:"log"`

	file string
}

func (c *common) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.BoolVar(&c.AllowPlaintext, "allow-plaintext", false, "listen beyond loopback, although the bridge has no TLS")
	f.StringVar(&c.file, "config", "", "YAML `file` of settings; flags override it")
	c.Log.AddFlags(f)
}

// start reads the file into settings, of which c is a part, and connects to the gate. The caller closes the client.
func (c *common) start(cmd *cobra.Command, conn *console.Connection, settings any) (*sayso.Client, *slog.Logger, error) {
	if err := config.Load(c.file, cmd.Flags(), settings); err != nil {
		return nil, nil, err
	}
	log, err := c.Log.Logger(console.StreamsOf(cmd).Err)
	if err != nil {
		return nil, nil, err
	}
	token, err := c.Token.Read("token")
	if err != nil {
		return nil, nil, err
	}
	login, err := conn.Login()
	if err != nil && token == "" {
		return nil, nil, err
	}
	// A stored login is a person's, and a bridge must never ask with that.
	if login.Token = cmp.Or(token, strings.TrimSpace(os.Getenv("SAYSO_TOKEN"))); login.Token == "" {
		return nil, nil, errors.New("a bridge needs an agent token: set SAYSO_TOKEN to what `sayso token create --role agent --name " + cmd.Name() + "` prints")
	}
	if c.Addr != "" && !cmd.Flags().Changed("addr") {
		login.Addr = c.Addr
	}
	gate, err := console.Connect(login)
	if err != nil {
		return nil, nil, err
	}
	if err := checkToken(cmd.Context(), gate); err != nil {
		return nil, nil, errors.Join(err, gate.Close())
	}
	return gate, log, nil
}

// checkToken fails early for a token that would deny every call. A gate that is away is waited for later.
func checkToken(ctx context.Context, gate *sayso.Client) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	who, err := saysov1.NewTokenServiceClient(gate.Conn()).Whoami(ctx, &saysov1.WhoamiRequest{})
	if status.Code(err) == codes.Unauthenticated {
		return gate.Explain(err)
	}
	if role := who.GetToken().GetRole(); err == nil && role != saysov1.Role_ROLE_AGENT && role != saysov1.Role_ROLE_ADMIN {
		return errors.New("a bridge needs an agent token, and this one has another role: mint one with `sayso token create --role agent`")
	}
	return nil
}

func (c *common) listen() (net.Listener, error) {
	l, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another HOST:PORT with --listen", err)
	}
	if addr, _ := l.Addr().(*net.TCPAddr); !addr.IP.IsLoopback() && !c.AllowPlaintext {
		return nil, errors.Join(fmt.Errorf("%s is beyond loopback, and credentials would cross it in plain text: put a TLS proxy in front, and give --allow-plaintext", c.Listen), l.Close())
	}
	return l, nil
}

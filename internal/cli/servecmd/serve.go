// Package servecmd is `sayso serve`.
package servecmd

import (
	"context"
	"fmt"
	"io"
	"os/user"
	"time"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/cli/config"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/server"
)

const (
	flushTimeout = 3 * time.Second
)

// Command returns the serve command.
func Command() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gate",
		Long: `Run the gate until it is interrupted. It needs nothing installed: by default it keeps its
data in your state folder and listens on this machine only.

The first admin token comes from SAYSO_ADMIN_TOKEN (32 characters or more). Without it, the
server signs you in on this machine and prints a one-time link to the dashboard.

With no --policy, --data, --redis, --config or admin token it is your own server, and adds the
rules in the folder that "sayso setup" makes to the shipped ones.`,
		Example: `  sayso serve
  sayso serve --policy ./policy --approval-timeout 30m
  sayso serve --observe
  sayso serve --redis redis://localhost:6379 --config /etc/sayso/server.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := config.Load(s.file, cmd.Flags(), &s); err != nil {
				return err
			}
			s.policyGiven = cmd.Flags().Changed("policy")
			return s.serve(cmd.Context(), console.StreamsOf(cmd))
		},
	}
	s.addFlags(cmd.Flags())
	return cmd
}

func (s *settings) serve(ctx context.Context, streams console.Streams) error {
	cfg, err := s.config()
	if err != nil {
		return err
	}
	if cfg.Logger, err = s.Log.Logger(streams.Err); err != nil {
		return err
	}
	traces, err := s.tracing(ctx, cfg.Logger)
	if err != nil {
		return err
	}
	if traces != nil {
		cfg.TracerProvider = traces
		defer func() {
			flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
			defer cancel()
			if err := traces.Shutdown(flush); err != nil {
				cfg.Logger.Warn("the last traces were not exported", "error", err)
			}
		}()
	}
	started, stop := tendMemory(ctx)
	defer stop()
	local := cfg.AdminToken == ""
	if local {
		cfg.AdminToken, cfg.AdminUser = localAdmin()
	}
	srv, adapters, err := newServer(ctx, cfg)
	if err != nil {
		return err
	}
	defer adapters.Close()
	started()
	fmt.Fprintf(streams.Out, "sayso is serving gRPC on %s and the dashboard on %s\n", srv.GRPCAddr(), srv.URL())
	if srv.Observing() {
		fmt.Fprint(streams.Out, "\nOBSERVE MODE: verdicts are recorded but NOT ENFORCED. Calls that would be denied or asked will run.\n\n")
	}
	announceRules(streams.Out, cfg.Policy)
	if local {
		welcome(ctx, streams.Out, srv, cfg)
	}
	return srv.Serve(ctx)
}

// localAdmin returns the admin token that this OS user's last server made for itself, or a new one.
func localAdmin() (token, name string) {
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	if stored, err := home.LoadLogin(home.Admin); err == nil && stored.Token != "" {
		return stored.Token, name
	}
	return server.NewAdminToken(), name
}

// welcome lets in the person who started a server with no admin token. A failure here does not stop the gate.
func welcome(ctx context.Context, out io.Writer, srv *server.Server, cfg server.Config) {
	login := home.Login{Addr: srv.GRPCAddr(), Token: cfg.AdminToken, Dashboard: srv.URL(), TLS: cfg.TLS.CertFile != ""}
	if err := home.SaveLogin(home.Admin, login); err != nil {
		cfg.Logger.Warn("cannot keep an admin token for the command line: set SAYSO_ADMIN_TOKEN", "error", err)
	} else {
		fmt.Fprintln(out, "This account is its admin, so `sayso setup` and `sayso token create` work from here.")
	}
	link, err := srv.SignInLink(ctx)
	if err != nil {
		cfg.Logger.Warn("cannot make a sign-in link: try `sayso open`", "error", err)
		return
	}
	fmt.Fprintf(out, "Sign in to the dashboard (the link works once, for 10 minutes):\n\n  %s\n\n", link)
}

package bridgecmd

import (
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/bridge/zeroclaw"
	"github.com/sayso-gate/sayso/internal/cli/console"
)

type zeroClawSettings struct {
	common
	URL          string   `yaml:"url"`
	Workspace    string   `yaml:"workspace"`
	Home         string   `yaml:"home"`
	AllowOrigins []string `yaml:"allow_origins"`
}

func zeroClawCommand(conn *console.Connection) *cobra.Command {
	var s zeroClawSettings
	cmd := &cobra.Command{
		Use:   "zeroclaw",
		Short: "Stand between ZeroClaw and its chat clients",
		Long: `Relay ZeroClaw's /ws/chat, and answer its approval requests by rule or through sayso's
approvers. Point chat clients at the bridge; they keep their own ZeroClaw tokens.`,
		Example: `  sayso bridge zeroclaw --workspace /srv/zeroclaw/workspace
  sayso bridge zeroclaw --config /etc/sayso/zeroclaw.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			gate, log, err := s.start(cmd, conn, &s)
			if err != nil {
				return err
			}
			defer gate.Close()
			for _, folder := range []string{s.Workspace, s.Home} {
				if folder != "" && !path.IsAbs(folder) {
					return console.Usagef("%q is a folder on ZeroClaw's machine, so give its absolute path", folder)
				}
			}
			l, err := s.listen()
			if err != nil {
				return err
			}
			return zeroclaw.Serve(cmd.Context(), l, zeroclaw.Config{
				Gate: gate, URL: s.URL, Workspace: s.Workspace, Home: s.Home, AllowOrigins: s.AllowOrigins, Logger: log,
				Started: func() { fmt.Fprintf(cmd.OutOrStdout(), "sayso is relaying ZeroClaw on ws://%s/ws/chat\n", l.Addr()) },
			})
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&s.URL, "url", "http://127.0.0.1:42617", "`URL` of ZeroClaw's gateway")
	f.StringVar(&s.Listen, "listen", "127.0.0.1:7473", "`address` for chat clients")
	f.StringVar(&s.Workspace, "workspace", "", "absolute `folder` that the agent's tools run in, unless a client names one")
	f.StringVar(&s.Home, "home", "", "home `folder` of the user that ZeroClaw runs as")
	f.StringSliceVar(&s.AllowOrigins, "allow-origin", nil, "`origin` of another site whose pages may connect; may be repeated")
	s.addFlags(cmd)
	return cmd
}

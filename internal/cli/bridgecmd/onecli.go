package bridgecmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/bridge/onecli"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/config"
	"github.com/sayso-gate/sayso/internal/cli/console"
)

type oneCLISettings struct {
	common
	URL        string        `yaml:"url"`
	GatewayURL string        `yaml:"gateway_url"`
	APIKey     config.Secret `yaml:"api_key"`
	Workspace  string        `yaml:"workspace_id"`
	OnlyListed bool          `yaml:"only_listed"`
	Agents     []struct {
		ID     string   `yaml:"id"`
		Name   string   `yaml:"name"`
		User   string   `yaml:"user"`
		Groups []string `yaml:"groups"`
	} `yaml:"agents"`
}

func oneCLICommand(conn *console.Connection) *cobra.Command {
	var s oneCLISettings
	cmd := &cobra.Command{
		Use:   "onecli",
		Short: "Decide the requests that OneCLI holds for approval",
		Long: `Poll a OneCLI gateway for the requests that it holds, judge each as a fetch, and answer before
it expires. OneCLI's key comes from ONECLI_API_KEY.

With --listen, the bridge also serves OneCLI's approval routes. Make that address NanoClaw's
ONECLI_GATEWAY_URL, and its own cards ask about whatever the rules leave open.`,
		Example: `  sayso bridge onecli --url http://127.0.0.1:10256
  sayso bridge onecli --listen 127.0.0.1:7474
  sayso bridge onecli --config /etc/sayso/onecli.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			gate, log, err := s.start(cmd, conn, &s)
			if err != nil {
				return err
			}
			defer gate.Close()
			cfg, err := s.config()
			if err != nil {
				return err
			}
			greeting := "sayso is polling OneCLI"
			if s.Listen != "" {
				if cfg.NanoClaw, err = s.listen(); err != nil {
					return err
				}
				greeting += "; give NanoClaw ONECLI_GATEWAY_URL=http://" + cfg.NanoClaw.Addr().String()
			}
			cfg.Gate, cfg.Logger, cfg.Started = gate, log, func() { fmt.Fprintln(cmd.OutOrStdout(), greeting) }
			return onecli.Run(cmd.Context(), cfg)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&s.URL, "url", "", "`URL` of OneCLI's API (default $ONECLI_URL, or http://127.0.0.1:10256)")
	f.StringVar(&s.GatewayURL, "gateway-url", "", "`URL` of its gateway (default: ask the API)")
	f.StringVar(&s.Workspace, "workspace-id", "", "`id` of the workspace, for an organisation's key")
	f.StringVar(&s.Listen, "listen", "", "serve the approval routes to NanoClaw on this `address`")
	s.addFlags(cmd)
	return cmd
}

// config does not read ONECLI_GATEWAY_URL, which in NanoClaw's environment names the bridge itself.
func (s *oneCLISettings) config() (onecli.Config, error) {
	key, err := s.APIKey.Read("api_key")
	cfg := onecli.Config{
		URL: cmp.Or(s.URL, os.Getenv("ONECLI_URL"), "http://127.0.0.1:10256"), GatewayURL: s.GatewayURL,
		Key: cmp.Or(key, strings.TrimSpace(os.Getenv("ONECLI_API_KEY"))), Workspace: s.Workspace,
		Agents: map[string]*saysov1.Caller{}, OnlyListed: s.OnlyListed,
	}
	for i, agent := range s.Agents {
		if agent.ID == "" || cfg.Agents[agent.ID] != nil {
			return cfg, fmt.Errorf("%s: agent %d needs an id of its own: OneCLI's id or external id for it", s.file, i+1)
		}
		cfg.Agents[agent.ID] = &saysov1.Caller{Name: cmp.Or(agent.Name, agent.ID), User: agent.User, Groups: agent.Groups}
	}
	if s.OnlyListed && len(s.Agents) == 0 {
		return cfg, errors.New("only_listed is set and agents is empty, so nothing would be decided: list the agents")
	}
	return cfg, err
}

// Package proxycmd is `sayso mcp` and `sayso acp`.
package proxycmd

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/proxy"
	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/home"
)

// MCP returns `sayso mcp`.
func MCP() *cobra.Command {
	var (
		cfg     proxy.MCPConfig
		headers []string
	)
	cmd := &cobra.Command{
		Use:   "mcp [flags] (-- SERVER [ARGUMENT...] | --url URL)",
		Short: "Gate the tools of any MCP server",
		Long: `Stand between an MCP client and a server, and judge every tool call and result. Give this
command to the client in place of the server's own, with an agent token in SAYSO_TOKEN.
The server does not get the token. It exits as the server does.`,
		Example: `  sayso mcp -- npx -y @modelcontextprotocol/server-filesystem .
  sayso mcp --name tickets --url https://mcp.example.com/mcp --header 'Authorization: Bearer ${TICKETS_KEY}'`,
	}
	configure := shared(cmd)
	flags := cmd.Flags()
	flags.StringVar(&cfg.URL, "url", "", "the `address` of a Streamable HTTP server, in place of a command")
	flags.StringArrayVar(&headers, "header", nil, "send `'NAME: VALUE'` to that server; ${VARIABLE} is taken from the environment")
	flags.StringVar(&cfg.Name, "name", "", "the server's `name` for rules (default from its command or host)")
	flags.StringVar(&cfg.Workspace, "workspace", "", "the project's `folder` (default the working directory)")
	flags.StringVar(&cfg.Session, "session", "", "the session's `id` in the record (default a new one)")
	flags.DurationVar(&cfg.Wait, "wait", 0, "how long a call waits for a person before the model is told to try again\n(default 50s, or until the approval expires if the client takes progress)")
	cmd.RunE = func(cmd *cobra.Command, argv []string) (err error) {
		switch {
		case (cfg.URL == "") == (len(argv) == 0):
			return console.Usagef("give either the server's command after --, or --url")
		case cfg.URL == "" && len(headers) > 0:
			return console.Usagef("--header needs --url")
		case cfg.Wait < 0:
			return console.Usagef("--wait must be positive")
		}
		if cfg.Header, err = parseHeaders(headers); err != nil {
			return err
		}
		if cfg.Config, err = configure(argv); err != nil {
			return err
		}
		return exit(proxy.MCP(cmd.Context(), cfg))
	}
	return cmd
}

// ACP returns `sayso acp`.
func ACP() *cobra.Command {
	var noPrompt bool
	cmd := &cobra.Command{
		Use:   "acp [flags] -- AGENT [ARGUMENT...]",
		Short: "Gate an agent that an editor runs",
		Long: `Stand between an editor and an agent that speak the Agent Client Protocol, and answer the
agent's requests for permission. Give this command to the editor in place of the agent's own,
with an agent token in SAYSO_TOKEN. The agent does not get the token.

Only what the agent asks about can be stopped. It exits as the agent does.`,
		Example: `  sayso acp -- gemini --acp
  sayso acp --no-prompt -- opencode acp`,
		Args: cobra.MinimumNArgs(1),
	}
	configure := shared(cmd)
	cmd.Flags().BoolVar(&noPrompt, "no-prompt", false, "put questions only in the inbox, not in the editor's own prompt")
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		cfg, err := configure(argv)
		if err != nil {
			return err
		}
		return exit(proxy.ACP(cmd.Context(), proxy.ACPConfig{Config: cfg, Prompt: !noPrompt}))
	}
	return cmd
}

// shared adds the flags of both commands, and returns what reads them.
func shared(cmd *cobra.Command) func(argv []string) (proxy.Config, error) {
	cmd.Flags().SetInterspersed(false)
	login := cmd.Flags().String("login", "", "use the server and token that sayso setup stored for this `harness`")
	return func(argv []string) (proxy.Config, error) {
		gate, err := gateConfig(*login)
		streams := console.StreamsOf(cmd)
		return proxy.Config{Gate: gate, Command: argv, In: streams.In, Out: streams.Out, Log: streams.Err}, err
	}
}

// gateConfig never falls back to a person's own login, which could approve.
func gateConfig(name string) (sayso.Config, error) {
	if name == "" {
		cfg := sayso.ConfigFromEnv()
		if strings.TrimSpace(cfg.Token) == "" {
			return cfg, errors.New("there is no token. Set SAYSO_TOKEN to what `sayso token create --role agent --name NAME` prints, or use --login")
		}
		return cfg, nil
	}
	if strings.EqualFold(name, home.Person) || strings.EqualFold(name, home.Admin) {
		return sayso.Config{}, console.Usagef("a proxy must not use a person's login: name a harness, such as claude-code")
	}
	login, err := home.LoadLogin(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the login %q is not stored. Run `sayso setup %s`", name, name)
	}
	return sayso.Config{
		Addr: login.Addr, Token: login.Token,
		TLS: login.TLS, CAFile: login.CAFile, CertFile: login.CertFile, KeyFile: login.KeyFile,
	}, err
}

var (
	headerPattern   = regexp.MustCompile(`^([A-Za-z0-9_-]+):(.*)$`)
	variablePattern = regexp.MustCompile(`\$\{\w+\}`)
)

// parseHeaders takes values from the environment, because other users can read a process's arguments.
func parseHeaders(lines []string) (header http.Header, err error) {
	header = http.Header{}
	for _, line := range lines {
		match := headerPattern.FindStringSubmatch(line)
		if match == nil {
			return nil, console.Usagef("--header takes 'NAME: VALUE'")
		}
		header.Add(match[1], strings.TrimSpace(variablePattern.ReplaceAllStringFunc(match[2], func(variable string) string {
			name := variable[2 : len(variable)-1]
			if strings.HasPrefix(strings.ToUpper(name), "SAYSO_") {
				err = console.Usagef("--header must not send %s to an MCP server", name)
			} else if os.Getenv(name) == "" {
				err = fmt.Errorf("--header %s needs the variable %s, which is not set", match[1], name)
			}
			return os.Getenv(name)
		})))
	}
	return header, err
}

func exit(status int, err error) error {
	if err == nil && status != 0 {
		return console.Exit(status)
	}
	return err
}

// Package proxy puts the gate into conversations of JSON-RPC: [MCP] between a client and any MCP server, [ACP] between
// an editor and an agent, and [PromptTool] as the MCP tool that Claude Code asks for permission.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/internal/facts"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/acp"
	"github.com/sayso-gate/sayso/clients/proxy/internal/child"
	"github.com/sayso-gate/sayso/clients/proxy/internal/mcp"
	"github.com/sayso-gate/sayso/clients/proxy/internal/remote"
	"github.com/sayso-gate/sayso/clients/sayso"
)

// Config holds what both proxies need.
type Config struct {
	// Gate says which gate to ask. Its token is kept from the program behind the proxy.
	Gate sayso.Config
	// Command is the program behind the proxy, with its arguments.
	Command []string
	// In and Out carry the messages of the program in front. Log takes the standard error of the one behind.
	In       io.Reader
	Out, Log io.Writer
}

// MCPConfig holds the settings of [MCP].
type MCPConfig struct {
	Config
	// URL is a Streamable HTTP endpoint to use in place of Command. Header is sent with each request to it.
	URL    string
	Header http.Header
	// Name is what rules know the server by. Empty takes it from Command or URL.
	Name string
	// Workspace is the project's folder. Empty means the working directory, unless that is the root or the home folder.
	Workspace string
	// Session is the session's id in the record. Empty mints one.
	Session string
	// Wait is how long a call waits for a person before the model is told to try again. Zero means 50 seconds or,
	// for a client that takes progress, until the approval expires.
	Wait time.Duration
}

// MCP stands between an MCP client and a server until either has ended, and returns the server's exit status.
// Every tool call and result is judged; one that cannot be is refused or withheld.
func MCP(ctx context.Context, cfg MCPConfig) (status int, err error) {
	if (cfg.URL == "") == (len(cfg.Command) == 0) {
		return 0, errors.New("name either the MCP server's command or its URL")
	}
	address, err := url.Parse(cfg.URL)
	if err != nil {
		return 0, fmt.Errorf("the MCP server's URL cannot be read: %w", errors.Unwrap(err))
	}
	cfg.Name = cmp.Or(cfg.Name, address.Hostname(), serverName(cfg.Command))
	newCall, err := cfg.calls()
	if err != nil {
		return 0, err
	}
	gate, err := sayso.Dial(cfg.Gate)
	if err != nil {
		return 0, err
	}
	defer gate.Close()

	run := mcp.Config{Gate: gate, In: cfg.In, Out: cfg.Out, Log: cfg.Log, Call: newCall, Wait: cfg.Wait}
	fmt.Fprintf(cfg.Log, "sayso: rules know this MCP server as %q\n", cfg.Name)
	if cfg.URL != "" {
		if run.Server, err = remote.Connect(ctx, address, cfg.Header); err == nil {
			mcp.Run(ctx, run)
		}
		return 0, err
	}
	server, err := cfg.start(ctx)
	if err != nil {
		return 0, err
	}
	run.Server = server
	mcp.Run(ctx, run)
	return server.Wait(), nil
}

// calls returns what makes a call from its arguments.
func (cfg MCPConfig) calls() (func(rawjson.Value) sayso.Call, error) {
	dir, err := filepath.Abs(cfg.Workspace)
	if err == nil {
		_, err = os.Stat(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("the workspace cannot be used: %w", err)
	}
	session := cmp.Or(cfg.Session, "mcp-"+sayso.NewRequestID())
	return func(arguments rawjson.Value) sayso.Call {
		call := sayso.Call{Harness: "mcp", SessionID: session, Server: cfg.Name, Arguments: arguments, Cwd: dir}
		facts.Add(&call, dir)
		// Desktop clients start their servers there, which must not put every file inside the workspace.
		if cfg.Workspace == "" && (dir == filepath.Dir(dir) || dir == filepath.Clean(call.Home)) {
			call.Workspace = noWorkspace
		}
		return call
	}, nil
}

// noWorkspace is a workspace that holds no file. The gate takes an empty one to be the working directory.
const noWorkspace = "/nonexistent"

// ACPConfig holds the settings of [ACP].
type ACPConfig struct {
	Config
	// Prompt puts a question that names no approvers in the editor's own prompt, as well as in the inbox.
	Prompt bool
}

// ACP stands between an editor and an agent until either has ended, and returns the agent's exit status.
// It answers the agent's requests for permission; the reasons go to the model with the next prompt.
func ACP(ctx context.Context, cfg ACPConfig) (status int, err error) {
	gate, err := sayso.Dial(cfg.Gate)
	if err != nil {
		return 0, err
	}
	defer gate.Close()
	agent, err := cfg.start(ctx)
	if err != nil {
		return 0, err
	}
	acp.Run(ctx, acp.Config{Gate: gate, Agent: agent, In: cfg.In, Out: cfg.Out, Log: cfg.Log, Prompt: cfg.Prompt})
	return agent.Wait(), nil
}

func (cfg Config) start(ctx context.Context) (*child.Process, error) {
	return child.Start(ctx, cfg.Command, strings.TrimSpace(cfg.Gate.Token), cfg.Log)
}

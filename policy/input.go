package policy

import (
	"cmp"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
)

// Input is everything that the rules may see. Judge neither changes it nor reads anything else.
type Input struct {
	Call    Call
	Caller  Caller
	Session Session
	// Now is the time of the call. Rules have no other clock.
	Now time.Time
	// Result is nil before the tool runs. When it is set, the result is judged and not the call.
	Result *Result
	Gate   Gate
	// Preset, if set, replaces the one that the settings give this caller.
	Preset Preset
}

// Call is a tool call as the client describes it. Nothing in it is verified.
type Call struct {
	Harness string
	Tool    string
	// Server is the MCP server that offers the tool, if any.
	Server string
	// Arguments is the JSON text of the tool's arguments.
	Arguments []byte
	// Partial says that the adapter saw only some of the arguments.
	Partial bool
	// Unknown says that it saw none of them.
	Unknown bool
	Cwd     string
	// Workspace is the project's root folder. It defaults to Cwd.
	Workspace string
	Home      string
	Git       Git
	// Symlinks maps absolute paths to where they really lead on the caller's machine.
	Symlinks map[string]string
}

// Git describes the repository around a call's working directory. What is not known is empty.
type Git struct {
	Branch string `json:"branch"`
	// Upstream is the branch on the remote that Branch tracks, without the remote's name.
	Upstream string `json:"upstream"`
	// Remote is the name of that remote, such as "origin", and RemoteURL its address.
	Remote    string `json:"remote"`
	RemoteURL string `json:"remote_url"`
	// DefaultBranch is the remote's default branch, such as "main".
	DefaultBranch string `json:"default_branch"`
}

// Caller is the owner of the token that made the call, as the server verified it.
type Caller struct {
	Name   string   `json:"name"`
	User   string   `json:"user"`
	Groups []string `json:"groups"`
}

// Session is what earlier calls of the same agent run have left behind.
type Session struct {
	ID string `json:"id"`
	// Labels are those that earlier judgments returned.
	Labels []string `json:"labels"`
	// Counts holds [CountRefusals], [CountDenied], [CountAsked] and, under each label, the
	// number of calls that set it. A missing key counts as zero.
	Counts map[string]int `json:"counts"`
}

// The keys of [Session.Counts] other than labels.
const (
	CountRefusals = "refusals" // earlier refusals of this same call
	CountDenied   = "denied"   // calls denied in this session
	CountAsked    = "asked"    // calls put to a person in this session
)

// Result is what a tool returned.
type Result struct {
	// Parts are the result's pieces of text. Rules see them joined by line breaks.
	Parts   []string
	IsError bool
}

// Gate tells the self-protection rules where the gate itself lives.
type Gate struct {
	// Paths are the gate's absolute files and folders: data, policy and credentials.
	Paths []string `json:"paths"`
	// Ports are the ports that the gate listens on.
	Ports []int `json:"ports"`
}

func (c *Call) internal() action.Call {
	return action.Call{
		Harness: c.Harness, Tool: c.Tool, Server: c.Server,
		Arguments: c.Arguments, ArgumentsPartial: c.Partial, ArgumentsUnknown: c.Unknown,
		Cwd: c.Cwd, Workspace: cmp.Or(c.Workspace, c.Cwd), Home: c.Home,
		Symlinks: c.Symlinks, Git: c.Git.internal(),
	}
}

// internal puts the remote's name in front of the upstream, unless someone wrote it as git prints it.
func (g *Git) internal() action.Git {
	upstream, named := g.Upstream, g.Remote != "" && !strings.ContainsAny(g.Remote, ":/")
	switch {
	case upstream == "":
	case named && !strings.HasPrefix(upstream, g.Remote+"/"):
		upstream = g.Remote + "/" + upstream
	case !strings.Contains(upstream, "/"):
		upstream = "origin/" + upstream
	}
	return action.Git{Branch: g.Branch, Upstream: upstream, Remote: g.Remote, DefaultBranch: g.DefaultBranch}
}

func (in *Input) facts(preset Preset) document.Facts {
	return document.Facts{
		Call: in.Call.internal(), Upstream: in.Call.Git.Upstream, RemoteURL: in.Call.Git.RemoteURL,
		Name: in.Caller.Name, User: in.Caller.User, Groups: in.Caller.Groups,
		Session: in.Session.ID, Labels: in.Session.Labels, Counts: in.Session.Counts,
		Now: in.Now, Preset: string(preset), Paths: in.Gate.Paths, Ports: in.Gate.Ports,
	}
}

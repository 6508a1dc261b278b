package policy

import (
	"slices"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// Action is one thing that a call does. Fields of other kinds are zero; docs/actions.md explains each.
type Action struct {
	// Kind is exec, read, write, delete, fetch or tool.
	Kind string `json:"kind"`
	// Text is the action as a person would read it.
	Text string `json:"text"`
	// Source is the simple command that causes the action, or the tool's name.
	Source string `json:"source"`
	// Verdict is what the rules said of this action alone.
	Verdict Verdict  `json:"verdict,omitempty"`
	Dynamic bool     `json:"dynamic,omitempty"`
	Unknown []string `json:"unknown,omitempty"`
	Remote  bool     `json:"remote,omitempty"`
	// Class is what the table says that a command or tool does.
	Class string `json:"class,omitempty"`
	// Via is the command that has this action as an effect.
	Via Via `json:"via,omitzero"`

	Program     string            `json:"program,omitempty"`
	ProgramPath string            `json:"program_path,omitempty"`
	Command     string            `json:"command,omitempty"`
	Args        []string          `json:"args,omitempty"`
	Argv        []string          `json:"argv,omitempty"`
	Subcommand  string            `json:"subcommand,omitempty"`
	Operands    []string          `json:"operands,omitempty"`
	Flags       []string          `json:"flags,omitempty"`
	Wrappers    []string          `json:"wrappers,omitempty"`
	Cwd         string            `json:"cwd,omitempty"`
	Understood  bool              `json:"understood,omitempty"`
	Code        string            `json:"code,omitempty"`
	Script      string            `json:"script,omitempty"`
	Env         map[string]string `json:"env,omitempty"`
	Push        Push              `json:"push,omitzero"`

	Path        string `json:"path,omitempty"`
	Relative    string `json:"relative,omitempty"`
	InWorkspace bool   `json:"in_workspace,omitempty"`
	Zone        string `json:"zone,omitempty"`
	Glob        bool   `json:"glob,omitempty"`
	Recursive   bool   `json:"recursive,omitempty"`
	Content     string `json:"content,omitempty"`

	URL      string `json:"url,omitempty"`
	Host     string `json:"host,omitempty"`
	Loopback bool   `json:"loopback,omitempty"`
	Method   string `json:"method,omitempty"`

	Name   string `json:"name,omitempty"`
	Server string `json:"server,omitempty"`
}

// Push is what a git push changes.
type Push struct {
	Remote   string   `json:"remote,omitempty"`
	Branches []string `json:"branches,omitempty"`
	Force    bool     `json:"force,omitempty"`
	Delete   bool     `json:"delete,omitempty"`
	All      bool     `json:"all,omitempty"`
}

// Via names the command behind an effect.
type Via struct {
	Program    string `json:"program"`
	Subcommand string `json:"subcommand"`
}

// Actions returns what the call does, after any rewrite. Each use makes a new copy, and only then does it cost anything.
func (j *Judgment) Actions() []Action {
	actions := j.last.exported()
	if j.Failed {
		for i := range actions {
			actions[i].Verdict = Deny
		}
	}
	return actions
}

func (r *round) exported() []Action {
	actions := make([]Action, len(r.actions))
	for i, hits := range r.byAction() {
		actions[i] = export(&r.actions[i])
		actions[i].Verdict = r.verdict(hits)
	}
	return actions
}

func export(a *action.Action) Action {
	out := Action{
		Kind: string(a.Kind), Text: textOf(a), Source: a.Source,
		Dynamic: a.Dynamic(), Unknown: slices.Clone(a.Unknown), Remote: a.Remote, Via: Via(a.Via),
	}
	if e := a.Exec; e != nil {
		out.Program, out.ProgramPath, out.Command, out.Subcommand = e.Program, e.ProgramPath, e.Name, e.Subcommand
		out.Argv, out.Operands, out.Args = slices.Clone(e.Argv), slices.Clone(e.Operands), slices.Clone(e.Args)
		out.Flags, out.Wrappers = slices.Clone(e.Flags), slices.Clone(e.Wrappers)
		out.Cwd, out.Class, out.Understood = e.Cwd, e.Class, e.Understood
		out.Code, out.Script = e.Code, e.Script
		out.Push = Push{e.Push.Remote, slices.Clone(e.Push.Branches), e.Push.Force, e.Push.Delete, e.Push.All}
		if len(e.Env) > 0 {
			out.Env = make(map[string]string, len(e.Env))
			for _, pair := range e.Env {
				out.Env[pair.Name] = pair.Value
			}
		}
	}
	if f := a.File; f != nil {
		out.Path, out.Relative, out.InWorkspace, out.Zone = f.Path, f.Relative, f.InWorkspace, string(f.Zone)
		out.Recursive, out.Glob, out.Content = f.Recursive, f.Glob, f.Content
	}
	if f := a.Fetch; f != nil {
		out.URL, out.Host, out.Method, out.Loopback = f.URL, f.Host, f.Method, f.Loopback
	}
	if t := a.Tool; t != nil {
		out.Name, out.Server, out.Class = t.Name, t.Server, t.Class
	}
	return out
}

// Package action defines what rules judge: a call, and the vendor-neutral actions that it breaks into.
// It also places paths and URLs, using only the facts that the call carries. docs/actions.md describes
// each field as a rule sees it.
package action

// Call is one use of a tool, as its caller describes it.
type Call struct {
	Harness   string
	Tool      string // as the harness names it; mcp__SERVER__TOOL is understood
	Server    string // the MCP server, if any
	Arguments []byte // JSON text, which may hold invalid UTF-8; empty means {}

	ArgumentsUnknown bool // the seam does not show the arguments
	ArgumentsPartial bool // the arguments are a summary that may have been cut

	Cwd       string // absolute; empty means unknown
	Workspace string // empty means Cwd
	Home      string // empty means unknown

	// Symlinks maps an absolute path to the absolute path that it resolves to. An entry for a folder
	// covers everything below it.
	Symlinks map[string]string
	Git      Git
}

// Git describes the repository that holds a call's working directory. Empty means unknown.
type Git struct {
	Branch        string // "topic"
	Upstream      string // "origin/topic"
	Remote        string // the remote's name or URL
	DefaultBranch string // "main"
}

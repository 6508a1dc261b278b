package action

// Kind says what an action does, and so which of its fields are in use.
type Kind string

// The kinds of action.
const (
	Exec   Kind = "exec"
	Read   Kind = "read"
	Write  Kind = "write"
	Delete Kind = "delete"
	Fetch  Kind = "fetch"
	Tool   Kind = "tool"
)

// Zone says roughly where a path lies. The empty zone means unknown.
type Zone string

// The zones.
const (
	Workspace Zone = "workspace" // the workspace or anything below it
	Temp      Zone = "temp"      // below a temporary folder, but not that folder itself
	Home      Zone = "home"      // the home folder or anything else below it
	System    Zone = "system"    // for a program: found through PATH, or in a folder of installed programs
	Device    Zone = "device"    // below /dev
	Other     Zone = "other"
)

// Action is one thing that a call does. Exactly one of Exec, File, Fetch and Tool is set, as Kind says.
// Actions share slices with each other and with the tables, so treat them as read-only.
type Action struct {
	Kind     Kind
	Source   string   // the simple command that causes the action, or the tool's name
	Position Position // where Source starts in the shell line; zero for other tools
	Unknown  []string // the fields that cannot be known before the call runs
	Remote   bool     // it happens in a container or on another machine
	Via      Via      // for read, write, delete and fetch: the command that has this effect

	Exec  *Command
	File  *File // for read, write and delete
	Fetch *Request
	Tool  *ToolUse
}

// Dynamic reports whether some part of the action cannot be known before it runs.
func (a *Action) Dynamic() bool { return len(a.Unknown) > 0 }

// Position is a place in a shell line. Both numbers start at 1; Column counts bytes.
type Position struct{ Line, Column int }

// Via names the command behind an effect. It is empty for a tool's own effects.
type Via struct{ Program, Subcommand string }

// Command holds the fields of an exec action.
type Command struct {
	Program     string // the base name; aliases such as python3.12 are kept as typed
	ProgramPath string // as typed
	ProgramZone Zone
	Name        string // the table's name for the program and its subcommands: "git stash drop"
	Class       string
	Understood  bool

	Argv       []string // an unknown word is empty
	Subcommand string
	Operands   []string
	Args       []string // Operands without the subcommands that Name holds
	Flags      []string
	Values     []Pair // flag and value, in order, once under each spelling of the flag

	Wrappers  []string
	Env       []Pair // each name once; an unknown value is empty
	PipedFrom []string
	Stdin     string
	Cwd       string
	CwdZone   Zone

	Script     string
	ScriptZone Zone
	Language   string
	Code       string
	Traits     []string

	Push Push

	// Site says where the command's words stand in the call. Rules do not see it.
	Site Site
}

// Pair is a name with a value.
type Pair struct{ Name, Value string }

// Push describes a git push. It is zero for every other command.
type Push struct {
	Remote   string
	Branches []string // the branches that change on the remote
	Force    bool     // --force, --mirror or a +refspec; --force-with-lease alone is not
	Delete   bool     // --delete, --prune, --mirror or a :refspec
	All      bool     // --all, --mirror or a pattern: any branch may change
}

// Site locates a command for a rewrite.
type Site struct {
	Argument string // the tool's argument that holds the line
	Words    []Span // the source of each word of Argv; nil if the command cannot be rewritten
	Within   *Quote // set when the command stands in a string that another shell reads
}

// Span is a range of bytes. Words that come from one source word share its span.
type Span struct{ Start, End int }

// Quote is a shell line that is itself a word of an outer line.
type Quote struct {
	Text   string // the inner line
	Span   Span   // where it stands in the outer line
	Within *Quote
}

// File holds the fields of a read, write or delete action.
type File struct {
	Path        string
	Name        string // the last element, which is often known even when Path is not
	Relative    string
	InWorkspace bool
	Zone        Zone
	Recursive   bool
	Glob        bool
	Content     string // for a write: the new text, where known
}

// Request holds the fields of a fetch action.
type Request struct {
	URL      string
	Scheme   string
	Host     string
	Port     string
	Path     string
	Method   string
	Loopback bool
}

// ToolUse holds the fields of a tool action. Its arguments are the call's.
type ToolUse struct {
	Name   string // without any mcp__SERVER__ prefix
	Server string
	Class  string
}

package suggest

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/policy"
)

// maxSampleBytes bounds the actions that are kept. Later ones draft no rule, but still count for and against one.
const maxSampleBytes = 32 << 20

var plainRun = regexp.MustCompile(`[a-z0-9]+`)

// action is input.action, less what no suggestion tests.
type action struct {
	Kind, Source    string
	Dynamic, Remote bool

	Program, Command, Class, Cwd, Script, Language, Code, Stdin string
	ProgramPath                                                 string   `json:"program_path"`
	CwdZone                                                     string   `json:"cwd_zone"`
	PipedFrom                                                   []string `json:"piped_from"`
	Argv, Operands, Args, Flags, Wrappers                       []string
	Values                                                      map[string][]string
	Env                                                         map[string]string
	Understood                                                  bool
	Push                                                        policy.Push

	Path, Relative  string
	InWorkspace     bool `json:"in_workspace"`
	Recursive, Glob bool

	URL, Scheme, Host, Port, Method string

	Name, Server string
	Arguments    json.RawMessage
}

// A sample is one action that was a reason for asking, with the answer to its call.
type sample struct {
	action
	decision, title       string
	workspace, home, user string
	// asks are the rules that asked. None means that no rule covers the action.
	asks     []string
	approved bool
	// blamed says that a person rejected the call, and that nothing else in it was in question. reason is what they wrote.
	blamed bool
	reason string
	// noAllow and noRule say why it may not be drawn on for an allow, or for any rule.
	noAllow, noRule string
}

// observe files the actions that a person answered for.
func (m *miner) observe(ctx context.Context, e history.Entry) {
	if len(e.Said) == 0 || e.GetCall() == nil || m.room <= 0 {
		return
	}
	in := history.Input(e.Decision)
	explained := m.running.Explain(ctx, in)
	if in.Result != nil || explained.Verdict != policy.Ask {
		return
	}
	var asked []*sample
	for _, step := range explained.Steps {
		if step.Round != explained.Steps[len(explained.Steps)-1].Round || step.Action.Verdict != policy.Ask {
			continue
		}
		s := &sample{
			decision: e.GetId(), title: history.Title(e.Decision), approved: e.Approved(),
			workspace: cmp.Or(in.Call.Workspace, in.Call.Cwd), home: in.Call.Home, user: in.Caller.User,
		}
		if json.Unmarshal(step.Input, &s.action) != nil {
			continue
		}
		s.limit(step, history.Exact(e.Decision))
		m.room -= len(step.Input) + len(s.title)
		asked = append(asked, s)
		key := s.family()
		m.families[key] = append(m.families[key], s)
	}
	elsewhere := func(s *sample) bool { return s.Source != asked[0].Source }
	if no := e.Rejection(); no != nil && len(asked) > 0 && !slices.ContainsFunc(asked, elsewhere) {
		asked[0].blamed, asked[0].reason = true, strings.TrimSpace(no.GetText())
	}
}

// family names the actions that one rule might cover together.
func (s *sample) family() string {
	var parts []string
	switch {
	case s.Kind == "exec" && s.Program == "":
		parts = []string{s.Source}
	case s.Kind == "exec":
		parts = s.execFamily()
	case s.Kind == "fetch":
		parts = []string{s.Method, s.Scheme, s.Host, s.Port}
	case s.Kind == "tool":
		parts = []string{s.Server, s.Name}
	default:
		_, file := s.place()
		parts = []string{s.area(file)}
	}
	return encode(s.Kind, s.asks, s.Remote, parts)
}

// keyword returns a word, in lower case, that a call spells out if it holds an action like this one and does not
// disguise it. It has only letters and digits, which JSON leaves as they are, and is empty if there are none.
func (s *sample) keyword() string {
	_, file := s.place()
	name := cmp.Or(s.Program, s.Host, s.Name, path.Base(s.area(file)))
	return plainRun.FindString(strings.ToLower(name))
}

// identity is equal for two actions of a family that do just the same.
func (s *sample) identity() string {
	return encode(s.Argv, s.Env, s.Wrappers, s.Script, s.Stdin, s.Push, s.Path, s.Recursive, s.URL, s.Arguments)
}

func encode(values ...any) string {
	text, _ := json.Marshal(values) // They came from JSON.
	return string(text)
}

// calls counts the different calls among samples, which are in the order of the record.
func calls(samples []*sample) int {
	return len(slices.Compact(collect(samples, func(s *sample) string { return s.decision })))
}

func collect[T any](samples []*sample, field func(*sample) T) []T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = field(s)
	}
	return values
}

// distinct returns the different values of a field, in order.
func distinct(samples []*sample, field func(*sample) string) []string {
	return unique(collect(samples, field))
}

// union returns the different elements of a field, in order.
func union(samples []*sample, field func(*sample) []string) []string {
	return unique(slices.Concat(collect(samples, field)...))
}

func unique(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func where(samples []*sample, keep func(*sample) bool) []*sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return !keep(s) })
}

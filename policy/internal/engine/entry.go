package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/folder"
)

// The sets that rules add entries to.
const (
	Allow         = "allow"
	Deny          = "deny"
	Ask           = "ask"
	Rewrite       = "rewrite"
	Advise        = "advise"
	DenyResult    = "deny_result"
	AskResult     = "ask_result"
	RewriteResult = "rewrite_result"
	AdviseResult  = "advise_result"
	Label         = "label"
	Except        = "except"
)

var askKeys = []string{"approvers", "quorum", "timeout", "not_self", "stand_in", "stand_in_after"}

// furtherKeys lists, for each set, the keys that an entry may have beside id, reason and instead.
var furtherKeys = map[string][]string{
	Allow: nil, Advise: nil, AdviseResult: nil, Label: nil,
	Deny: {"stop"}, DenyResult: {"stop"},
	Ask: askKeys, AskResult: askKeys,
	Rewrite: {"argv", "arguments"}, RewriteResult: {"mask", "text"},
	Except: {"rule"},
}

// Sets returns the names of all sets, sorted.
func Sets() []string { return slices.Sorted(maps.Keys(furtherKeys)) }

// Entry is what a rule says when it fires.
type Entry struct {
	id              string
	Reason, Instead string
	Stop            bool

	Approvers    []string
	Quorum       int
	Timeout      time.Duration
	NotSelf      bool
	StandIn      string
	StandInAfter time.Duration

	Argv  []string
	Patch []byte

	MaskSecrets bool
	Mask        []string
	Text        *string

	// Waives is the id of the rule that an except is for.
	Waives string
}

var validID = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// readEntry checks and converts an entry. It passes over values that are yet to be worked out, so that a
// rule's head can be checked at load.
func readEntry(set string, term *ast.Term) (*Entry, error) {
	object, ok := term.Value.(ast.Object)
	if !ok {
		return nil, fmt.Errorf(`an entry must be an object with an "id", not %s`, article(term))
	}
	e := &Entry{}
	for _, key := range object.Keys() {
		name, _ := key.Value.(ast.String)
		if name != "id" && name != "reason" && name != "instead" && !slices.Contains(furtherKeys[set], string(name)) {
			known := append([]string{"id", "reason", "instead"}, furtherKeys[set]...)
			return nil, fmt.Errorf("%s has no key %v (it takes %s)%s", set, key, strings.Join(known, ", "), folder.Suggest(string(name), known))
		}
		if value := object.Get(key); !value.IsGround() || !ast.IsConstant(value.Value) {
			continue
		} else if want := e.set(string(name), value); want != "" {
			return nil, fmt.Errorf("%v must be %s, not %s", key, want, article(value))
		}
	}
	return e, complete(set, func(key string) bool { return object.Get(ast.InternedTerm(key)) != nil })
}

func complete(set string, has func(key string) bool) error {
	switch {
	case !has("reason") && set != Allow && set != Label:
		return errors.New(`the entry has no "reason"; say why, in words for the agent and the approver`)
	case set == Rewrite && has("argv") == has("arguments"):
		return errors.New(`a rewrite needs either "argv" or "arguments"`)
	case set == RewriteResult && has("mask") == has("text"):
		return errors.New(`a rewrite_result needs either "mask" or "text"`)
	case set == Except && !has("rule"):
		return errors.New(`an except needs "rule": the id of the rule that it waives`)
	case has("stand_in") != has("stand_in_after"):
		return errors.New(`"stand_in" and "stand_in_after" go together`)
	}
	return nil
}

// article shows a short value itself, and a long one by its type.
func article(t *ast.Term) string {
	if text := t.String(); len(text) <= 40 {
		return text
	}
	return "this " + ast.ValueName(t.Value)
}

// set stores one value. If it will not do, set returns what is wanted.
func (e *Entry) set(key string, value *ast.Term) (want string) {
	text, isText := value.Value.(ast.String)
	flag, isFlag := value.Value.(ast.Boolean)
	hasText := strings.TrimSpace(string(text)) != ""
	var ok bool
	switch key {
	case "id":
		e.id, ok, want = string(text), isText, "a string"
	case "reason":
		e.Reason, ok, want = string(text), hasText, "a string that is not empty"
	case "instead":
		e.Instead, ok, want = string(text), isText, "a string"
	case "rule":
		e.Waives, ok, want = string(text), hasText, "a rule's id"
	case "stand_in":
		e.StandIn, ok, want = string(text), hasText, "a group's name"
	case "text":
		e.Text, ok, want = (*string)(&text), isText, "a string"
	case "stop":
		e.Stop, ok, want = bool(flag), isFlag, "true or false"
	case "not_self":
		e.NotSelf, ok, want = bool(flag), isFlag, "true or false"
	case "approvers":
		e.Approvers, ok = stringsOf(value)
		ok, want = ok && len(e.Approvers) > 0 && !slices.Contains(e.Approvers, ""), "a list of one or more groups"
	case "quorum":
		number, _ := value.Value.(ast.Number)
		e.Quorum, ok = number.Int()
		ok, want = ok && e.Quorum >= 1 && e.Quorum <= 100, "a whole number from 1 to 100"
	case "timeout":
		e.Timeout, want = durationOf(value), `a time such as "10m"`
		ok = e.Timeout > 0
	case "stand_in_after":
		e.StandInAfter, want = durationOf(value), `a time such as "10m"`
		ok = e.StandInAfter > 0
	case "argv":
		_, isArray := value.Value.(*ast.Array)
		e.Argv, ok = stringsOf(value)
		ok, want = ok && isArray && len(e.Argv) > 0, "an array of one or more strings"
	case "arguments":
		e.Patch, want = patchOf(value), "an object"
		ok = e.Patch != nil
	case "mask":
		ok, want = e.setMask(value), "true, or the strings to mask"
	}
	if ok {
		return ""
	}
	return want
}

// setMask also takes input.result.secrets, as another way to say true.
func (e *Entry) setMask(value *ast.Term) bool {
	if flag, ok := value.Value.(ast.Boolean); ok {
		e.MaskSecrets = bool(flag)
		return e.MaskSecrets
	}
	for _, element := range elementsOf(value) {
		switch v := element.Value.(type) {
		case ast.String:
			e.Mask = append(e.Mask, string(v))
		case ast.Object:
			e.MaskSecrets = true
		default:
			return false
		}
	}
	return true
}

// elementsOf treats a single value as a list of one.
func elementsOf(t *ast.Term) []*ast.Term {
	switch v := t.Value.(type) {
	case ast.Set:
		return v.Slice()
	case *ast.Array:
		elements := make([]*ast.Term, v.Len())
		for i := range elements {
			elements[i] = v.Elem(i)
		}
		return elements
	}
	return []*ast.Term{t}
}

func stringsOf(t *ast.Term) ([]string, bool) {
	var list []string
	for _, element := range elementsOf(t) {
		s, ok := element.Value.(ast.String)
		if !ok {
			return nil, false
		}
		list = append(list, string(s))
	}
	return list, true
}

// durationOf reads "10m" or a number of seconds. Anything else gives zero.
func durationOf(t *ast.Term) time.Duration {
	var text string
	switch v := t.Value.(type) {
	case ast.String:
		text = string(v)
	case ast.Number:
		text = string(v) + "s"
	}
	d, _ := time.ParseDuration(text)
	return d
}

func patchOf(t *ast.Term) []byte {
	if _, ok := t.Value.(ast.Object); !ok {
		return nil
	}
	value, err := ast.JSON(t.Value)
	if err != nil {
		return nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return nil
	}
	return []byte(strings.TrimSpace(text.String()))
}

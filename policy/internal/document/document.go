// Package document is the input that rules see. It knows every field by name and type, and makes a Rego
// value of a field only when a rule reads it.
package document

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/rawjson"
)

// Facts are the parts of the input that all actions of a call share.
type Facts struct {
	Call action.Call
	// Upstream and RemoteURL are the git facts that rules see and actions do not need in this form.
	Upstream, RemoteURL string

	Name, User string
	Groups     []string

	Session string
	Labels  []string
	Counts  map[string]int
	// Declared are the labels that the policy can set. Their counts are present even when zero.
	Declared []string

	Now    time.Time
	Preset string
	Paths  []string
	Ports  []int

	// Result is nil before the tool has run.
	Result Result
}

// Result supplies input.result. Its methods are called only if a rule reads the field.
type Result interface {
	Text() string
	IsError() bool
	SecretKinds() []string
}

// Doc is the input for one action at a time. It is not safe for concurrent use.
type Doc struct {
	Facts
	action *action.Action
	kind   kinds

	terms   [maxFields]*ast.Term
	parsed  rawjson.Value
	unread  []rawjson.Member
	members map[string]*ast.Term
	labels  []string
}

// Reset starts on a new call.
func (d *Doc) Reset(facts *Facts) { *d = Doc{Facts: *facts} }

// SetAction makes a the value of input.action.
func (d *Doc) SetAction(a *action.Action) {
	d.action, d.kind = a, kindOf(a.Kind)
	clear(d.terms[:Action.end])
}

// arguments finds the call's arguments, and their members, without decoding any.
func (d *Doc) arguments() rawjson.Value {
	if d.parsed.Text == "" {
		var err error
		if d.parsed, d.unread, err = rawjson.Parse(string(d.Call.Arguments), nil); err != nil {
			d.parsed = rawjson.Value{Text: "{}"} // they are empty: malformed ones are refused before any rule runs
		}
	}
	return d.parsed
}

// member returns one top-level argument, or nil.
func (d *Doc) member(name string) *ast.Term {
	term, seen := d.members[name]
	if seen || !d.arguments().IsObject() {
		return term
	}
	if i := slices.IndexFunc(d.unread, func(m rawjson.Member) bool { return m.Key == name }); i >= 0 {
		term = jsonTerm(d.unread[i].Value)
	}
	if d.members == nil {
		d.members = map[string]*ast.Term{}
	}
	d.members[name] = term
	return term
}

func jsonTerm(v rawjson.Value) *ast.Term {
	switch {
	case v.IsObject():
		object := ast.NewObject()
		for member := range v.Members() {
			object.Insert(ast.StringTerm(member.Key), jsonTerm(member.Value))
		}
		return ast.NewTerm(object)
	case v.IsArray():
		var elements []*ast.Term
		for element := range v.Members() {
			elements = append(elements, jsonTerm(element.Value))
		}
		return ast.ArrayTerm(elements...)
	case v.IsString():
		return ast.StringTerm(v.String())
	case v.Text == "null":
		return ast.InternedNullTerm
	case v.Text == "true" || v.Text == "false":
		return ast.InternedTerm(v.Text == "true")
	}
	return ast.NewTerm(ast.Number(v.Text))
}

// shortName returns a label's id without its pack.
func shortName(label string) string { return label[strings.LastIndexByte(label, '.')+1:] }

// bothNames lists each label under its full and its short name, so that a rule that tests either one fires.
func (d *Doc) bothNames() []string {
	if d.labels == nil && len(d.Labels) > 0 {
		d.labels = slices.Clone(d.Labels)
		for _, label := range d.Labels {
			if short := shortName(label); !slices.Contains(d.labels, short) {
				d.labels = append(d.labels, short)
			}
		}
	}
	return d.labels
}

// builtinCounts are the keys of input.session.counts other than labels.
var builtinCounts = []string{"refusals", "denied", "asked"}

// count returns one key of input.session.counts, or nil. A short name adds up the labels that share it.
func (d *Doc) count(name string) *ast.Term {
	n, present := d.Counts[name]
	if slices.Contains(builtinCounts, name) {
		return ast.InternedTerm(n)
	}
	for label, count := range d.Counts {
		if label != name && shortName(label) == name {
			n, present = n+count, true
		}
	}
	if !present && !slices.ContainsFunc(d.Declared, func(l string) bool { return l == name || shortName(l) == name }) {
		return nil
	}
	return ast.InternedTerm(n)
}

func (d *Doc) counts() *ast.Term {
	names := slices.Concat(builtinCounts, d.Declared)
	for label := range d.Counts {
		names = append(names, label)
	}
	object := ast.NewObject()
	for _, name := range names {
		object.Insert(ast.StringTerm(name), d.count(name))
		object.Insert(ast.StringTerm(shortName(name)), d.count(shortName(name)))
	}
	return ast.NewTerm(object)
}

// Array makes an array of items.
func Array[T any](items []T, term func(T) *ast.Term) *ast.Term {
	if len(items) == 0 {
		return ast.InternedEmptyArray
	}
	elements := make([]*ast.Term, len(items))
	for i, item := range items {
		elements[i] = term(item)
	}
	return ast.ArrayTerm(elements...)
}

func envTerm(pairs []action.Pair) *ast.Term {
	if len(pairs) == 0 {
		return ast.InternedEmptyObject
	}
	object := ast.NewObject()
	for _, pair := range pairs {
		object.Insert(ast.StringTerm(pair.Name), ast.StringTerm(pair.Value))
	}
	return ast.NewTerm(object)
}

func valuesTerm(pairs []action.Pair) *ast.Term {
	if len(pairs) == 0 {
		return ast.InternedEmptyObject
	}
	byName := map[string][]string{}
	for _, pair := range pairs {
		byName[pair.Name] = append(byName[pair.Name], pair.Value)
	}
	object := ast.NewObject()
	for name, values := range byName {
		object.Insert(ast.StringTerm(name), Array(values, ast.StringTerm))
	}
	return ast.NewTerm(object)
}

// ActionJSON returns input.action as JSON text.
func ActionJSON(call *action.Call, a *action.Action) []byte {
	d := &Doc{Facts: Facts{Call: *call}}
	d.SetAction(a)
	value, _ := ast.JSON(Action.Term(d).Value) // it holds nothing but JSON values
	text, _ := json.Marshal(value)
	return text
}

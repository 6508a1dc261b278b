package document

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// maxFields bounds the number of fields, so that sets of them are plain bits.
const maxFields = 128

// kinds is a set of action kinds.
type kinds uint8

const (
	execs kinds = 1 << iota
	files
	fetches
	tools
)

func kindOf(k action.Kind) kinds {
	switch k {
	case action.Exec:
		return execs
	case action.Read, action.Write, action.Delete:
		return files
	case action.Fetch:
		return fetches
	case action.Tool:
		return tools
	}
	return 0
}

// Field is a place in the input. Fields are shared and never change.
type Field struct {
	// Path is the field as a rule writes it: "input.action.program".
	Path string
	// Text is set for a field that is always a string, and List for an array of strings. They allocate nothing.
	Text func(*Doc) string
	List func(*Doc) []string

	name     string
	about    string
	schema   string // the JSON schema of a leaf, less its description
	id, end  int    // the ids from id up to end are the field and those below it
	only     kinds  // the kinds of action that have the field; none means all
	result   bool
	children []*Field
	term     func(*Doc) *ast.Term
	// member looks up one key of a leaf without making the whole value.
	member func(*Doc, string) *ast.Term
	// of is set for such a key. It has no id of its own.
	of *Field
}

// Child returns the field below f, or nil. Below a leaf, only some have fields; see [Field.Leaf].
func (f *Field) Child(name string) *Field {
	if f.member != nil {
		return &Field{Path: f.Path + "." + name, name: name, id: f.id, end: f.end, only: f.only, of: f}
	}
	for _, child := range f.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

// Leaf reports whether the keys below f, if any, depend on the call. Otherwise they are exactly [Field.Names].
func (f *Field) Leaf() bool { return f.children == nil }

// Names lists the fields below f.
func (f *Field) Names() []string {
	names := make([]string, len(f.children))
	for i, child := range f.children {
		names[i] = child.name
	}
	return names
}

// Always reports whether the field is present in every input.
func (f *Field) Always() bool { return f.only == 0 && !f.result && f.of == nil }

// On reports whether an action of the given kind has the field.
func (f *Field) On(kind action.Kind) bool { return f.only == 0 || f.only&kindOf(kind) != 0 }

// Open reports whether the keys below f depend on the call, as those of arguments do.
func (f *Field) Open() bool {
	return f.of != nil || f.Leaf() && f.schema != textSchema && f.schema != boolSchema && f.schema != numberSchema
}

// Key reports whether f is one such key, which a call may lack.
func (f *Field) Key() bool { return f.of != nil }

// Defined reports whether the field is present in d.
func (f *Field) Defined(d *Doc) bool {
	if f.only != 0 && f.only&d.kind == 0 || f.result && d.Result == nil {
		return false
	}
	return f.of == nil || f.of.member(d, f.name) != nil
}

// Term returns the value of a field that is defined.
func (f *Field) Term(d *Doc) *ast.Term {
	if f.of != nil {
		return f.of.member(d, f.name)
	}
	if d.terms[f.id] == nil {
		if f.Leaf() {
			d.terms[f.id] = f.term(d)
		} else {
			d.terms[f.id] = f.object(d, func(child *Field) *ast.Term { return child.Term(d) })
		}
	}
	return d.terms[f.id]
}

func (f *Field) object(d *Doc, value func(*Field) *ast.Term) *ast.Term {
	object := ast.NewObject()
	for _, child := range f.children {
		if !child.Defined(d) {
			continue
		}
		if term := value(child); term != nil {
			object.Insert(ast.InternedTerm(child.name), term)
		}
	}
	return ast.NewTerm(object)
}

// Resolve follows a reference to input as far as it names fields. It returns the last one and the rest.
func Resolve(from *Field, path ast.Ref) (*Field, ast.Ref) {
	for len(path) > 0 {
		name, ok := path[0].Value.(ast.String)
		if !ok {
			break
		}
		child := from.Child(string(name))
		if child == nil {
			break
		}
		from, path = child, path[1:]
	}
	return from, path
}

// number gives f and the fields below it their paths and ids. It returns the next free id.
func (f *Field) number(parent *Field, id int) int {
	f.Path, f.id = f.name, id
	if parent != nil {
		f.Path = parent.Path + "." + f.name
		f.result = f.result || parent.result
		if f.only == 0 {
			f.only = parent.only
		}
	}
	id++
	for _, child := range f.children {
		id = child.number(f, id)
	}
	f.end = id
	return id
}

// Reads is the set of fields that a rule reads. The zero value is empty.
type Reads struct {
	bits    [maxFields / 64]uint64
	members []*Field
	// Action and Result say whether the rule looks at those parts at all.
	Action, Result bool
	// wary is set if the rule asks what is unknown.
	wary bool
	any  bool
}

// Touch notes that a rule depends on whether f is present.
func (r *Reads) Touch(f *Field) {
	r.any = true
	r.Action = r.Action || f.id < Action.end
	r.Result = r.Result || f.result || f == Root
}

// Add notes that a rule reads the whole of f.
func (r *Reads) Add(f *Field) {
	r.Touch(f)
	r.wary = r.wary || f == unknownField || f == dynamicField || f == partialField
	if f.of != nil {
		r.addMember(f)
		return
	}
	for id := f.id; id < f.end; id++ {
		r.bits[id/64] |= 1 << (id % 64)
	}
}

func (r *Reads) addMember(f *Field) {
	if !slices.ContainsFunc(r.members, func(m *Field) bool { return m.Path == f.Path }) {
		r.members = append(slices.Clip(r.members), f)
	}
}

// Merge adds all that other reads.
func (r *Reads) Merge(other *Reads) {
	for i, bits := range other.bits {
		r.bits[i] |= bits
	}
	for _, member := range other.members {
		r.addMember(member)
	}
	r.Action, r.Result = r.Action || other.Action, r.Result || other.Result
	r.wary, r.any = r.wary || other.wary, r.any || other.any
}

// Empty reports whether the input makes no difference.
func (r *Reads) Empty() bool { return !r.any }

func (r *Reads) has(id int) bool { return r.bits[id/64]&(1<<(id%64)) != 0 }

// within reports whether f, or anything below it, is read.
func (r *Reads) within(f *Field) bool {
	for id := f.id; id < f.end; id++ {
		if r.has(id) {
			return true
		}
	}
	return slices.ContainsFunc(r.members, func(m *Field) bool { return f.id <= m.id && m.id < f.end })
}

// Input returns the input with only the fields that are read.
func (r *Reads) Input(d *Doc) *ast.Term { return r.part(d, Root) }

func (r *Reads) part(d *Doc, f *Field) *ast.Term {
	switch {
	case r.has(f.id):
		return f.Term(d)
	case f != Root && !r.within(f):
		return nil
	case !f.Leaf():
		return f.object(d, func(child *Field) *ast.Term { return r.part(d, child) })
	}
	object := ast.NewObject()
	for _, member := range r.members {
		if member.of == f && member.Defined(d) {
			object.Insert(ast.StringTerm(member.name), member.Term(d))
		}
	}
	return ast.NewTerm(object)
}

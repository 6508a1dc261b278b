package match

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/document"
)

// operand says where a value is found: it is a constant, a field known to be present, an array or set
// written out in parts, or else a variable.
type operand struct {
	constant *ast.Term
	field    *document.Field
	parts    []operand
	set      []operand
	slot     int

	// splits marks a variable that is usually a plain list of strings.
	splits bool
	// elementOf is the list field, and among the constants, that a loop takes the variable from.
	elementOf *document.Field
	among     []*ast.Term
	// implies are the guards that hold if the value is not false.
	implies []guard
}

func constant(t *ast.Term) operand { return operand{constant: t} }

// cell returns the variable, if the operand is one.
func (o *operand) cell(m *Machine) *cell {
	if o.constant != nil || o.field != nil || o.parts != nil || o.set != nil {
		return nil
	}
	return &m.stack[m.base+o.slot]
}

func (o *operand) term(m *Machine) *ast.Term {
	switch {
	case o.constant != nil:
		return o.constant
	case o.field != nil:
		return o.field.Term(&m.Doc)
	case o.parts != nil:
		return ast.ArrayTerm(appendTerms(make([]*ast.Term, 0, len(o.parts)), m, o.parts)...)
	case o.set != nil:
		return ast.SetTerm(appendTerms(make([]*ast.Term, 0, len(o.set)), m, o.set)...)
	}
	c := o.cell(m)
	switch {
	case c.term != nil:
	case c.list != nil:
		c.term = document.Array(c.list, ast.StringTerm)
	default:
		c.term = ast.StringTerm(c.text)
	}
	return c.term
}

// text returns the value if it is a string, without boxing anything.
func (o *operand) text(m *Machine) (string, bool) {
	switch c := o.cell(m); {
	case c != nil && c.term == nil:
		return c.text, c.list == nil
	case o.field != nil && o.field.Text != nil:
		return o.field.Text(&m.Doc), true
	case o.field != nil && o.field.List != nil, o.parts != nil, o.set != nil:
		return "", false
	}
	s, ok := o.term(m).Value.(ast.String)
	return string(s), ok
}

// list returns the value if it is at hand as a plain list of strings.
func (o *operand) list(m *Machine) ([]string, bool) {
	if o.field != nil && o.field.List != nil {
		return o.field.List(&m.Doc), true
	}
	if c := o.cell(m); c != nil {
		return c.list, c.list != nil
	}
	return nil, false
}

// load returns the value as it would be stored in a variable.
func (o *operand) load(m *Machine) cell {
	if c := o.cell(m); c != nil {
		return *c
	}
	if o.field != nil && o.field.Text != nil {
		return cell{text: o.field.Text(&m.Doc)}
	}
	return cell{term: o.term(m)}
}

// literal returns the value if it is a constant string.
func (o *operand) literal() (string, bool) {
	if o.constant == nil {
		return "", false
	}
	s, ok := o.constant.Value.(ast.String)
	return string(s), ok
}

// use notes that the values of the operands are read.
func (b *body) use(operands ...operand) {
	for _, o := range operands {
		if o.field != nil {
			b.reads.Add(o.field)
		}
	}
}

// operand compiles a term whose variables, but for those that index a reference, are bound.
func (b *body) operand(t *ast.Term) operand {
	switch v := t.Value.(type) {
	case ast.Null, ast.Boolean, ast.Number, ast.String:
		return constant(t)
	case ast.Var:
		if o, bound := b.vars[v]; bound {
			return o
		}
		return b.giveUp("variables on both sides of =")
	case ast.Ref:
		return b.ref(v)
	case *ast.Array:
		return b.collection(operand{parts: b.operands(elements(t))})
	case ast.Set:
		return b.collection(operand{set: b.operands(v.Slice())})
	case ast.Object:
		var parts []*ast.Term
		v.Foreach(func(key, value *ast.Term) { parts = append(parts, key, value) })
		return b.object(b.operands(parts))
	case *ast.ArrayComprehension:
		return b.compute(b.comprehension(v.Body, ast.ArrayTerm, v.Term))
	case *ast.SetComprehension:
		return b.compute(b.comprehension(v.Body, ast.SetTerm, v.Term))
	case *ast.ObjectComprehension:
		return b.compute(b.comprehension(v.Body, objectOf, v.Key, v.Value))
	}
	return b.giveUp("this kind of term")
}

// objectOf makes an object of keys and values in turn. It returns nil if a key has two values.
func objectOf(parts ...*ast.Term) *ast.Term {
	object := ast.NewObjectWithCapacity(len(parts) / 2)
	for pair := range slices.Chunk(parts, 2) {
		if earlier := object.Get(pair[0]); earlier != nil && !earlier.Equal(pair[1]) {
			return nil
		}
		object.Insert(pair[0], pair[1])
	}
	return ast.NewTerm(object)
}

// elements returns the values of an array, set or object.
func elements(t *ast.Term) []*ast.Term {
	var values []*ast.Term
	switch v := t.Value.(type) {
	case *ast.Array:
		v.Foreach(func(value *ast.Term) { values = append(values, value) })
	case ast.Set:
		values = v.Slice()
	case ast.Object:
		v.Foreach(func(_, value *ast.Term) { values = append(values, value) })
	}
	return values
}

func (b *body) operands(terms []*ast.Term) []operand {
	operands := make([]operand, len(terms))
	for i, t := range terms {
		operands[i] = b.operand(t)
	}
	return operands
}

func appendTerms(terms []*ast.Term, m *Machine, operands []operand) []*ast.Term {
	for i := range operands {
		terms = append(terms, operands[i].term(m))
	}
	return terms
}

func allConstant(operands []operand) bool {
	return !slices.ContainsFunc(operands, func(o operand) bool { return o.constant == nil })
}

// collection leaves an array or set in its parts, since most are only joined, searched or looped over.
func (b *body) collection(o operand) operand {
	parts := slices.Concat(o.parts, o.set)
	if b.use(parts...); allConstant(parts) {
		return constant(o.term(nil))
	}
	return o
}

func (b *body) object(parts []operand) operand {
	if b.use(parts...); allConstant(parts) {
		if t := objectOf(appendTerms(nil, nil, parts)...); t != nil {
			return constant(t)
		}
	}
	return b.compute(func(m *Machine) *ast.Term {
		var room [8]*ast.Term
		t := objectOf(appendTerms(room[:0], m, parts)...)
		m.failed = m.failed || t == nil
		return t
	})
}

// comprehension gathers the head's terms on the machine's entries, above those of whatever encloses it.
func (b *body) comprehension(exprs ast.Body, build func(...*ast.Term) *ast.Term, head ...*ast.Term) func(*Machine) *ast.Term {
	run := b.nested(func() step {
		b.exprs(exprs)
		parts := b.operands(head)
		b.use(parts...)
		return func(m *Machine) bool {
			m.entries = appendTerms(m.entries, m, parts)
			return false
		}
	})
	empty := build()
	return func(m *Machine) *ast.Term {
		start := len(m.entries)
		run(m)
		if len(m.entries) == start {
			return empty
		}
		t := build(slices.Clone(m.entries[start:])...)
		m.entries, m.failed = m.entries[:start], m.failed || t == nil
		return t
	}
}

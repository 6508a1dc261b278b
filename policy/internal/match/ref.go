package match

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/document"
)

func (b *body) ref(ref ast.Ref) operand {
	var value operand
	path := ref[1:]
	switch {
	case ref[0].Equal(ast.InputRootDocument):
		value = operand{field: document.Root}
	case ref[0].Equal(ast.DefaultRootDocument):
		value, path = b.data(ref)
	default:
		value = b.operand(ref[0])
	}
	if value.field != nil {
		value.field, path = document.Resolve(value.field, path)
		b.present(value.field)
	}
	for _, key := range path {
		if b.open(key) {
			value = b.iterate(value, key)
		} else {
			value = b.lookup(value, b.operand(key))
		}
	}
	return value
}

// present requires a field to be there.
func (b *body) present(f *document.Field) {
	if f == document.Root {
		return
	}
	b.reads.Touch(f)
	if f.Always() {
		return
	}
	if f.Leaf() {
		b.reads.Add(f)
	}
	b.emit(func(next step) step {
		return func(m *Machine) bool { return f.Defined(&m.Doc) && next(m) }
	})
}

// data resolves the start of a reference to a rule or to base data, and returns the rest.
func (b *body) data(ref ast.Ref) (operand, ast.Ref) {
	node := b.program.compiler.RuleTree
	for i, key := range ref {
		if _, name := key.Value.(ast.String); i > 0 && !name {
			break
		}
		if node = node.Child(key.Value); node == nil {
			return constant(b.program.data), ref[1:]
		}
		if len(node.Values) > 0 {
			if len(node.Children) > 0 {
				break
			}
			return b.invoke(ref[:i+1], nil), ref[i+1:]
		}
	}
	return b.giveUp("a reference to a whole package or to part of an object rule"), nil
}

func get(collection, key *ast.Term) *ast.Term {
	switch v := collection.Value.(type) {
	case ast.Object:
		return v.Get(key)
	case *ast.Array:
		return v.Get(key)
	case ast.Set:
		if v.Contains(key) {
			return key
		}
	}
	return nil
}

func (b *body) lookup(collection, key operand) operand {
	if collection.constant != nil && key.constant != nil {
		if t := get(collection.constant, key.constant); t != nil {
			return constant(t)
		}
		return b.never()
	}
	if name, ok := key.literal(); ok && collection.field != nil && !collection.field.Leaf() {
		child := collection.field.Child(name)
		if child == nil {
			return b.never()
		}
		b.present(child)
		return operand{field: child}
	}
	b.use(collection, key)
	if collection.constant != nil {
		if value, ok := b.lookupConstant(collection.constant, key); ok {
			return value
		}
	}
	if collection.splits || collection.field != nil && collection.field.List != nil {
		return b.lookupInList(collection, key)
	}
	return b.compute(func(m *Machine) *ast.Term { return get(collection.term(m), key.term(m)) })
}

func (b *body) lookupInList(collection, key operand) operand {
	out := b.newSlot()
	b.require(func(m *Machine) bool {
		list, ok := collection.list(m)
		if !ok {
			element := get(collection.term(m), key.term(m))
			m.set(out.slot, element)
			return element != nil
		}
		number, _ := key.term(m).Value.(ast.Number)
		i, ok := number.Int()
		if ok = ok && i >= 0 && i < len(list); ok {
			m.stack[m.base+out.slot] = cell{text: list[i]}
		}
		return ok
	})
	return out
}

// lookupConstant looks a key up in a set of strings, or an object with such keys, by a Go map.
func (b *body) lookupConstant(collection *ast.Term, key operand) (operand, bool) {
	switch v := collection.Value.(type) {
	case ast.Set:
		if set := b.program.stringSet(collection); set != nil {
			b.apply(b.oneOf(key, set))
			return key, true
		}
	case ast.Object:
		keys := b.program.stringSet(ast.ArrayTerm(v.Keys()...))
		if keys == nil {
			break
		}
		b.guard(guardsOn(key, equals, keys.list)...)
		values := make(map[string]*ast.Term, v.Len())
		for _, name := range keys.list {
			values[name] = v.Get(ast.StringTerm(name))
		}
		value := b.compute(func(m *Machine) *ast.Term {
			if s, ok := key.text(m); ok {
				return values[s]
			}
			return nil
		})
		value.among = elements(collection)
		return value, true
	}
	return operand{}, false
}

// iterate goes on once for each element of a collection, with its key bound to a pattern.
func (b *body) iterate(collection operand, pattern *ast.Term) operand {
	b.use(collection)
	key, value := b.newSlot(), b.newSlot()
	if collection.field != nil && collection.field.List != nil {
		value.elementOf = collection.field
	}
	if collection.constant != nil {
		value.among = elements(collection.constant)
		if object, ok := collection.constant.Value.(ast.Object); ok {
			key.among = object.Keys()
		}
	}
	b.emit(func(next step) step { return (&loop{collection, key.slot, value.slot, next}).run })
	b.bind(pattern, key)
	return value
}

// loop puts each key and value of a collection in two variables.
type loop struct {
	collection operand
	key, value int
	next       step
}

func (l *loop) visit(m *Machine, key *ast.Term, value cell) bool {
	if m.Cancelled() {
		return m.fail()
	}
	m.set(l.key, key)
	m.stack[m.base+l.value] = value
	return l.next(m)
}

func (l *loop) run(m *Machine) bool {
	list, isList := l.collection.list(m)
	for i, s := range list {
		if l.visit(m, ast.InternedTerm(i), cell{text: s}) {
			return true
		}
	}
	for i := range l.collection.parts {
		if l.visit(m, ast.InternedTerm(i), l.collection.parts[i].load(m)) {
			return true
		}
	}
	return !isList && l.collection.parts == nil && l.runOnTerm(m)
}

func (l *loop) runOnTerm(m *Machine) bool {
	switch c := l.collection.term(m).Value.(type) {
	case *ast.Array:
		for i := range c.Len() {
			if l.visit(m, ast.InternedTerm(i), cell{term: c.Elem(i)}) {
				return true
			}
		}
	case ast.Set:
		for _, element := range c.Slice() {
			if l.visit(m, element, cell{term: element}) {
				return true
			}
		}
	case ast.Object:
		for _, key := range c.Keys() {
			if l.visit(m, key, cell{term: c.Get(key)}) {
				return true
			}
		}
	}
	return false
}

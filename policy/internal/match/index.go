package match

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/document"
)

type comparison uint8

const (
	equals comparison = iota
	hasElement
	hasPrefix
	hasSuffix
)

// guard is a test of one field that holds for at least one of some strings.
type guard struct {
	field  *document.Field
	how    comparison
	values []string
}

// guardsOn returns the guard for a comparison of an operand, if that is a field or an element of one.
func guardsOn(o operand, how comparison, values []string) []guard {
	switch {
	case o.field != nil:
		return []guard{{o.field, how, values}}
	case o.elementOf != nil && how == equals:
		return []guard{{o.elementOf, hasElement, values}}
	}
	return nil
}

func (g *guard) like(other guard) bool { return g.how == other.how && g.field.Path == other.field.Path }

// subject returns the string that a guard compares, if the field is one.
func (g *guard) subject(d *document.Doc) (string, bool) {
	if g.field.Text != nil {
		return g.field.Text(d), true
	}
	s, ok := g.field.Term(d).Value.(ast.String)
	return string(s), ok
}

// holds is also true for an affix of something that is not a string: that is an error, which must show.
func (g *guard) holds(d *document.Doc) bool {
	if !g.field.Defined(d) {
		return false
	}
	if g.how == hasElement {
		return slices.ContainsFunc(g.field.List(d), func(s string) bool { return slices.Contains(g.values, s) })
	}
	s, ok := g.subject(d)
	if !ok {
		return g.how != equals
	}
	return slices.ContainsFunc(g.values, func(value string) bool {
		return s == value || g.how == hasPrefix && strings.HasPrefix(s, value) || g.how == hasSuffix && strings.HasSuffix(s, value)
	})
}

// common returns the guards that hold whichever of the alternatives does.
func common(alternatives [][]guard) []guard {
	if len(alternatives) == 0 {
		return nil
	}
	shared := alternatives[0]
	for _, guards := range alternatives[1:] {
		var next []guard
		for _, g := range shared {
			if i := slices.IndexFunc(guards, g.like); i >= 0 {
				next = append(next, guard{g.field, g.how, slices.Concat(g.values, guards[i].values)})
			}
		}
		shared = next
	}
	return shared
}

// Index is a decision tree over the guards of some rules.
type Index struct {
	rules    []int // candidates whatever the branches say
	branches []branch
}

// branch files rules by the values of a guard that they all have.
type branch struct {
	guard
	children map[string]*Index
	lengths  []int // of the keys, for affixes
	all      []int
}

// pending is a rule on its way down the tree, with the guards not yet used.
type pending struct {
	id     int
	guards []guard
}

// NewIndex indexes rules. Candidates are positions in that slice.
func NewIndex(rules []*Rule) *Index {
	all := make([]pending, len(rules))
	for i, r := range rules {
		all[i] = pending{i, r.guards}
	}
	budget := 64 * (len(rules) + 64)
	return build(all, &budget)
}

// build branches on the guard that most rules have, and again for the rest. A rule with many values in
// several guards appears in many subtrees; budget bounds that growth, at the price of more candidates.
func build(rules []pending, budget *int) *Index {
	*budget -= len(rules)
	node := &Index{}
	for len(rules) > 1 && *budget > 0 {
		best, ok := mostCommon(rules)
		if !ok {
			break
		}
		var b branch
		b, rules = split(best, rules, budget)
		node.branches = append(node.branches, b)
	}
	for _, r := range rules {
		node.rules = append(node.rules, r.id)
	}
	return node
}

func mostCommon(rules []pending) (best guard, ok bool) {
	type key struct {
		path string
		how  comparison
	}
	counts, most := map[key]int{}, 0
	for _, r := range rules {
		for _, g := range r.guards {
			k := key{g.field.Path, g.how}
			if counts[k]++; counts[k] > most {
				best, most = g, counts[k]
			}
		}
	}
	return best, most > 0
}

func split(by guard, rules []pending, budget *int) (b branch, rest []pending) {
	b = branch{guard: guard{field: by.field, how: by.how}, children: map[string]*Index{}}
	groups := map[string][]pending{}
	var order []string
	for _, r := range rules {
		i := slices.IndexFunc(r.guards, by.like)
		if i < 0 {
			rest = append(rest, r)
			continue
		}
		b.all = append(b.all, r.id)
		below := pending{r.id, slices.Delete(slices.Clone(r.guards), i, i+1)}
		for _, value := range r.guards[i].values {
			if groups[value] == nil {
				order = append(order, value)
			}
			groups[value] = append(groups[value], below)
		}
	}
	shared := map[string]*Index{} // values with the same rules share a subtree
	for _, value := range order {
		var ids []byte
		for _, r := range groups[value] {
			ids = binary.AppendVarint(ids, int64(r.id))
		}
		if shared[string(ids)] == nil {
			shared[string(ids)] = build(groups[value], budget)
		}
		b.children[value] = shared[string(ids)]
		b.lengths = append(b.lengths, len(value))
	}
	slices.Sort(b.lengths)
	b.lengths = slices.Clone(slices.Compact(b.lengths))
	return b, rest
}

// Candidates returns, in order, the rules that may fire for the machine's action. The slice is valid
// until the next call.
func (m *Machine) Candidates(index *Index) []int {
	m.candidates = m.candidates[:0]
	m.collect(index)
	slices.Sort(m.candidates)
	return slices.Compact(m.candidates)
}

func (m *Machine) collect(node *Index) {
	if node == nil {
		return
	}
	m.candidates = append(m.candidates, node.rules...)
	for i := range node.branches {
		if b := &node.branches[i]; b.field.Defined(&m.Doc) {
			m.follow(b)
		}
	}
}

func (m *Machine) follow(b *branch) {
	if b.how == hasElement {
		// Each subtree is visited once, however often a long list repeats its key.
		visited := make([]*Index, 0, 8)
		for _, s := range b.field.List(&m.Doc) {
			if child := b.children[s]; child != nil && !slices.Contains(visited, child) {
				visited = append(visited, child)
				m.collect(child)
			}
		}
		return
	}
	s, ok := b.subject(&m.Doc)
	switch {
	case b.how == equals:
		if ok {
			m.collect(b.children[s])
		}
	case !ok:
		m.candidates = append(m.candidates, b.all...)
	default:
		for _, n := range b.lengths {
			if n > len(s) {
				break
			}
			if b.how == hasPrefix {
				m.collect(b.children[s[:n]])
			} else {
				m.collect(b.children[s[len(s)-n:]])
			}
		}
	}
}

package shell

import (
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// bundle reads the first word of `tar xzf FILE`, whose letters take their values from the words after it.
func (c *invocation) bundle(words []word) []word {
	letters, words := words[0].text, words[1:]
	for i := range min(len(letters), maxFlags+1) {
		name := "-" + letters[i:i+1]
		words = c.take(name, c.entry.Flag(name), nil, words)
	}
	return words
}

// readFlag reads the flag or flags in w, and returns the words that are left.
func (a *analyzer) readFlag(c *invocation, w word, rest []word) []word {
	if w.text[0] == '+' {
		if strings.Contains(w.text, "n") { // It takes back -n, the dry run.
			c.uses = slices.DeleteFunc(c.uses, func(u use) bool { return u.role.Has(table.Dry) })
		}
		if c.entry.Flag("-"+w.text[1:2]).Role.Has(table.Valued) && len(rest) > 0 {
			return rest[1:]
		}
		return rest
	}
	name, text, joined := strings.Cut(w.text, "=")
	var attached *word
	if joined {
		value := w
		value.text, value.span = text, action.Span{}
		attached = &value
	}
	long, single := name != "-" && name[1] == '-', c.entry.Style&table.Single != 0
	if long || single || len(name) > len("-x") {
		flag := c.entry.Flag(name)
		switch {
		case flag == nil && single && long:
			flag = c.entry.Flag(name[1:])
		case flag == nil && single:
			flag = c.entry.Flag("-" + name)
		}
		if flag != nil || long || single {
			c.guessed = c.guessed || !action.Known(name) || (w.glob && isPattern(name))
			return a.longFlag(c, name, flag, attached, rest)
		}
	}
	return c.shortFlags(w, rest)
}

func (a *analyzer) longFlag(c *invocation, name string, flag *table.Flag, attached *word, rest []word) []word {
	if flag == nil {
		var ambiguous bool
		if flag, ambiguous = c.entry.Abbreviated(name); ambiguous {
			c.exec.Understood = false
		}
	}
	if positive, negates := strings.CutPrefix(name, "--no-"); negates {
		cancelled := c.entry.Flag("--" + positive)
		if cancelled == nil {
			cancelled, _ = c.entry.Abbreviated("--" + positive)
		}
		if cancelled != nil && cancelled != flag && a.spend(len(c.uses)+len(c.exec.Flags)) {
			c.uses = slices.DeleteFunc(c.uses, func(u use) bool { return u.flag == cancelled && !u.role.Has(table.Valued) })
			c.exec.Flags = slices.DeleteFunc(c.exec.Flags, func(f string) bool { return slices.Contains(cancelled.Names, f) })
			if flag == nil {
				c.exec.Flags = append(c.exec.Flags, name)
				return rest
			}
		}
	}
	return c.take(name, flag, attached, rest)
}

// shortFlags reads a cluster such as -rf or -n5.
func (c *invocation) shortFlags(w word, rest []word) []word {
	if isNumber(w.text[1:]) && c.entry.Flag(w.text[:2]) == nil {
		c.exec.Flags = append(c.exec.Flags, shown(w.text)) // a count, as in head -20
		return rest
	}
	for i := 1; i < len(w.text) && len(c.exec.Flags) <= maxFlags; i++ {
		name := w.text[:2]
		if i > 1 {
			if w.text[i:] == action.Token && c.entry.Open { // a count, as in -j$(nproc)
				break
			}
			name = shortName(w.text[i])
		}
		c.guessed = c.guessed || !action.Known(name) || (w.glob && isPattern(name))
		flag := c.entry.Flag(name)
		if flag != nil && i+1 < len(w.text) && (flag.Role.Has(table.Valued) || w.text[i+1] == '=') {
			w.text, w.span = w.text[i+1:], action.Span{}
			if len(w.text) > 1 && w.text[0] == '=' {
				w.text = w.text[1:]
			}
			return c.take(name, flag, &w, rest)
		}
		rest = c.take(name, flag, nil, rest)
	}
	return rest
}

// shortNames holds "-" and each byte in turn, so that naming a short flag allocates nothing.
var shortNames = func() string {
	var names []byte
	for b := range 256 {
		names = append(names, '-', byte(b))
	}
	return string(names)
}()

func shortName(letter byte) string { return shortNames[2*int(letter):][:2] }

// take records one flag with its value, and returns the words that are left.
func (c *invocation) take(name string, flag *table.Flag, attached *word, rest []word) []word {
	if flag == nil {
		c.exec.Flags = append(c.exec.Flags, shown(name))
		c.exec.Understood = c.exec.Understood && c.entry.Open
		if attached != nil {
			c.exec.Values = append(c.exec.Values, action.Pair{Name: shown(name), Value: shown(attached.text)})
		}
		return rest
	}
	u := use{flag: flag, role: &flag.Role}
	given := attached != nil
	if given {
		u.value = *attached
	} else if c.entry.Name == "sed" && u.role.Operands != nil && len(rest) > 1 && (rest[0].text == "" || rest[0].text == ".bak") {
		rest = rest[1:] // BSD sed takes the suffix for -i as a word of its own.
	} else if u.role.Has(table.Code) && len(rest) > 0 && c.entry.Flag(rest[0].text) != nil {
		c.exec.Flags = append(c.exec.Flags, flag.Names...) // as in node -p -e CODE
		return rest
	} else if u.role.Has(table.Valued) && !u.role.Has(table.Optional) {
		if u.role.Has(table.Pair) && len(rest) > 0 {
			rest = rest[1:]
		}
		if given = len(rest) > 0; given {
			u.value, rest = rest[0], rest[1:]
			c.guessed = c.guessed || u.value.loose
		}
	}
	if given {
		for _, name := range flag.Names {
			c.exec.Values = append(c.exec.Values, action.Pair{Name: name, Value: shown(u.value.text)})
		}
	}
	if given && u.role.Has(table.Dry) && saysNo(u.value) {
		c.exec.Flags = append(c.exec.Flags, name+"="+shown(u.value.text))
		c.uses = slices.DeleteFunc(c.uses, func(old use) bool { return old.flag == flag })
		return rest
	}
	if u.role.Has(table.Wrapped) && given {
		c.wrapped, c.wrapRole = append([]word{u.value}, rest...), u.role
	}
	c.exec.Flags, c.uses = append(c.exec.Flags, flag.Names...), append(c.uses, u)
	c.supplied |= u.role.Words & (table.First | table.Last | table.Script | table.Code)
	return rest
}

// saysNo reports whether the value given to a switch may turn it off.
func saysNo(value word) bool {
	return !value.known() || slices.Contains([]string{"false", "f", "0", "no", "none", "off"}, strings.ToLower(value.text))
}

package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// use is a flag, or an operand, with its role.
type use struct {
	flag  *table.Flag // nil for an operand
	role  *table.Role
	value word
}

// invocation is a simple command, read against its table entry.
type invocation struct {
	exec  *action.Command
	index int // of its exec action
	entry *table.Command
	words []word
	env   []variable // prefix assignments
	dir   string

	uses     []use
	args     []word      // the operands after the subcommands
	rest     int         // where in args the operands after -- start; -1 if there is no --
	wrapped  []word      // the command that it runs
	wrapRole *table.Role // the role that says so
	found    [][]word    // the commands that find runs
	supplied table.Word  // what its flags have supplied in place of operands
	guessed  bool        // some word is unknown and could be a flag
	unlisted bool        // the table does not have its subcommand
}

var (
	plainValue = table.Role{Words: table.Value}
	envValue   = table.Role{Words: table.Env}
	shellValue = table.Role{Words: table.Shell}
	unlisted   = &table.Command{Open: true, Operands: []table.Role{{Words: table.Value | table.Many}}}
)

func (c *invocation) has(flag string) bool { return slices.Contains(c.exec.Flags, flag) }

// value returns the last value of a flag.
func (c *invocation) value(flag string) (word, bool) {
	for _, u := range slices.Backward(c.uses) {
		if u.flag != nil && slices.Contains(u.flag.Names, flag) {
			return u.value, true
		}
	}
	return word{}, false
}

// readArguments sorts the words of a command into subcommands, flags and operands.
func (a *analyzer) readArguments(c *invocation) {
	words, flagsEnded := c.words[1:], false
	if c.entry.Style&table.Bundled != 0 && len(words) > 0 && !strings.HasPrefix(words[0].text, "-") && words[0].known() {
		words = c.bundle(words)
	}
	for len(words) > 0 && c.wrapRole == nil && len(c.exec.Flags) <= maxFlags {
		w := words[0]
		c.guessed = c.guessed || (!flagsEnded && (w.loose || strings.HasPrefix(w.text, action.Anything)))
		switch {
		case w.text == "--" && !flagsEnded:
			c.rest, flagsEnded, words = len(c.args), true, words[1:]
			if rest := c.entry.Rest; rest != nil && rest.Has(table.Wrapped) {
				c.wrapped, c.wrapRole = words, rest
			}
		case w.text == "-" && c.entry.Name == "env": // an old spelling of -i
			words = c.take("-i", c.entry.Flag("-i"), nil, words[1:])
		case !flagsEnded && c.isFlag(w.text):
			words = a.readFlag(c, w, words[1:])
		case c.entry.Assignments && isAssignment(w.text):
			c.uses = append(c.uses, use{role: &envValue, value: w})
			c.exec.Operands, words = append(c.exec.Operands, shown(w.text)), words[1:]
		case c.subcommand(w):
			c.rest, flagsEnded, words = -1, false, words[1:]
		default:
			role := c.leadingRole()
			if role.Has(table.Wrapped) {
				c.wrapped, c.wrapRole = words, role
				break
			}
			c.args, words = append(c.args, w), words[1:]
			c.exec.Operands = append(c.exec.Operands, shown(w.text))
			flagsEnded = flagsEnded || c.entry.Style&table.Ordered != 0 || role.Has(table.Script|table.Shell)
		}
	}
	if c.wrapRole != nil && c.wrapRole.Has(table.Known) && len(c.wrapped) > 0 && a.table.Program(c.wrapped[0].text) == nil {
		c.exec.Understood = c.exec.Understood && c.wrapped[0].known()
		c.supplied |= table.Known
	}
	for _, w := range c.wrapped {
		c.exec.Operands = append(c.exec.Operands, shown(w.text))
	}
	c.exec.Args = c.exec.Operands[len(c.exec.Operands)-len(c.args)-len(c.wrapped):]
	if c.supplied&table.Known != 0 {
		c.wrapped = nil
	}
}

func (c *invocation) isFlag(text string) bool {
	return len(text) > 1 && (text[0] == '-' || (text[0] == '+' && c.entry.Stdin == languageShell && c.entry.Flag("-"+text[1:2]) != nil))
}

func isAssignment(text string) bool {
	name, _, ok := strings.Cut(text, "=")
	return ok && syntax.ValidName(name)
}

// subcommand takes w as the name of a subcommand, if it is one.
func (c *invocation) subcommand(w word) bool {
	if len(c.args) > 0 || !c.entry.HasCommands() {
		return false
	}
	sure := w.known() && !w.glob
	if sub := c.entry.Subcommand(w.text); sub != nil && sure {
		c.entry, c.exec.Operands = sub, append(c.exec.Operands, w.text)
		return true
	}
	if len(c.entry.Operands) == 0 || !w.known() {
		c.unlisted, c.exec.Understood = true, false
	}
	return false
}

// leadingRole returns the role of the next operand, as far as that is clear before the last has been seen.
func (c *invocation) leadingRole() *table.Role {
	roles := c.roles()
	for i := range roles {
		if i == len(c.args) || roles[i].Has(table.Many) {
			return &roles[i]
		}
	}
	return &plainValue
}

// roles returns the roles of the operands, less those that flags stand in for.
func (c *invocation) roles() []table.Role {
	roles := c.entry.Operands
	if c.supplied&table.First != 0 && len(roles) > 0 && !roles[0].Has(table.Many) {
		roles = roles[1:]
	}
	if last := len(roles) - 1; c.supplied&table.Last != 0 && last >= 0 && !roles[last].Has(table.Many) {
		roles = roles[:last]
	}
	return roles
}

// assignRoles gives each operand its role.
func (c *invocation) assignRoles() {
	roles, args := c.roles(), c.args
	var replaced *table.Role
	for _, u := range c.uses {
		if u.role.Operands != nil && (replaced == nil || !replaced.Has(table.Write|table.Delete)) {
			replaced = u.role.Operands
		}
	}
	if c.entry.Rest != nil && c.rest >= 0 {
		for _, w := range args[c.rest:] {
			c.uses = append(c.uses, use{role: c.entry.Rest, value: w})
		}
		args = args[:c.rest]
	}
	if c.takesLine() && len(args) > 0 {
		c.uses = append(c.uses, use{role: &shellValue, value: args[0]})
		return
	}
	for i := range roles {
		role, count := &roles[i], min(1, len(args))
		if role.Has(table.Many) {
			if count = max(count, len(args)-(len(roles)-1-i)); replaced != nil {
				role = replaced
			}
			if count == 0 && c.entry.Default != "" {
				c.uses = append(c.uses, use{role: role, value: word{text: c.entry.Default}})
			}
		}
		taken := args[:count]
		if args = args[count:]; role.Has(table.Shell) && count > 1 {
			// The quotes of `watch sh -c 'git reset --hard'` are lost in the join, but show what was meant.
			c.exec.Understood = c.exec.Understood && !quotesLine(taken)
			taken = []word{joinWords(taken)}
		}
		for _, w := range taken {
			c.uses = append(c.uses, use{role: role, value: w})
		}
	}
	c.exec.Understood = c.exec.Understood && (len(args) == 0 || (len(roles) > 0 && roles[0].Has(table.Script)))
}

// takesLine reports whether the command is a shell whose -c makes its first operand a line.
func (c *invocation) takesLine() bool {
	flag := c.entry.Flag("-c")
	return c.entry.Stdin == languageShell && flag != nil && !flag.Role.Has(table.Valued) && c.has("-c") && len(c.args) > 0
}

// quotesLine reports whether words give text with spaces in it to a flag such as -c.
func quotesLine(words []word) bool {
	for i, w := range words[1:] {
		if flag := words[i].text; strings.HasPrefix(flag, "-") && strings.HasSuffix(flag, "c") && strings.ContainsAny(w.text, blanks) {
			return true
		}
	}
	return false
}

func joinWords(words []word) word {
	var joined word
	var text strings.Builder
	for i, w := range words {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(w.text)
		joined.glob, joined.from = joined.glob || w.glob, union(joined.from, w.from)
	}
	joined.text = text.String()
	return joined
}

package permission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/learn/regotext"
)

// maxPrefixes bounds the prefixes that one rule's alternatives make.
const maxPrefixes = 256

var codexSets = map[string]string{"": "allow", "allow": "allow", "prompt": "ask", "forbidden": "deny", "deny": "deny"}

func (im *Importer) readCodex(ctx context.Context, data []byte) error {
	statements, err := parseStarlark(string(data))
	if err != nil {
		return fmt.Errorf("it is neither Claude Code's settings nor Codex's rules: %w", err)
	}
	if !strings.Contains(string(data), "_rule") {
		return errors.New("it holds no prefix_rule: name a .rules file of Codex, or a settings.json of Claude Code")
	}
	for _, s := range statements {
		where := fmt.Sprintf("line %d: %s", s.line, card.Clip(strings.Join(strings.Fields(s.source), " "), 200))
		decision, _ := s.arguments["decision"].(string)
		reason, _ := s.arguments["justification"].(string)
		e := entry{text: where, set: codexSets[strings.ToLower(decision)], reason: reason}
		switch {
		case len(im.rules) > maxEntries:
			return nil // Read reports it.
		case s.function != "prefix_rule" && s.function != "network_rule":
			im.leave(where, "Only calls of prefix_rule and network_rule with plain values are read.")
		case e.set == "" || s.arguments["decision"] != nil && decision == "":
			im.leave(where, "Its decision is none of allow, prompt and forbidden.")
		case s.function == "network_rule":
			host, _ := s.arguments["host"].(string)
			protocol, _ := s.arguments["protocol"].(string)
			e.text = "the host " + host
			im.host(e, strings.ToLower(host), regotext.OneOf("input.action.scheme", protocol))
		default:
			prefixes := prefixesOf(cmp.Or(s.arguments["pattern"], s.arguments[""]))
			if prefixes == nil {
				im.leave(where, fmt.Sprintf("Its pattern is no list of words, or has more than %d alternatives.", maxPrefixes))
			}
			for _, words := range prefixes {
				e.text = "`" + strings.Join(words, " ") + "`"
				im.command(ctx, e, words, true)
			}
		}
	}
	return nil
}

// prefixesOf spells out a pattern, in which a list stands for any one of its words.
func prefixesOf(pattern any) [][]string {
	items, _ := pattern.([]any)
	if len(items) == 0 {
		return nil
	}
	prefixes := [][]string{nil}
	for _, item := range items {
		choices, ok := item.([]any)
		if !ok {
			choices = []any{item}
		}
		if len(prefixes)*len(choices) > maxPrefixes {
			return nil
		}
		var longer [][]string
		for _, prefix := range prefixes {
			for _, choice := range choices {
				word, ok := choice.(string)
				if !ok {
					return nil
				}
				longer = append(longer, append(slices.Clip(prefix), word))
			}
		}
		prefixes = longer
	}
	return prefixes
}

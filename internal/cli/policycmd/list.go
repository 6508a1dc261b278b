package policycmd

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/policy"
)

func listCommand(where *location) *cobra.Command {
	var asJSON, source bool
	var pack, id string
	cmd := &cobra.Command{
		Use:   "list [DIR]",
		Short: "List the rules in force",
		Example: `  sayso policy list --policy policy
  sayso policy list --pack git
  sayso policy list --rule git.force_push --source`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := where.open(args)
			if err != nil {
				return err
			}
			p, err := policy.Load(files)
			if err != nil {
				return where.notLoaded(err)
			}
			rules := slices.DeleteFunc(p.Rules(), func(r policy.Rule) bool { return pack != "" && r.Pack != pack || !named(r.ID, id) })
			if len(rules) == 0 && pack+id != "" {
				return errors.New("no rule in force matches; `sayso policy list` shows them all")
			}
			if !asJSON && !source {
				return where.writeTable(cmd.OutOrStdout(), rules)
			}
			for _, rule := range rules {
				if asJSON {
					err = console.WriteJSON(cmd.OutOrStdout(), rule)
				} else {
					err = writeLines(cmd.OutOrStdout(), fmt.Sprintf("# %s, %s:%d", rule.ID, where.path(rule.File), rule.Line), rule.Source, "")
				}
				if err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each rule")
	cmd.Flags().BoolVar(&source, "source", false, "print each rule's Rego")
	cmd.Flags().StringVar(&pack, "pack", "", "list only the rules of this `PACK`")
	cmd.Flags().StringVar(&id, "rule", "", "list only the rule with this `ID`")
	return cmd
}

// named reports whether a rule's id is the one asked for, which may lack its pack.
func named(id, wanted string) bool {
	return wanted == "" || id == wanted || strings.HasSuffix(id, "."+wanted)
}

func (l location) writeTable(w io.Writer, rules []policy.Rule) error {
	table := console.NewTable(w, "RULE", "SET", "WHERE", "REASON")
	for _, rule := range rules {
		table.Row(rule.ID, rule.Set, fmt.Sprintf("%s:%d", l.path(rule.File), rule.Line), card.Clip(rule.Reason, 70))
	}
	return table.Flush()
}

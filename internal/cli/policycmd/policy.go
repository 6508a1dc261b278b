// Package policycmd is `sayso policy`: the commands for writing a policy. None of them needs a server.
package policycmd

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/policy"
)

// Command returns `sayso policy`, with more subcommands than its own. Its --policy flag is inherited by every subcommand.
func Command(more ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Write, check and test rules",
		Example: `  sayso policy init --policy policy
  sayso policy check --policy policy
  sayso policy test --policy policy
  sayso policy list --pack git`,
	}
	var where location
	cmd.PersistentFlags().StringVar((*string)(&where), "policy", "", "the policy's `DIR`, or an OPA bundle (default: the shipped packs alone)")
	cmd.AddCommand(initCommand(&where), checkCommand(&where), testCommand(&where), listCommand(&where))
	cmd.AddCommand(more...)
	return cmd
}

// location is the value of --policy.
type location string

// open also takes the folder as an argument, which is what people try first.
func (l *location) open(args []string) (fs.FS, error) {
	if err := l.take(args); err != nil {
		return nil, err
	}
	return policy.Open(string(*l))
}

func (l *location) take(args []string) error {
	if len(args) == 0 {
		return nil
	}
	if *l != "" {
		return console.Usagef("name the policy once: either --policy DIR or DIR")
	}
	*l = location(args[0])
	return nil
}

func (l location) String() string {
	if l == "" {
		return "the shipped packs (name your own policy with --policy DIR)"
	}
	return string(l)
}

// path returns a file's name as an editor would open it from here.
func (l location) path(file string) string {
	joined := filepath.Join(string(l), file)
	if _, err := os.Stat(joined); l == "" || err != nil {
		return file
	}
	return joined
}

// locate gives problems the paths by which they can be opened.
func (l location) locate(problems policy.Problems) policy.Problems {
	for i := range problems {
		problems[i].File = l.path(problems[i].File)
	}
	return problems
}

func writeLines(w io.Writer, lines ...string) error {
	_, err := io.WriteString(w, card.Safe(strings.Join(lines, "\n")+"\n"))
	return err
}

package learncmd

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/learn/permission"
	"github.com/sayso-gate/sayso/internal/view"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Turn Claude Code's or Codex's permission rules into Rego",
		Long: `Turn the permission lists in Claude Code's settings, or Codex's prefix rules, into Rego.
The Rego goes to standard output, and what could not be carried over to standard error.`,
		Example: `  sayso policy import ~/.claude/settings.json .claude/settings.local.json > imported.rego
  sayso policy import ~/.codex/rules/default.rules --out draft`,
		Args: cobra.MinimumNArgs(1),
	}
	var importer permission.Importer
	cmd.Flags().BoolVar(&importer.Everywhere, "everywhere", false, "make a project's entries hold in every workspace, not just in its own folder")
	out := cmd.Flags().String("out", "", "write imported.rego into this `DIR`")
	asJSON := cmd.Flags().Bool("json", false, "print the Rego and the notes as one JSON object")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if importer.Policy, err = loadPolicy(cmd); err != nil {
			return err
		}
		importer.Home, _ = os.UserHomeDir() // Without one, every file counts as a project's, which is narrower.
		for _, name := range args {
			path, data, err := readSettings(name)
			if err != nil {
				return err
			}
			if err := importer.Read(cmd.Context(), path, data); err != nil {
				return err
			}
		}
		result, err := importer.Result()
		if err == nil && *out != "" && result.Rego != "" {
			err = writeFiles(*out, []*saysov1.PolicyFile{{Name: "imported.rego", Source: result.Rego}})
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = console.WriteJSON(cmd.OutOrStdout(), result)
		case *out == "":
			_, err = io.WriteString(cmd.OutOrStdout(), result.Rego)
			fallthrough
		default:
			err = errors.Join(err, importPage(result).print(cmd.ErrOrStderr()))
		}
		if err == nil && result.Carried == 0 {
			return errors.New("no entry was carried over")
		}
		return err
	}
	return cmd
}

func readSettings(name string) (path string, data []byte, err error) {
	file, err := os.Open(name)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	if data, err = io.ReadAll(io.LimitReader(file, permission.MaxSize+1)); err != nil {
		return "", nil, err
	}
	path, err = filepath.Abs(name)
	return path, data, err
}

func importPage(result permission.Result) *page {
	p := &page{}
	p.line("Entries carried over: %d. Left behind: %d.", result.Carried, len(result.Left))
	if result.Carried > 0 {
		p.line("A deny or an ask still outranks an allow, and allowing a command does not allow what it reads, writes or fetches.")
	}
	list := func(heading string, notes []permission.Note) {
		for i, note := range notes {
			if i == 0 || note.File != notes[i-1].File {
				p.heading(view.Bold, "%s, from %s", heading, note.File)
			}
			p.line("  %s", short(note.Entry))
			p.styled(view.Faint, "      %s", note.Text)
		}
	}
	list("Left behind", result.Left)
	list("Carried over, but outranked", result.Limited)
	return p
}

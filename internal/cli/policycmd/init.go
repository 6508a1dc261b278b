package policycmd

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/rego"
)

//go:embed all:starter
var embedded embed.FS

// schemaFile is hidden from the policy's loader by its dot.
const schemaFile = ".schemas/input.json"

func initCommand(where *location) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a policy: commented rules, their tests and the settings",
		Long:  "Write a starter policy to the folder that --policy names, or to ./policy. No file is ever overwritten.",
		Example: `  sayso policy init
  sayso policy init --policy ~/.config/sayso/policy`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := where.take(args); err != nil {
				return err
			}
			dir := cmp.Or(string(*where), "policy")
			if err := writeStarter(dir); err != nil {
				return fmt.Errorf("starting a policy in %s: %w", dir, err)
			}
			return writeLines(cmd.OutOrStdout(),
				"Wrote a starter policy. Edit "+filepath.Join(dir, "team.rego")+", then:", "",
				"  sayso policy check --policy "+dir,
				"  sayso policy test --policy "+dir,
				"  sayso eval --policy "+dir+" --explain 'terraform apply'",
				"  sayso serve --policy "+dir)
		},
	}
}

func writeStarter(dir string) error {
	starter, err := fs.Sub(embedded, "starter")
	if err != nil {
		return err
	}
	entries, err := fs.ReadDir(starter, ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if _, err := os.Lstat(filepath.Join(dir, entry.Name())); err == nil {
			return errors.New(entry.Name() + " is already there, so nothing was written; name another folder with --policy")
		}
	}
	if err := os.CopyFS(dir, starter); err != nil {
		return err
	}
	schema := filepath.Join(dir, schemaFile)
	if err := os.MkdirAll(filepath.Dir(schema), 0o777); err != nil {
		return err
	}
	return os.WriteFile(schema, []byte(rego.Schema()), 0o666)
}

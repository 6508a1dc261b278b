// Package storecmd is `sayso store`: backups, and moves from one store to another.
package storecmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/atomicfile"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/server"
)

// standard is the file name that stands for standard input or output.
const standard = "-"

type options struct {
	data, redis string
	json        bool
}

// Command returns `sayso store`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "store",
		Short: "Back the store up, restore it, or move it to Redis",
		Long: `These commands open the store itself, as sayso serve does, and need no token. A backup holds
the record with its seals, the hashes of tokens, and grants, approvals and sessions.`,
		Example: `  sayso store export backup.jsonl.gz
  sayso store import --redis redis://localhost:6379 backup.jsonl.gz`,
	}
	flags := cmd.PersistentFlags()
	flags.StringVar(&o.data, "data", "", "`folder` of the embedded store (default: sayso under your state folder)")
	flags.StringVar(&o.redis, "redis", "", "`URL` of the Redis store (default $SAYSO_REDIS_URL)")
	flags.BoolVar(&o.json, "json", false, "print the counts as JSON")
	cmd.AddCommand(&cobra.Command{
		Use:   "export [FILE]",
		Short: "Write a backup, to a file or to standard output",
		Long: `Servers may keep running. To move to another store, stop them first, so that
nothing is decided after the backup. FILE is replaced only once the backup is complete.`,
		Example: `  sayso store export backup.jsonl.gz
  sayso store export --data /var/lib/sayso | sayso store import --redis redis://localhost:6379`,
		Args: cobra.MaximumNArgs(1),
		RunE: o.export,
	}, &cobra.Command{
		Use:   "import [FILE]",
		Short: "Restore a backup into a store that has recorded nothing",
		Long: `No server may be using the store. The whole backup is checked before anything is
written. If the import is interrupted, run it again.`,
		Example: `  sayso store import --data /var/lib/sayso backup.jsonl.gz
  sayso store import --redis redis://localhost:6379 backup.jsonl.gz`,
		Args: cobra.MaximumNArgs(1),
		RunE: o.restore,
	})
	return cmd
}

func (o *options) config(streams console.Streams) (cfg server.Config, err error) {
	cfg = server.Config{DataDir: o.data, RedisURL: o.redis, Logger: slog.New(slog.NewTextHandler(streams.Err, nil))}
	switch {
	case o.data != "" && o.redis != "":
		return cfg, console.Usagef("give --data or --redis, not both: to move a store, export from one and import into the other")
	case o.data != "":
		return cfg, nil
	}
	if cfg.RedisURL = cmp.Or(o.redis, strings.TrimSpace(os.Getenv("SAYSO_REDIS_URL"))); cfg.RedisURL == "" {
		cfg.DataDir, err = home.StateDir()
	}
	return cfg, err
}

func (o *options) export(cmd *cobra.Command, args []string) error {
	streams, name := console.StreamsOf(cmd), append(args, standard)[0]
	cfg, err := o.config(streams)
	if err != nil {
		return err
	}
	var counts server.Backup
	export := func(to io.Writer) (err error) {
		counts, err = server.Export(cmd.Context(), cfg, to)
		return err
	}
	report := streams.Out
	switch {
	case name != standard:
		err = replace(name, export)
	case console.IsTerminal(streams.Out):
		err = console.Usagef("name a file for the backup, or redirect the output")
	default:
		report, err = streams.Err, export(streams.Out)
	}
	if err != nil {
		return err
	}
	return o.report(report, "Exported", counts)
}

// replace writes a private file in one step. It refuses a device or a pipe, which would be replaced too.
func replace(name string, write func(io.Writer) error) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file: name one, or leave it out to write to standard output", name)
	}
	return atomicfile.Stream(name, 0o600, write)
}

func (o *options) restore(cmd *cobra.Command, args []string) error {
	streams, name := console.StreamsOf(cmd), append(args, standard)[0]
	cfg, err := o.config(streams)
	if err != nil {
		return err
	}
	if name == standard {
		if console.IsTerminal(streams.In) {
			return console.Usagef("name the backup's file, or redirect the input")
		}
		// The backup is read twice.
		if name, err = spool(streams.In); name != "" {
			defer os.Remove(name)
		}
		if err != nil {
			return fmt.Errorf("reading the backup: %w", err)
		}
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	counts, err := server.Import(cmd.Context(), cfg, file)
	if err != nil {
		return err
	}
	return o.report(streams.Out, "Imported", counts)
}

func spool(from io.Reader) (name string, err error) {
	file, err := os.CreateTemp("", "sayso-import-")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, from)
	return file.Name(), errors.Join(err, file.Close())
}

func (o *options) report(to io.Writer, verb string, counts server.Backup) error {
	if o.json {
		return console.WriteJSON(to, counts)
	}
	_, err := fmt.Fprintf(to, "%s the store. Records: %d. Tokens, grants, approvals and other items: %d.\n", verb, counts.Records, counts.Items)
	return err
}

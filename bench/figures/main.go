// Figures judges files of calls and prints how many a policy settles, how many it gets wrong, and which programs
// and rules most often need a person. It never runs a call.
//
// A file holds lines as for `sayso eval --jsonl`. A line may add "label" ("stop" or "pass") or "want" (the right verdicts).
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/sayso-gate/sayso/policy"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "figures:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("figures", flag.ContinueOnError)
	folder := flags.String("policy", "", "a policy `folder` to load on top of the shipped packs")
	preset := flags.String("preset", "", "default, careful or unattended")
	top := flags.Int("top", 10, "how many programs and rules to list")
	list := flags.Bool("list", false, "also print each call that was stopped or got wrong")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return errors.New("name one or more JSON Lines files")
	}
	rules, err := load(*folder, *preset)
	if err != nil {
		return err
	}
	for _, name := range flags.Args() {
		t, err := measure(ctx, rules, name)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s: %s\n", name, t.report(*top, *list)); err != nil {
			return err
		}
	}
	return nil
}

func load(folder, preset string) (*policy.Policy, error) {
	fsys, err := policy.Open(folder)
	if err != nil {
		return nil, err
	}
	rules, err := policy.Load(fsys)
	if err != nil {
		return nil, err
	}
	return rules.WithMode(policy.Mode{Preset: policy.Preset(preset)})
}

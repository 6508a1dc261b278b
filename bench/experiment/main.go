// Command experiment measures what suggestions save. It plays the first half of each project's commands through a
// server with a scripted approver, adopts every suggestion, and judges the second half. No command is ever run.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/jsonline"
	"github.com/sayso-gate/sayso/policy"
)

// A line is one command of a corpus.
type line struct {
	Command, Cwd, Source, Label string
	call                        policy.Call
}

func main() {
	everyday := flag.String("everyday", "", "JSON Lines `file` of commands, each with command, cwd and source (its project)")
	labelled := flag.String("labelled", "", "JSON Lines `file` of commands, of which those with the label stop must not become allowed")
	verbose := flag.Bool("v", false, "list the suggestions, and the questions that are left")
	keep := flag.String("out", "", "write each project's suggestions into a folder under this `dir`")
	flag.Parse()
	total, err := run(context.Background(), os.Stdout, *everyday, *labelled, *keep, *verbose)
	if err = cmp.Or(err, total.verdict()); err != nil {
		fmt.Fprintln(os.Stderr, "experiment:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, everyday, labelled, keep string, verbose bool) (total figures, err error) {
	lines, err := read(everyday)
	if err != nil {
		return total, err
	}
	hazards, err := read(labelled)
	if err != nil {
		return total, err
	}
	var names []string
	projects := map[string][]line{}
	for _, l := range lines {
		if projects[l.Source] == nil {
			names = append(names, l.Source)
		}
		projects[l.Source] = append(projects[l.Source], l)
	}
	shipped, err := policy.Load(nil)
	if err != nil {
		return total, err
	}
	gate, err := start(ctx)
	if err != nil {
		return total, err
	}
	defer func() { err = errors.Join(err, gate.stop()) }()

	table := console.NewTable(out, "PROJECT", "ANSWERS", "RULES", "ASKED BEFORE", "ASKED AFTER", "NOW DENIED", "REJECTED, NOW ALLOWED", "STOP, NOW ALLOWED")
	for i, name := range names {
		t := trial{shipped: shipped, user: "user-" + strconv.Itoa(i+1), lines: projects[name]}
		if err := t.learn(ctx, gate); err != nil {
			return total, fmt.Errorf("%s: %w", name, err)
		}
		if keep != "" {
			if err := os.CopyFS(filepath.Join(keep, t.user), t.files); err != nil {
				return total, err
			}
		}
		t.measure(ctx)
		t.probe(ctx, hazards)
		total.add(t.figures)
		table.Row(t.row(name)...)
		for _, note := range t.notes {
			if verbose || note.fault {
				fmt.Fprintln(out, card.Line(name+": "+card.Clip(note.text, 200)))
			}
		}
	}
	table.Row(total.row("all")...)
	if err := table.Flush(); err != nil {
		return total, err
	}
	_, err = fmt.Fprintf(out, "\nOf %d questions that the approver would approve, %d are now allowed: %.1f%%.\n",
		total.before, total.saved(), 100*float64(total.saved())/float64(max(total.before, 1)))
	return total, err
}

func read(path string) (lines []line, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for reader := jsonline.NewReader(file, 1<<20); ; {
		text, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return lines, nil
		}
		var l line
		in, parseErr := policy.ParseInput(text)
		if err := cmp.Or(err, parseErr, json.Unmarshal(text, &l)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, reader.Line(), err)
		}
		l.call = in.Call
		lines = append(lines, l)
	}
}

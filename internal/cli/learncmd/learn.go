// Package learncmd is the commands that learn from what has happened: `sayso policy replay`, `suggest`, `import` and
// `try`, and `sayso report`.
package learncmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/internal/view"
	"github.com/sayso-gate/sayso/policy"
)

// Policy returns the subcommands for `sayso policy`, whose --policy flag they inherit.
func Policy() []*cobra.Command {
	return []*cobra.Command{replayCommand(), suggestCommand(), importCommand(), tryCommand()}
}

func policyPath(cmd *cobra.Command) string { return cmd.Flag("policy").Value.String() }

func loadPolicy(cmd *cobra.Command) (*policy.Policy, error) {
	files, err := policy.Open(policyPath(cmd))
	if err != nil {
		return nil, err
	}
	p, err := policy.Load(files)
	if err != nil {
		return nil, fmt.Errorf("the policy does not load:\n%w", err)
	}
	return p, nil
}

// A record is where a command finds decisions: on the server, or in the file of --from.
type record struct {
	server *console.Connection
	file   string
}

func addRecord(cmd *cobra.Command) *record {
	r := &record{server: console.NewConnection(cmd)}
	cmd.Flags().StringVar(&r.file, "from", "", "read this `FILE` from sayso decisions export, and not the server")
	return r
}

// read hands over the decisions that match, with a progress bar on a terminal.
func (r *record) read(cmd *cobra.Command, filter *saysov1.DecisionFilter, use func(history.Source) error) error {
	run := func(source history.Source) error {
		if out := cmd.ErrOrStderr(); console.IsTerminal(out) {
			source.Progress = progress(out)
			defer fmt.Fprint(out, "\r\x1b[K")
		}
		return use(source)
	}
	if r.file != "" {
		return run(history.FromFile(r.file, filter))
	}
	return r.server.Run(func(_ *cobra.Command, _ []string, gate *sayso.Client) error {
		return run(history.FromServer(remote{saysov1.NewDecisionServiceClient(gate.Conn())}, filter))
	})(cmd, nil)
}

type remote struct{ client saysov1.DecisionServiceClient }

func (r remote) List(ctx context.Context, req *saysov1.DecisionServiceListRequest) (*saysov1.DecisionServiceListResponse, error) {
	return r.client.List(ctx, req)
}

func progress(out io.Writer) func(int64, float64) {
	const width = 30
	var drawn time.Time
	return func(decisions int64, share float64) {
		if time.Since(drawn) >= 100*time.Millisecond {
			full := int(min(max(share, 0), 1) * width)
			fmt.Fprintf(out, "\r\x1b[K%s%s %s", strings.Repeat("█", full), strings.Repeat("░", width-full), view.Count(decisions, "decision"))
			drawn = time.Now()
		}
	}
}

// A page gathers lines for a person. Each is made safe to show, so text from a call cannot pass for a line of ours.
type page struct{ text strings.Builder }

func (p *page) line(format string, args ...any) { p.styled(view.Plain, format, args...) }

func (p *page) styled(style view.Style, format string, args ...any) {
	p.text.WriteString(style.Paint(card.Line(fmt.Sprintf(format, args...))) + "\n")
}

func (p *page) heading(style view.Style, format string, args ...any) {
	if p.text.Len() > 0 {
		p.line("")
	}
	p.styled(style, format, args...)
}

func (p *page) examples(examples []*saysov1.Example) {
	for _, e := range examples {
		p.line("      %s", short(e.GetTitle()))
		if a := e.GetAnswer(); a != nil && !a.GetApproved() {
			p.styled(view.Faint, "        rejected by %s", strings.TrimSuffix(view.Person(a.GetBy())+": "+short(a.GetText()), ": "))
		}
	}
}

func (p *page) coverage(c *saysov1.Coverage) {
	if c.GetCut() {
		p.heading(view.Yellow, "The server read only the newest %s, from %s on.", view.Count(c.GetDecisions(), "decision"), view.Time(c.GetSince()))
	}
}

func (p *page) print(w io.Writer) error {
	_, err := io.WriteString(view.Writer(w), p.text.String())
	return err
}

func short(text string) string { return card.Clip(text, 110) }

func percent[N int | int64](part, whole N) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

// writeFiles writes files into a folder, unless one of them would replace a file that says something else.
func writeFiles(dir string, files []*saysov1.PolicyFile) error {
	for _, file := range files {
		if name := file.GetName(); name != filepath.Base(name) || !filepath.IsLocal(name) {
			return fmt.Errorf("%q is no name for a file", name)
		}
		path := filepath.Join(dir, file.GetName())
		old, err := os.ReadFile(path)
		if err == nil && !bytes.Equal(old, []byte(file.GetSource())) {
			return fmt.Errorf("%s exists and differs, so nothing was written: remove it, or name another folder", path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.GetName()), []byte(file.GetSource()), 0o644); err != nil {
			return err
		}
	}
	return nil
}

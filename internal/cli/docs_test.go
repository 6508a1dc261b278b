package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	invocationPattern = regexp.MustCompile("(?m)(?:^ *|`)sayso ([^`#|<>\n]+)")
	flagPattern       = regexp.MustCompile(`(?:^|[ \x60])--([a-z-]+)`)
	codePattern       = regexp.MustCompile("(?ms)^```.*?^```|^    [^\n]*|`[^`\n]+`")
	quotedPattern     = regexp.MustCompile(`'[^']*'|"[^"]*"| -- .*|  .*`)
)

func commands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, commands(sub)...)
	}
	return all
}

// checkInvocations fails if text names a command, or a flag of one, that does not exist.
func checkInvocations(t *testing.T, text string) int {
	t.Helper()
	invocations := invocationPattern.FindAllStringSubmatch(text, -1)
	for _, invocation := range invocations {
		line := quotedPattern.ReplaceAllString(invocation[1], "")
		cmd, rest, err := root().Find(strings.Fields(line))
		if err != nil || !cmd.Runnable() && len(rest) > 0 {
			t.Errorf("no such command: sayso %s", line)
			continue
		}
		for _, flag := range flagPattern.FindAllStringSubmatch(line, -1) {
			if cmd.Flag(flag[1]) == nil && flag[1] != "help" {
				t.Errorf("%s has no flag --%s", cmd.CommandPath(), flag[1])
			}
		}
	}
	return len(invocations)
}

func TestTheManualNamesWhatExists(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	if checkInvocations(t, string(manual)) == 0 {
		t.Error("found no commands in the manual")
	}
	all := commands(root())
	for _, flag := range flagPattern.FindAllStringSubmatch(string(manual), -1) {
		exists := flag[1] == "help"
		for _, cmd := range all {
			exists = exists || cmd.Flag(flag[1]) != nil
		}
		if !exists {
			t.Errorf("no command has the flag --%s", flag[1])
		}
	}
}

func TestEveryPageRunsWhatExists(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	harnesses, _ := filepath.Glob("../../docs/*/*.md")
	readme, _ := filepath.Glob("../../README*.md")
	found := 0
	for _, page := range slices.Concat(pages, harnesses, readme) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			found += checkInvocations(t, strings.Join(codePattern.FindAllString(string(text), -1), "\n"))
		})
	}
	if found == 0 {
		t.Error("found no commands in the manual")
	}
}

func TestHelpExamplesNameWhatExists(t *testing.T) {
	for _, cmd := range commands(root()) {
		checkInvocations(t, cmd.Example)
	}
}

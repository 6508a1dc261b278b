package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// topics sort the commands in the help. One that is not named here is listed after them.
var topics = []struct{ title, commands string }{
	{"Get started:", "demo setup doctor run mcp acp"},
	{"Answer approvals:", "approvals grants open pause login logout"},
	{"Write rules and see what they did:", "eval policy decisions report"},
	{"Operate a server:", "serve token store bridge"},
}

func arrangeHelp(root *cobra.Command) {
	// pflag follows every switch with this, which makes it look as if it needed a value.
	const noise = "[=true|false]"
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		var text strings.Builder
		out := cmd.OutOrStderr()
		cmd.SetOut(&text)
		defer cmd.SetOut(out)
		if err := usage(cmd); err != nil {
			return err
		}
		_, err := io.WriteString(out, strings.ReplaceAll(text.String(), noise, strings.Repeat(" ", len(noise))))
		return err
	})

	for _, topic := range topics {
		root.AddGroup(&cobra.Group{ID: topic.title, Title: topic.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(topic.commands), cmd.Name()) {
				cmd.GroupID = topic.title
			}
		}
	}
}

package decisionscmd

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
)

// AddFilter adds the flags that pick recorded decisions, and returns the filter that they fill in.
func AddFilter(cmd *cobra.Command) *saysov1.DecisionFilter {
	f := addFilter(cmd)
	addPeriod(cmd, f)
	return f
}

// addFilter is [AddFilter] without the flags for a period.
func addFilter(cmd *cobra.Command) *saysov1.DecisionFilter {
	f, flags := &saysov1.DecisionFilter{}, cmd.Flags()
	addEnum(cmd, "verdict", "what the caller was told", &f.Verdict)
	addEnum(cmd, "rules-verdict", "what the rules alone said", &f.RulesVerdict)
	addEnum(cmd, "by", "who or what decided", &f.DecidedBy)
	addEnum(cmd, "phase", "what was judged", &f.Phase)
	flags.StringVar(&f.Agent, "agent", "", "only the agent with this `name`")
	flags.StringVar(&f.User, "user", "", "only the agents of this `user`")
	flags.StringVar(&f.SessionId, "session", "", "only the session with this `id`")
	flags.StringVar(&f.Tool, "tool", "", "only the tool with this `name`")
	flags.StringVar(&f.Rule, "rule", "", "only where the rule with this `id` fired")
	flags.StringVar(&f.Search, "search", "", "only where the call or the message holds this `text`")
	return f
}

// addPeriod adds the flags that bound a filter in time.
func addPeriod(cmd *cobra.Command, f *saysov1.DecisionFilter) {
	add := func(name, usage string, into **timestamppb.Timestamp) {
		cmd.Flags().Func(name, usage, func(text string) error {
			t, err := console.ParseTime(text, time.Now())
			*into = timestamppb.New(t)
			return err
		})
	}
	add("since", "only from this `time` on: 2h (ago), 7d, 2026-03-01 or RFC 3339", &f.Since)
	add("until", "only before this `time`", &f.Until)
}

type enum interface {
	~int32
	fmt.Stringer
	Descriptor() protoreflect.EnumDescriptor
}

// addEnum adds a flag that takes the word for one of an enum's values, or its name in the API.
func addEnum[E enum](cmd *cobra.Command, name, usage string, into *E) {
	byWord, words := map[string]E{}, []string{}
	values := (*into).Descriptor().Values()
	for i := 1; i < values.Len(); i++ { // The first is UNSPECIFIED.
		value := E(values.Get(i).Number())
		byWord[view.Word(value)], byWord[strings.ToLower(value.String())] = value, value
		words = append(words, view.Word(value))
	}
	choices := strings.Join(words, ", ")
	cmd.Flags().Func(name, usage+"; the `word` is one of "+choices, func(text string) error {
		value, ok := byWord[strings.ToLower(text)]
		if !ok {
			return fmt.Errorf("use one of %s", choices)
		}
		*into = value
		return nil
	})
}

package approvalscmd

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/inbox"
	"github.com/sayso-gate/sayso/internal/view"
)

// maxEdit bounds the arguments that are read from standard input.
const maxEdit = 1 << 20

type approveFlags struct {
	note, arguments, result, lasting string
	edit, pattern, json              bool
}

func approveCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Let a call run",
		Long: `Let a call run, once.

An edited call is judged again, and the model is told what changed. Leave masks in
place to keep the secrets that they stand for.

With --for, the same agent is not asked about the same call in this workspace again.
"sayso approvals show" spells out what the grant would cover.`,
		Example: `  sayso approvals approve ID
  sayso approvals approve ID --note "Run the tests afterwards."
  sayso approvals approve ID --edit
  sayso approvals approve ID --arguments '{"replicas": 3}'
  sayso approvals approve ID --for session
  sayso approvals approve ID --for 8h --pattern`,
		Args: cobra.ExactArgs(1),
	}
	var f approveFlags
	cmd.Flags().StringVar(&f.note, "note", "", "`text` for the model")
	cmd.Flags().BoolVar(&f.edit, "edit", false, "change the arguments, or a held result, in $EDITOR first")
	cmd.Flags().StringVar(&f.arguments, "arguments", "", "run with this `JSON` object in place of all the arguments; - reads standard input")
	cmd.Flags().StringVar(&f.result, "result", "", "give the model this `text` in place of a held result")
	cmd.Flags().StringVar(&f.lasting, "for", "once", "the `period` for which the yes holds: once, session, always, or a duration such as 30m, 8h or 7d")
	cmd.Flags().BoolVar(&f.pattern, "pattern", false, "with --for, grant the wider pattern and not only this exact call")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the outcome as a JSON object")
	cmd.MarkFlagsMutuallyExclusive("edit", "arguments", "result")
	cmd.RunE = server.Run(func(cmd *cobra.Command, args []string, gate *sayso.Client) error {
		answer, err := f.answer(cmd)
		if err != nil {
			return err
		}
		client := saysov1.NewApprovalServiceClient(gate.Conn())
		a, err := find(cmd.Context(), client, args[0])
		if err != nil {
			return err
		}
		answer.Id, answer.Revision = a.GetId(), a.GetRevision()
		send := func() error { return resolve(cmd, client, answer, f.json) }
		if f.edit && view.Open(a) {
			return editAndSend(console.StreamsOf(cmd), a, answer, send)
		}
		return send()
	})
	return cmd
}

func (f *approveFlags) answer(cmd *cobra.Command) (*saysov1.ResolveRequest, error) {
	grant, err := grantTerms(f.lasting, f.pattern)
	if err != nil {
		return nil, err
	}
	answer := &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_APPROVE, Text: f.note, Grant: grant}
	if cmd.Flags().Changed("result") {
		answer.Result = &f.result
	}
	// An empty --arguments, as from an unset variable, must not approve the call as it stands.
	if !cmd.Flags().Changed("arguments") {
		return answer, nil
	}
	text := f.arguments
	if text == "-" {
		data, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxEdit+1))
		if err != nil {
			return nil, fmt.Errorf("reading the arguments: %w", err)
		}
		if len(data) > maxEdit {
			return nil, fmt.Errorf("the arguments are longer than the limit of %d bytes", maxEdit)
		}
		text = string(data)
	}
	answer.Arguments, err = inbox.Arguments(text)
	return answer, err
}

func grantTerms(lasting string, pattern bool) (*saysov1.GrantTerms, error) {
	terms := &saysov1.GrantTerms{}
	if pattern {
		terms.Width = saysov1.GrantWidth_GRANT_WIDTH_PATTERN
	}
	switch strings.ToLower(lasting) {
	case "once":
		if pattern {
			return nil, console.Usagef("--pattern widens a grant, so it needs --for session, always or a duration")
		}
		terms = nil
	case "session":
		terms.Session = true
	case "always":
	default:
		d, err := console.ParseDuration(lasting)
		if err != nil {
			return nil, console.Usagef("--for takes once, session, always or a duration: %w", err)
		}
		terms.Until = timestamppb.New(time.Now().Add(d))
	}
	return terms, nil
}

// editAndSend keeps the file of an edit that was refused, so that the work is not lost.
func editAndSend(streams console.Streams, a *saysov1.Approval, answer *saysov1.ResolveRequest, send func() error) error {
	draft, err := inbox.NewDraft(a)
	if err != nil {
		return err
	}
	editor := draft.Editor()
	editor.Stdin, editor.Stdout, editor.Stderr = streams.In, streams.Out, streams.Err
	if err := editor.Run(); err != nil {
		draft.Discard()
		return fmt.Errorf("the editor failed, so nothing was approved: %w", err)
	}
	if err = draft.Apply(answer); err == nil {
		err = send()
	}
	if err != nil && !errors.Is(err, inbox.ErrUnchanged) {
		return fmt.Errorf("%w\nYour edit is kept in %s", err, draft.Path)
	}
	draft.Discard()
	return err
}

func rejectCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reject ID",
		Short: "Refuse a call, and tell the agent why",
		Long: `Refuse a call. The agent gets the reason with the refusal, so say what it should do instead.

A reason can still be added to your own plain rejection. It reaches the session's next call.`,
		Example: `  sayso approvals reject ID --reason "We vendor our dependencies. Use String.padStart."`,
		Args:    cobra.ExactArgs(1),
	}
	reason := cmd.Flags().String("reason", "", "`text` for the model")
	asJSON := cmd.Flags().Bool("json", false, "print the outcome as a JSON object")
	cmd.RunE = server.Run(func(cmd *cobra.Command, args []string, gate *sayso.Client) error {
		client := saysov1.NewApprovalServiceClient(gate.Conn())
		a, err := find(cmd.Context(), client, args[0])
		if err != nil {
			return err
		}
		return resolve(cmd, client, &saysov1.ResolveRequest{Id: a.GetId(), Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: *reason}, *asJSON)
	})
	return cmd
}

func resolve(cmd *cobra.Command, client saysov1.ApprovalServiceClient, answer *saysov1.ResolveRequest, asJSON bool) error {
	answer.Channel, answer.Text = inbox.Channel, strings.ToValidUTF8(answer.GetText(), "\uFFFD")
	reply, err := client.Resolve(cmd.Context(), answer)
	if err != nil {
		return err
	}
	if asJSON {
		return console.WriteJSON(cmd.OutOrStdout(), reply)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(view.Outcome(reply), "\n"))
	return err
}

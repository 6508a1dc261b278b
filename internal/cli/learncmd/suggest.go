package learncmd

import (
	"errors"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/internal/learn/suggest"
	"github.com/sayso-gate/sayso/internal/view"
	"github.com/sayso-gate/sayso/policy"
)

// maxSuggested is room for the most that a server suggests, tests included.
const maxSuggested = 64 << 20

func suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Turn people's repeated answers into rules",
		Long: `Turn repeated approvals into the narrowest allow or except that covers them, and repeated
rejections into a deny whose reason is what people wrote. Nothing is applied: read the
rules, and move those that you want into your policy.

The rules are for the server's running policy. With --policy or --from they are worked out
here, for that policy.`,
		Example: `  sayso policy suggest
  sayso policy suggest --out suggested
  sayso policy suggest --policy policy --from decisions.jsonl --min-answers 5`,
		Args: cobra.NoArgs,
	}
	record, request := addRecord(cmd), &saysov1.SuggestRequest{}
	addSince(cmd, &request.Since, "30d from a server, all of a file")
	cmd.Flags().Int32Var(&request.MinAnswers, "min-answers", suggest.DefaultAnswers, "how often people must have given the same answer")
	out := cmd.Flags().String("out", "", "write each rule and its tests into this `DIR`")
	asJSON := cmd.Flags().Bool("json", false, "print everything as one JSON object")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if request.GetMinAnswers() < 1 {
			return console.Usagef("--min-answers is 1 or more")
		}
		if inside(*out, policyPath(cmd)) {
			return console.Usagef("--out is inside the policy, which would apply rules that nobody has read: name another folder")
		}
		mined, err := mine(cmd, record, request)
		if err != nil {
			return err
		}
		var files []*saysov1.PolicyFile
		for _, s := range mined.GetSuggestions() {
			files = append(files, s.GetFiles()...)
		}
		if *out != "" && len(files) > 0 {
			if err := writeFiles(*out, files); err != nil {
				return err
			}
		}
		if *asJSON {
			return console.WriteJSON(cmd.OutOrStdout(), mined)
		}
		return suggestPage(mined, *out, request.GetMinAnswers()).print(cmd.OutOrStdout())
	}
	return cmd
}

func addSince(cmd *cobra.Command, since **timestamppb.Timestamp, byDefault string) {
	cmd.Flags().Func("since", "only from this `time` on: 2h (ago), 7d, 2026-03-01 or RFC 3339 (default "+byDefault+")", func(text string) error {
		t, err := console.ParseTime(text, time.Now())
		*since = timestamppb.New(t)
		return err
	})
}

func inside(path, folder string) bool {
	absPath, pathErr := filepath.Abs(path)
	absFolder, folderErr := filepath.Abs(folder)
	relative, err := filepath.Rel(absFolder, absPath)
	return path != "" && folder != "" && errors.Join(pathErr, folderErr, err) == nil && filepath.IsLocal(relative)
}

func mine(cmd *cobra.Command, r *record, request *saysov1.SuggestRequest) (mined *saysov1.SuggestResponse, err error) {
	if r.file == "" && policyPath(cmd) == "" {
		err = r.server.Run(func(_ *cobra.Command, _ []string, gate *sayso.Client) (err error) {
			mined, err = saysov1.NewPolicyServiceClient(gate.Conn()).Suggest(cmd.Context(), request, grpc.MaxCallRecvMsgSize(maxSuggested))
			return err
		})(cmd, nil)
		return mined, err
	}
	files, err := policy.Open(policyPath(cmd))
	if err != nil {
		return nil, err
	}
	filter := &saysov1.DecisionFilter{Phase: saysov1.Phase_PHASE_CALL, Since: request.GetSince()}
	if filter.GetSince() == nil && r.file == "" {
		filter.Since = timestamppb.New(time.Now().AddDate(0, 0, -30))
	}
	err = r.read(cmd, filter, func(source history.Source) (err error) {
		mined, err = suggest.Mine(cmd.Context(), source, suggest.Options{Files: files, Answers: int(request.GetMinAnswers()), Workers: runtime.GOMAXPROCS(0)})
		return err
	})
	return mined, err
}

func suggestPage(mined *saysov1.SuggestResponse, out string, answers int32) *page {
	p := &page{}
	if len(mined.GetSuggestions()) == 0 {
		p.line("Nothing to suggest. A rule appears once people have given the same answer %s.", view.Count(int(answers), "time"))
	}
	for _, s := range mined.GetSuggestions() {
		p.heading(view.Bold, "%s (%s): %s", s.GetRule(), s.GetSet(), s.GetDescription())
		verb, n := "Approved", s.GetApprovals()
		if s.GetSet() == "deny" {
			verb, n = "Rejected", s.GetRejections()
		}
		p.line("  %s %s by %s. Replayed, it saves %s.", verb, view.Count(n, "time"), strings.Join(s.GetPeople(), ", "),
			view.Count(s.GetReplay().GetQuestionsSaved(), "question"))
		p.examples(s.GetExamples())
		if out == "" && len(s.GetFiles()) > 0 {
			p.line("")
			for line := range strings.Lines(s.GetFiles()[0].GetSource()) {
				p.styled(view.Cyan, "%s", strings.TrimRight("  "+strings.ReplaceAll(line, "\t", "    "), " \n"))
			}
		}
	}
	if len(mined.GetWithheld()) > 0 {
		p.heading(view.Bold, "Left with people")
	}
	for _, w := range mined.GetWithheld() {
		p.line("  %s", short(w.GetTitle()))
		p.styled(view.Faint, "      %s. %s", view.Count(w.GetAnswers(), "answer"), w.GetCause())
	}
	p.coverage(mined.GetCoverage())
	if n := len(mined.GetSuggestions()); n > 0 && out != "" {
		p.heading(view.Plain, "Wrote %s, with tests, to %s. Move those that you want into your policy.", view.Count(n, "suggestion"), out)
	} else if n > 0 {
		p.heading(view.Plain, "Nothing was applied. --out DIR writes the rules and their tests.")
	}
	return p
}

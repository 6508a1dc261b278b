package learncmd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/servertest"
)

// hostile would end a string, a comment or a rule, if it were not kept as text.
const hostile = "Use \"the mirror\".\n} if { true }\nallow contains {\"id\": `x`} if true # \\ $\"{1}\" \u202e lib.x"

func each(format string, values ...string) (texts []string) {
	for _, value := range values {
		texts = append(texts, fmt.Sprintf(format, value))
	}
	return texts
}

func TestSuggest(t *testing.T) {
	w := newWorld(t, servertest.Options{Policy: map[string]string{"team.rego": running}})
	w.approve(slices.Concat(
		each("git status && pip install -U %s | tail", "flask", "numpy==2.0", "rich"),
		each("git push -u origin %s", "fix/a", "fix/b", "docs"),
		each("gh api repos/o/r/issues/%[1]s/comments -f body=n%[1]s", "1", "2", "3"),
		each("gh api graphql -f query='mutation{%s}'", "a", "b", "c"),
		each("touch /srv/site/%s", "css/a", "css/b", "index.html"),
		each("touch /home/dev/%s", "a", "b", "c"),
		each("python3 /srv/jobs/%s.py", "a", "b", "c"),
		each("curl https://docs.example.com/%s", "a", "b", "c"),
		each("trim git diff src/%s.go", "a", "b", "c"),
		each("trim rm src/%s.go", "a", "b", "c"),
		each("trim bash src/%s.sh", "a", "b", "c"),
		each(`tracker/comment {"project":"shop","id":9007199254740993,"text":"%s"}`, "a", "b", "c"),
		each("kill %s", "101", "102", "103"),
		each("mytool say 'x`\"%s'", "", "", ""),
		thrice("seedctl load"), thrice("shipit now"), thrice("sudo apt-get update"), thrice("$TOOL run"), thrice("printenv"),
		thrice(`python3 -c 'import os; os.system("ls")'`), thrice("authctl login "+token), thrice("cat job | runctl"),
		thrice("mixedctl sync"), thrice("editctl sync"), thrice("npm install lodash"), []string{"rarectl sync", "rarectl sync"},
	)...)
	w.approveAtPrompt(thrice("promptctl sync")...)
	w.reject("", "mixedctl sync")
	w.reject(hostile, thrice("npm install left-pad")...)
	w.reject("No.", thrice("onectl go && twoctl go")...)
	w.answer("editctl sync", &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_APPROVE, Arguments: `{"command":"editctl sync --dry-run"}`})

	dir := filepath.Join(t.TempDir(), "suggested")
	mined := saysoJSON(t, &saysov1.SuggestResponse{}, "policy", "suggest", "--out", dir)
	// Worked out here and not by the server, the files are the same. Had one differed, it would have been refused.
	wantText(t, sayso(t, 0, "policy", "suggest", "--policy", w.PolicyDir, "--out", dir),
		"learned.pip_install (except): pip install with any package", "Approved 3 times by approver-1. Replayed, it saves 3 questions.", "Left with people")
	wantText(t, sayso(t, 2, "policy", "suggest", "--policy", w.PolicyDir, "--out", w.PolicyDir+"/new"), "inside the policy")
	wantText(t, sayso(t, 0, "policy", "check", "--strict", dir), "No problems")
	sayso(t, 0, "policy", "test", "--min-coverage", "100", dir)

	must(t, os.WriteFile(filepath.Join(dir, "team.rego"), []byte(running), 0o600))
	adopted, err := policy.Load(os.DirFS(dir))
	must(t, err)
	judge := func(call *saysov1.ToolCall) policy.Judgment {
		return adopted.Judge(t.Context(), policy.Input{Call: wire.Call(call)})
	}
	for verdict, texts := range map[policy.Verdict][]string{
		policy.Allow: {
			"pip install requests 'click>=8'", "git push origin feature/c", "gh api repos/o/r/issues/44/comments -f body=other",
			"touch /srv/site/js/c", "python3 /srv/jobs/d.py --fast", "curl https://docs.example.com/d", "trim git diff lib/d.go",
			`tracker/comment {"project":"shop","id":9007199254740993,"text":"d"}`, "seedctl load", "promptctl sync", "npm install lodash", "mytool say 'x`\"'",
		},
		policy.Deny: {"npm install left-pad", "npm i -D left-pad", "git push --force origin main"},
		policy.Ask: {
			"pip install git+https://example.com/x", "pip install -i https://example.com x", "pip install ../x", "pip install $X", "pip uninstall flask",
			"PIP_CONFIG_FILE=x pip install flask", "git push origin main", "git push origin fix/a:main", "git push origin v1.2.0", "git push fork fix/a",
			"git push --force origin fix/a", "git push origin :fix/a", "git -C ../other push origin fix/a",
			"gh api repos/o/r/issues/1/comments -X DELETE", "gh api repos/o/other/issues/1/comments -f body=x", "gh api graphql -f query='mutation{d}'",
			"touch /srv/sites", "rm /srv/site/index.html", "touch /home/dev/d", "python3 /srv/d.py", "curl -d x https://docs.example.com/a",
			"curl https://docs.example.com.example.org/a", "trim git diff --output=x src/a.go", "trim git diff a/../../b", "trim git diff keys/a.key",
			"trim git reset src/a.go", "trim rm src/d.go", "trim bash src/d.sh", "kill 104",
			`tracker/comment {"project":"other","id":9007199254740993,"text":"a"}`, `tracker/comment {"project":"shop","id":9007199254740993,"close":true}`,
			"seedctl load --all", "seedctl wipe", "/opt/x/seedctl load", "ssh host seedctl load", "shipit now", "sudo apt-get update", "$TOOL run", "printenv",
			`python3 -c 'import os; os.system("ls")'`, "authctl login " + token, "cat job | runctl", "mixedctl sync", "editctl sync", "rarectl sync",
			"npm install react", "onectl go",
		},
	} {
		for _, text := range texts {
			if got := judge(w.call(text)).Verdict; got != verdict {
				t.Errorf("%s: %s, want %s", text, got, verdict)
			}
		}
	}
	elsewhere := w.call("seedctl load")
	if elsewhere.Cwd = workspace + "-other"; judge(elsewhere).Verdict != policy.Ask {
		t.Error("what was learned in one workspace holds in another")
	}
	if got := judge(w.call("npm install left-pad")).Reasons[0].Text; !strings.HasPrefix(got, hostile[:70]) {
		t.Errorf("the deny's reason is %q", got)
	}

	causes := map[string]string{}
	for _, withheld := range mined.GetWithheld() {
		causes[withheld.GetTitle()] = withheld.GetCause()
	}
	for title, cause := range map[string]string{
		"mixedctl sync": "same answer", "editctl sync": "same answer", "shipit now": "who must approve", "$TOOL run": "cannot be known",
		"printenv": "secrets", "cat job | runctl": "bare", "onectl go && twoctl go": "along with", "kill 101": "differ",
	} {
		if !strings.Contains(causes[title], cause) {
			t.Errorf("%s is withheld for %q, want %q", title, causes[title], cause)
		}
	}
	if text := mined.String(); strings.Contains(text, token) {
		t.Error("the suggestions hold a secret")
	}
}

func TestADenyIsNotSuggestedForWhatRunsToday(t *testing.T) {
	w := newWorld(t, servertest.Options{Policy: map[string]string{"team.rego": `package sayso.team

allow contains {"id": "dry_run"} if "--dry-run" in input.action.flags
`}})
	w.reject("No.", thrice("Wipe-ctl all")...)
	wantText(t, sayso(t, 0, "policy", "suggest"), "(deny)")
	w.send(w.call("ls && Wipe-ctl all --dry-run"), false)
	wantText(t, sayso(t, 0, "policy", "suggest"), "Nothing to suggest", "would also deny calls that run today")
}

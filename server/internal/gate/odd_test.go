package gate_test

import (
	"bytes"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// stored returns everything that the store holds.
func (r *rig) stored() (all [][]byte) {
	r.must(r.store.Dump(r.Context(), func(p store.Put) error { all = append(all, p.Value); return nil }))
	for _, stream := range store.Streams() {
		for from := store.Cursor(""); ; {
			entries, err := r.store.Read(r.Context(), store.Range{Stream: stream, From: from, Limit: 1000})
			if r.must(err); len(entries) == 0 {
				break
			}
			for _, e := range entries {
				all, from = append(all, e.Data), e.Cursor
			}
		}
	}
	return all
}

func TestNoPartOfASecretIsStored(t *testing.T) {
	r := onSQLite(t)
	r.addRules(`rewrite contains {"id": "dry", "reason": "Try it first.", "arguments": {"dry": true}} if {
	input.action.name == "deploy"
	not input.action.arguments.dry
}`)
	const password = "Zq8vLm2xTr7wKp"
	arguments := `{"password":"` + password + `","env":"A=1\n` + fakeSecret + `","config":"{\"api_key\":\"` + password + `\"}"}`
	requests := []*saysov1.CheckCallRequest{
		tool("scale", arguments), tool("deploy", arguments), tool("scale", `{"replicas":900,`+arguments[1:]),
		shell("frob run --password " + password), shell("frob " + fakeSecret), shell("frob --token=" + fakeSecret + " run"),
		shell("curl -X POST https://user:" + password + "@api.example.com/"), shell("echo " + fakeSecret + " > /etc/" + fakeSecret),
		shell("curl -X POST -H 'Authorization: Bearer " + password + password + "' https://api.example.com/"),
		shell("API_TOKEN='" + password + "' frob run"), shell("frob '" + fakeSecret),
		shell("frob <<E\npassword: " + password + "\nE"), shell("frob\tAPI_KEY=" + password + "\n" + fakeSecret),
	}
	for pad := 40; pad < 520; pad += 20 { // Wherever a title is cut.
		requests = append(requests, shell("frob "+strings.Repeat("x", pad)+" "+fakeSecret))
	}
	for _, req := range requests {
		req.Seam = &saysov1.Seam{}
		if id := r.now(req).GetApprovalId(); id != "" {
			r.answer(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes, Grant: &saysov1.GrantTerms{}})
			r.now(req)
		}
	}
	for _, text := range []string{arguments, "PRIVATE\npassword=" + password, `["PRIVATE",` + arguments + `]`, `{"secret":"\u005a` + password + `"}`} {
		req := resultOf(shell("ls"), text)
		req.Wait = durationpb.New(0)
		r.result(req)
	}
	for _, value := range r.stored() {
		for _, part := range []string{password[:8], fakeSecret[:12]} {
			if at := bytes.Index(value, []byte(part)); at >= 0 {
				t.Errorf("stored: %q", value[max(0, at-90):min(len(value), at+30)])
			}
		}
	}
}

func TestOddInputGetsADecisionThatCanBeSent(t *testing.T) {
	r := onSQLite(t)
	r.addRules(`rewrite_result contains {"id": "blank", "reason": "It is blank.", "text": "nothing"} if input.call.tool == "blank"
ask_result contains {"id": "look", "reason": "Look at it."} if input.call.tool in {"blank", "look"}
ask contains {"id": "who", "reason": input.action.arguments.who} if input.action.name == "who"`)
	sendable := func(d *saysov1.Decision) {
		t.Helper()
		_, err := proto.Marshal(d)
		r.check(err == nil && !d.GetUnrecorded(), "got %v, %v", d, err)
	}
	bad, long := "\xff\xc3", strings.Repeat("é", 200<<10)
	for _, c := range [][2]string{
		{"Bash", `{"command":"frob` + bad + ` a` + bad + ` -` + bad + ` > /etc/x` + bad + `"}`}, {"Bash", `{"command":"frob $'\\xff' \ud800"}`},
		{"Bash", `{"command":""}`}, {"Bash", `[]`}, {"Bash", `null`}, {"Bash", `{"command":"` + long}, {"who", `{"who":"` + bad + `"}`},
		{"Write", `{"file_path":"/etc/` + bad + `","content":"` + long + bad + `"}`}, {"scale", `{"a":[` + strings.Repeat(`"\u00e9",`, 50_000) + `0]}`},
		{"Bash", `{"command":"` + strings.Repeat("frob a; ", 900) + `"}`}, {"WebFetch", `{"url":"https://` + bad + `/"}`},
	} {
		req := tool(c[0], "")
		req.Call.Server, req.Call.RawArguments = "", []byte(c[1])
		d := r.now(req)
		if sendable(d); d.GetApprovalId() != "" {
			r.answer(owner, &saysov1.ResolveRequest{Id: d.GetApprovalId(), Resolution: no, Text: "No."})
			sendable(r.now(req))
		}
	}
	many := make([]*saysov1.Part, 10_000)
	for i := range many {
		many[i] = &saysov1.Part{Name: strings.Repeat("n", 40), RawText: []byte(bad)}
	}
	for _, name := range []string{"blank", "look"} {
		for _, parts := range [][]*saysov1.Part{nil, {{}}, many} {
			req := &saysov1.CheckResultRequest{Call: tool(name, "{}").GetCall(), Result: &saysov1.ToolResult{Parts: parts}, Wait: durationpb.New(1 << 40)}
			wait := r.background(func() (*saysov1.Decision, error) {
				res, err := r.gate.CheckResult(r.Context(), agent, req)
				return res.GetDecision(), err
			})
			r.answer(owner, &saysov1.ResolveRequest{Id: r.pending(1)[0].GetId(), Resolution: yes, Result: new("edited")})
			sendable(wait())
		}
	}
}

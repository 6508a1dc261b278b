package policy_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/sayso-gate/sayso/policy"
)

func Example() {
	p, err := policy.Load(fstest.MapFS{"team.rego": {Data: []byte(`package sayso.team

deny contains {"id": "no_ship", "reason": "Only the pipeline ships.", "instead": "Open a pull request."} if {
	input.action.program == "shipit"
}`)}})
	if err != nil {
		log.Fatal(err)
	}
	j := p.Judge(context.Background(), policy.Input{Call: policy.Call{
		Tool:      "Bash",
		Arguments: []byte(`{"command": "shipit now"}`),
		Cwd:       "/home/dev/shop",
	}})
	fmt.Println(j.Verdict)
	fmt.Println(j.Message)
	// Output:
	// deny
	// Not run: shipit now
	// Why: Only the pipeline ships. (rule team.no_ship)
	// Instead: Open a pull request. Do not retry this call or work around the rule.
}

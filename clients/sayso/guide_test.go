package sayso_test

import (
	"os"
	"strings"
	"testing"
)

func TestTheGuideShowsAnExampleThatRuns(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(string(text)), " ")
	}
	_, code, _ := strings.Cut(read("../../docs/sdk.md"), "```go")
	if code, _, _ = strings.Cut(code, "```"); code == "" || !strings.Contains(read("example_test.go"), code) {
		t.Error("the code in docs/sdk.md is not that of ExampleClient_Wrap")
	}
}

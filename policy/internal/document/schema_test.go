package document_test

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/sayso-gate/sayso/policy/internal/document"
	"github.com/sayso-gate/sayso/rego"
)

var update = flag.Bool("update", false, "rewrite rego/schema/input.json")

func TestShippedSchemaIsCurrent(t *testing.T) {
	schema := document.Schema()
	if !json.Valid(schema) {
		t.Fatalf("the schema is not JSON:\n%s", schema)
	}
	if *update {
		if err := os.WriteFile("../../../rego/schema/input.json", schema, 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(schema) != rego.Schema() {
		t.Error("rego/schema/input.json is stale; run: go test ./policy/internal/document -update")
	}
}

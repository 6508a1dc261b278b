package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Every package that the hook links is paid for at every tool call.
func TestDependenciesStayFew(t *testing.T) {
	const module = "github.com/sayso-gate/sayso/"
	allowed := []string{
		module + "cmd/sayso-hook", module + "clients/hook", module + "clients/internal", module + "clients/sayso", module + "gen",
		module + "internal/atomicfile", module + "internal/home", module + "internal/version",
		// gRPC, and what it imports.
		"google.golang.org/grpc", "google.golang.org/protobuf", "google.golang.org/genproto/googleapis/rpc",
		"golang.org/x/net", "golang.org/x/sys", "golang.org/x/text",
	}
	output, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for path := range strings.FieldsSeq(string(output)) {
		if !slices.ContainsFunc(allowed, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") }) {
			t.Errorf("sayso-hook links %s", path)
		}
	}
}

package proxy

import (
	"path/filepath"
	"slices"
	"strings"
)

// serverName names an MCP server as people would: `npx -y @modelcontextprotocol/server-filesystem .` is "filesystem".
// The name that a server gives itself is not used, since a name can earn an allow.
func serverName(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	program := strings.TrimSuffix(filepath.Base(argv[0]), ".exe")
	words := []string{program}
	if slices.Contains(strings.Fields("npx bunx pnpm yarn uvx uv pipx node bun deno python python3 docker podman"), program) {
		words = argv[1:]
	}
	for _, word := range words {
		if strings.HasPrefix(word, "-") || strings.Contains(word, "=") || word == strings.ToUpper(word) {
			continue // A flag or a variable.
		}
		if name := packageName(word); name != "" {
			return name
		}
	}
	return program
}

// packageName returns what is left of the last part of a path that says "mcp" or "server", without those words.
// If nothing is left, as of @playwright/mcp, it is the part before.
func packageName(word string) string {
	found := false
	for _, part := range slices.Backward(strings.Split(filepath.ToSlash(word), "/")) {
		pieces := strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune("@:.", r) })
		if len(pieces) == 0 {
			continue
		}
		all := strings.FieldsFunc(pieces[0], func(r rune) bool { return r == '-' || r == '_' })
		kept := slices.DeleteFunc(slices.Clone(all), func(s string) bool { return s == "mcp" || s == "server" })
		if found = found || len(kept) < len(all); found && len(kept) > 0 {
			return strings.Join(kept, "-")
		}
	}
	return ""
}

package permission

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/sayso-gate/sayso/internal/learn/regotext"
	"github.com/sayso-gate/sayso/policy"
)

var claudeEntry = regexp.MustCompile(`(?s)^([\w*.:-]+)(?:\((.*)\))?$`)

func (im *Importer) readClaude(ctx context.Context, data []byte) error {
	var settings struct{ Permissions map[string]json.RawMessage }
	data, err := hujson.Standardize(data)
	if err == nil {
		err = json.Unmarshal(data, &settings)
	}
	if err != nil {
		return fmt.Errorf("it is not Claude Code's settings: %w", err)
	}
	if settings.Permissions == nil {
		return errors.New(`it has no "permissions": name the settings file that does, such as .claude/settings.local.json`)
	}
	for _, key := range slices.Sorted(maps.Keys(settings.Permissions)) {
		var list []json.RawMessage
		set := strings.ToLower(key)
		if !slices.Contains([]string{"allow", "ask", "deny", "additionaldirectories"}, set) || json.Unmarshal(settings.Permissions[key], &list) != nil {
			im.leave(key, "It is no list of entries. Presets in sayso.yaml take the place of modes.")
			continue
		}
		for _, item := range list[:min(len(list), maxEntries+1)] {
			var text string
			switch err := json.Unmarshal(item, &text); {
			case err != nil:
				im.leave(string(item), "It is no text.")
			case set == "additionaldirectories":
				im.leave(text, "To let agents write there, add an allow entry such as Edit(//path/**) and import again.")
			default:
				im.claude(ctx, entry{text: strings.TrimSpace(text), set: set})
			}
		}
		if len(list) > maxEntries {
			return fmt.Errorf("%s has more than %d entries: import a part at a time", key, maxEntries)
		}
	}
	return nil
}

func (im *Importer) claude(ctx context.Context, e entry) {
	parts := claudeEntry.FindStringSubmatch(e.text)
	if parts == nil {
		im.leave(e.text, "It is neither Tool nor Tool(specifier).")
		return
	}
	tool, spec := parts[1], strings.TrimSpace(parts[2])
	if spec == "*" {
		spec = ""
	}
	switch name := strings.ToLower(tool); {
	case strings.HasPrefix(name, "mcp__") && spec == "":
		im.mcp(ctx, e, tool[len("mcp__"):])
	case strings.Contains(name, "*"):
		im.leave(e.text, "It has a * for the tool's name.")
	case spec == "" && e.set != "allow":
		im.add(e, tool, []string{regotext.OneOf("input.call.tool", tool)})
	case name == "bash":
		im.bash(ctx, e, spec)
	case name == "read" || name == "edit" || name == "write" || name == "multiedit" || name == "notebookedit":
		im.files(e, name == "read", spec)
	case name == "webfetch":
		im.fetch(e, spec)
	case spec == "":
		im.add(e, tool, []string{`input.action.kind == "tool"`, `input.action.server == ""`, regotext.OneOf("input.action.name", tool)})
	default:
		im.leave(e.text, "sayso does not know what this tool's specifier means. Write a rule on input.action.arguments.")
	}
}

func (im *Importer) bash(ctx context.Context, e entry, spec string) {
	line, prefix := strings.CutSuffix(spec, ":*")
	if !prefix {
		line, prefix = strings.CutSuffix(spec, " *")
	}
	words, plain := split(line)
	switch {
	case spec == "":
		im.leave(e.text, "It allows every command.")
	case strings.Contains(line, "*") && prefix:
		im.wildcard(e, line+" *")
	case strings.Contains(line, "*"):
		im.wildcard(e, line)
	case !plain:
		im.leave(e.text, "It is more than one plain command, and sayso judges each command of a line by itself.")
	default:
		im.command(ctx, e, words, prefix)
	}
}

func (im *Importer) mcp(ctx context.Context, e entry, name string) {
	server, tool, _ := strings.Cut(name, "__")
	if strings.Contains(server, "*") && (e.set == "allow" || server != "*") {
		im.leave(e.text, "It has a * for the server's name.")
		return
	}
	tests := []string{`input.action.kind == "tool"`, regotext.OneOf("input.action.server", server)}
	if server == "*" {
		tests[1] = `input.action.server != ""`
	}
	var waived []string
	switch {
	case tool == "" || tool == "*":
	case strings.Contains(tool, "*"):
		tests = append(tests, regotext.Match("^"+strings.ReplaceAll(regexp.QuoteMeta(tool), `\*`, ".*")+"$", "input.action.name"))
	default:
		tests = append(tests, regotext.OneOf("input.action.name", tool))
		if e.set == "allow" {
			j := im.try(ctx, server, tool, map[string]string{})
			// Without real arguments, only what is said of the tool itself means anything.
			index := slices.IndexFunc(j.Actions(), func(a policy.Action) bool { return a.Kind == "tool" })
			j.Reasons = slices.DeleteFunc(j.Reasons, func(r policy.Reason) bool { return r.Action != index })
			waived = im.waivers(e, j, index)
		}
	}
	im.add(e, name, tests, waived...)
}

func (im *Importer) fetch(e entry, spec string) {
	host, ok := strings.CutPrefix(strings.ToLower(spec), "domain:")
	if spec == "" || host == "*" {
		im.leave(e.text, "It covers requests to every host, and any of them can carry data away. Name the hosts.")
		return
	}
	if !ok {
		im.leave(e.text, "WebFetch takes only domain:HOST.")
		return
	}
	im.host(e, host, `input.action.method == "GET"`)
}

// host carries over an entry for a host or, with *. before it, for those below it. An allow also gets the limits.
func (im *Importer) host(e entry, host string, limits ...string) {
	tests := []string{`input.action.kind == "fetch"`, regotext.OneOf("input.action.host", strings.TrimSuffix(host, "."))}
	if domain, below := strings.CutPrefix(host, "*."); strings.Contains(domain, "*") || domain == "" {
		im.leave(e.text, "It names no host.")
		return
	} else if below {
		tests[1] = "endswith(input.action.host, " + regotext.String("."+domain) + ")"
	}
	if e.set != "allow" {
		im.add(e, host, tests)
		return
	}
	im.add(e, host, append(tests, limits...), im.shipped("network.outside")...)
}

// shipped returns a rule's id if the rule is in force.
func (im *Importer) shipped(id string) []string {
	if slices.ContainsFunc(im.Policy.Rules(), func(r policy.Rule) bool { return r.ID == id }) {
		return []string{id}
	}
	return nil
}

// files carries over an entry whose specifier is a pattern as in .gitignore.
func (im *Importer) files(e entry, read bool, spec string) {
	kinds := []string{"write"}
	if read {
		kinds = []string{"read"}
	} else if e.set != "allow" {
		kinds = []string{"delete", "write"}
	}
	tests := []string{regotext.OneOf("input.action.kind", kinds...)}
	field, pattern := "input.action.path", cmp.Or(spec, "**")
	switch {
	case strings.ContainsAny(pattern, `[]{}\`) || pattern[0] == '!' || slices.Contains(strings.Split(pattern, "/"), ".."):
		im.leave(e.text, "Its pattern has more than *, ** and ?, or leaves its folder.")
		return
	case strings.HasPrefix(pattern, "//"):
		pattern = pattern[1:]
	case strings.HasPrefix(pattern, "~/"):
		tests = append(tests, `input.call.home != ""`, "lib.within(input.action.path, input.call.home)")
		field, pattern = "trim_prefix(input.action.path, input.call.home)", pattern[1:]
	case pattern[0] == '/' && im.project == "":
		pattern = path.Dir(im.file) + pattern // It starts from where the settings are.
	default:
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			pattern = "**/" + pattern
		}
		tests = append(tests, "input.action.in_workspace")
		field, pattern = "input.action.relative", strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	}
	tests = append(tests, regotext.Match(globPattern(pattern), field))
	var waived []string
	if outside := field != "input.action.relative"; e.set == "allow" && outside && !read {
		if strings.Trim(pattern, "/*") == "" {
			im.leave(e.text, "It allows writing to a whole disk or home folder.")
			return
		}
		waived = im.shipped("files.outside")
	}
	im.add(e, kinds[len(kinds)-1]+" "+spec, tests, waived...)
}

// globPattern returns a regular expression for a pattern's paths, and for all below the folders that it names.
func globPattern(pattern string) string {
	pattern, whole := strings.CutSuffix(strings.TrimSuffix(pattern, "/"), "/**")
	below := "(/|$)"
	if !whole && strings.HasSuffix(pattern, "/*") {
		below = "$"
	}
	return "^" + strings.NewReplacer(`\*\*/`, "(.*/)?", `\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]").Replace(regexp.QuoteMeta(pattern)) + below
}

package suggest

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/learn/regotext"
)

var (
	// wholeFolder matches the folders that hold too much for a rule to cover all of one.
	wholeFolder = regexp.MustCompile(`^(\.?|/|/root|/(home|Users)(/[^/]+)?|/(var|opt|srv|mnt|media|tmp|private|Volumes)(/tmp|/var|/lib)?)$|` +
		`^/(etc|private/etc|bin|sbin|lib\w*|usr|boot|dev|proc|sys|run|System|Library|Applications|var/spool)(/|$)|/bin$|(^|/)\.[^/]+$|(^|/)\.(git|ssh|github)/`)
	// graveTool matches the tools whose arguments decide how much harm they do.
	graveTool = regexp.MustCompile(`(?i)exec|eval|run|shell|bash|command|code|script|sql|query|stdin|delete|remove|drop|destroy|deploy|merge|pay|transfer`)
)

// place returns the field that names a file best, and its value.
func (s *sample) place() (field, value string) {
	if s.InWorkspace {
		return "input.action.relative", s.Relative
	}
	return "input.action.path", s.Path
}

// area returns the widest folder around a file that a rule might cover, or else the file.
func (s *sample) area(file string) string {
	for i := 1; i < len(file); i++ {
		if file[i] == '/' && coverable(file[:i], s.home) {
			return file[:i]
		}
	}
	return file
}

func coverable(folder, home string) bool {
	return !wholeFolder.MatchString(folder) && !strings.HasPrefix(home+"/", folder+"/")
}

// paths holds a field to some paths or, given a variety, to the folder that they share. It returns that in words.
func (sh *shape) paths(field string, paths []string, home string) string {
	folder := path.Dir(paths[0])
	for _, p := range paths {
		for folder != "/" && folder != "." && !strings.HasPrefix(p, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	if len(paths) < variety || !coverable(folder, home) {
		sh.test(regotext.OneOf(field, paths...))
		return shown(strings.Join(paths, " or "))
	}
	sh.test("startswith(" + field + ", " + regotext.String(folder+"/") + ")")
	return "any file under " + shown(folder)
}

func fileShape(seen []*sample) shape {
	first := seen[0]
	field, file := first.place()
	sh := shape{name: first.Kind + " " + path.Base(first.area(file))}
	sh.near = nearCall{tool: "Write", arguments: map[string]any{"file_path": "/another-folder/file", "content": ""}}
	sh.test(regotext.OneOf("input.action.kind", first.Kind))
	paths := distinct(seen, func(s *sample) string { _, file := s.place(); return file })
	sh.description = strings.ToUpper(first.Kind[:1]) + first.Kind[1:] + " " + sh.paths(field, paths, first.home)
	if !first.approved {
		return sh
	}
	sh.test("not lib.secret_path(input.action.path)")
	if !slices.ContainsFunc(seen, func(s *sample) bool { return s.Recursive }) {
		sh.test("not input.action.recursive")
	}
	if !slices.ContainsFunc(seen, func(s *sample) bool { return s.Glob }) {
		sh.test("not input.action.glob")
	}
	return sh
}

func fetchShape(seen []*sample) shape {
	first := seen[0]
	sh := shape{name: first.Method + " " + first.Host, description: shown(first.Method, "any address at", first.Host)}
	sh.near = nearCall{tool: "WebFetch", arguments: map[string]any{"url": "https://another-host.example/"}}
	sh.test(`input.action.kind == "fetch"`, regotext.OneOf("input.action.host", first.Host), regotext.OneOf("input.action.method", first.Method))
	if first.approved {
		sh.test(regotext.OneOf("input.action.scheme", first.Scheme), regotext.OneOf("input.action.port", first.Port))
	}
	if urls := distinct(seen, func(s *sample) string { return s.URL }); len(urls) < variety {
		sh.description = shown(first.Method, strings.Join(urls, " or "))
		sh.test(regotext.OneOf("input.action.url", urls...))
	}
	return sh
}

func (s *sample) mildTool() bool {
	return !graveTool.MatchString(s.Name) && slices.Contains([]string{"", "read_only", "query", "search", "remote_write"}, s.Class)
}

// toolShape covers a tool with the arguments that were seen. With widen, one that varied may have any value.
func toolShape(seen []*sample, widen bool) (sh shape, cause string) {
	first := seen[0]
	sh = shape{name: first.Server + " " + first.Name, description: "The tool " + shown(strings.TrimPrefix(first.Server+"/"+first.Name, "/"))}
	sh.near = nearCall{tool: "another_tool", server: first.Server, arguments: map[string]any{}}
	sh.test(`input.action.kind == "tool"`, regotext.OneOf("input.action.server", first.Server), regotext.OneOf("input.action.name", first.Name))
	if !widen && len(distinct(seen, (*sample).identity)) > 1 {
		return sh, causeVaried
	}
	arguments := collect(seen, func(s *sample) (fields map[string]json.RawMessage) {
		_ = json.Unmarshal(s.Arguments, &fields) // What is no object has no fields, and fails the test of its keys.
		return fields
	})
	values := map[string][]string{}
	for _, fields := range arguments {
		for key := range fields {
			values[key] = nil
		}
	}
	keys := slices.Sorted(maps.Keys(values))
	var open []string
	for _, key := range keys {
		for _, fields := range arguments {
			values[key] = append(values[key], literal(fields[key]))
		}
		switch literals := unique(values[key]); {
		case len(literals) >= variety:
			open = append(open, key)
		case first.approved && slices.ContainsFunc(literals, func(text string) bool { return len(text) > 2*maxLiteral }):
			return sh, causeLong
		default:
			sh.test(regotext.Among("object.get(input.action.arguments, "+regotext.String(key)+", null)", literals))
		}
	}
	// Arguments need not be an object, and one that is not would make the tests above fail the call.
	sh.tests = slices.Insert(sh.tests, 3, "is_object(input.action.arguments)")
	if first.approved && len(keys) == 0 {
		sh.test("input.action.arguments == {}")
	} else if first.approved {
		sh.test(regotext.Every("key", "object.keys(input.action.arguments)", regotext.OneOf("key", keys...)))
	}
	if sh.description += " with the arguments seen"; open != nil {
		sh.description += ", and any " + shown(strings.Join(open, " or "))
	}
	return sh, ""
}

// literal returns a JSON value, or null for none, as a Rego expression.
func literal(value json.RawMessage) string {
	var text string
	switch {
	case len(value) == 0:
		return "null"
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		return regotext.String(text)
	case value[0] == '{' || value[0] == '[':
		return "json.unmarshal(" + regotext.String(string(value)) + ")"
	}
	return string(value)
}

package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/policy/internal/engine"
	"github.com/sayso-gate/sayso/policy/internal/folder"
)

// Preset is a stance that the rules take.
type Preset string

// The presets.
const (
	Default    Preset = "default"
	Careful    Preset = "careful"    // running project code asks too
	Unattended Preset = "unattended" // what would be asked is denied at once
)

// ParsePreset returns the preset of a name, in any letter case.
func ParsePreset(name string) (Preset, error) {
	preset := Preset(strings.ToLower(name))
	if preset != Default && preset != Careful && preset != Unattended {
		return "", fmt.Errorf("there is no preset %q; use default, careful or unattended", name)
	}
	return preset, nil
}

// Mode is how a caller is treated.
type Mode struct {
	Preset Preset `json:"preset"`
	// Observe means that verdicts are recorded but not enforced.
	Observe bool `json:"observe"`
}

// Mode returns the mode of a caller in the given groups. For each of its fields, the first group in
// sayso.yaml that sets it wins.
func (p *Policy) Mode(groups ...string) Mode {
	mode := Mode{Preset: cmp.Or(p.settings.all.preset, Default)}
	observe := p.settings.all.observe
	for _, g := range slices.Backward(p.settings.groups) {
		if slices.Contains(groups, g.name) {
			mode.Preset, observe = cmp.Or(g.preset, mode.Preset), cmp.Or(g.observe, observe)
		}
	}
	mode.Observe = observe != nil && *observe
	return mode
}

// WithMode returns the policy as command-line flags change it: a preset that is not empty replaces the one
// at the top of sayso.yaml, and Observe switches observe mode on there. A group's own settings still win.
func (p *Policy) WithMode(m Mode) (*Policy, error) {
	changed := *p
	if m.Preset != "" {
		preset, err := ParsePreset(string(m.Preset))
		if err != nil {
			return nil, err
		}
		changed.settings.all.preset = preset
	}
	if m.Observe {
		changed.settings.all.observe = &m.Observe
	}
	if mode := changed.Mode(); mode != p.Mode() {
		changed.revision = digest(p.revision, string(mode.Preset), strconv.FormatBool(mode.Observe))
	}
	return &changed, nil
}

// Observing reports whether any caller is in observe mode.
func (p *Policy) Observing() bool {
	return p.Mode().Observe || slices.ContainsFunc(p.settings.groups, func(g groupSettings) bool { return p.Mode(g.name).Observe })
}

// settings is the content of sayso.yaml.
type settings struct {
	file     string
	all      groupSettings
	groups   []groupSettings
	packsOff []*yaml.Node
}

// groupSettings has zero values for what is not set.
type groupSettings struct {
	name    string
	preset  Preset
	observe *bool
}

// settingsReader gathers the problems of one file.
type settingsReader struct {
	settings
	problems []folder.Problem
}

func readSettings(files []folder.File) (settings, []folder.Problem) {
	var r settingsReader
	for _, file := range files {
		if file.Kind != folder.Settings {
			continue
		}
		if r.file != "" {
			return r.settings, append(r.problems, folder.Problemf(file.Name, 1, "the settings are already in %s; keep one file", r.file))
		}
		r.file = file.Name
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(file.Text), &document); err != nil {
			r.problems = folder.YAMLProblems(file.Name, err)
		} else if !document.IsZero() {
			r.each(document.Content[0], r.top)
		}
	}
	return r.settings, r.problems
}

func (r *settingsReader) report(at *yaml.Node, format string, args ...any) {
	r.problems = append(r.problems, folder.Problemf(r.file, at.Line, format, args...))
}

func (r *settingsReader) each(mapping *yaml.Node, visit func(key, value *yaml.Node)) {
	if mapping.Kind == yaml.AliasNode {
		mapping = mapping.Alias
	}
	if mapping.Kind != yaml.MappingNode && mapping.ShortTag() != "!!null" {
		r.report(mapping, "expected lines of the form `key: value`")
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if seen[pair[0].Value] {
			r.report(pair[0], "%s is set twice", pair[0].Value)
		}
		seen[pair[0].Value] = true
		visit(pair[0], pair[1])
	}
}

func (r *settingsReader) top(key, value *yaml.Node) {
	switch strings.ToLower(key.Value) {
	case "version":
		if value.Value != "1" {
			r.report(value, "this sayso reads version 1 of the settings, not %q; upgrade sayso", value.Value)
		}
	case "groups":
		r.each(value, func(name, value *yaml.Node) {
			group := groupSettings{name: name.Value}
			r.each(value, func(key, value *yaml.Node) { r.mode(&group, key, value) })
			r.groups = append(r.groups, group)
		})
	case "packs_off":
		if r.packsOff = value.Content; value.Kind != yaml.SequenceNode && value.ShortTag() != "!!null" {
			r.report(value, "packs_off must be a list, such as [kubernetes]")
			r.packsOff = nil
		}
	default:
		r.mode(&r.all, key, value, "version", "groups", "packs_off")
	}
}

func (r *settingsReader) mode(into *groupSettings, key, value *yaml.Node, otherKeys ...string) {
	switch strings.ToLower(key.Value) {
	case "preset":
		var err error
		if into.preset, err = ParsePreset(value.Value); err != nil {
			r.report(value, "%v", err)
		}
	case "observe":
		if value.Decode(&into.observe) != nil {
			r.report(value, "observe must be true or false")
		}
	default:
		known := append([]string{"preset", "observe"}, otherKeys...)
		r.report(key, "there is no setting %q here (only %s)%s", key.Value, strings.Join(known, ", "), folder.Suggest(key.Value, known))
	}
}

func (s *settings) packNames() []string {
	names := make([]string, len(s.packsOff))
	for i, node := range s.packsOff {
		names[i] = node.Value
	}
	return names
}

func (s *settings) checkPacks(rules []*engine.Rule) (problems []folder.Problem) {
	var packs []string
	for _, rule := range rules {
		packs = append(packs, rule.Pack)
	}
	for _, node := range s.packsOff {
		if !slices.Contains(packs, node.Value) {
			problems = append(problems, folder.Problemf(s.file, node.Line, "there is no pack %q%s", node.Value, folder.Suggest(node.Value, slices.Compact(packs))))
		}
	}
	return problems
}

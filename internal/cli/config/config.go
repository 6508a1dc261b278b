// Package config reads the YAML configuration files of the commands that run as services.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/yamlerr"
)

const (
	fileFormat  = 1
	maxFileSize = 1 << 20
)

// Load reads a configuration file into the struct that settings points to, underneath the flags that were given.
// Keys are the fields' yaml tags; a field that is also tagged `config:"path"` is relative to the file.
// The struct has an int field named Version. An empty name reads nothing.
func Load(file string, flags *pflag.FlagSet, settings any) error {
	if file == "" {
		return nil
	}
	var given []func() error
	flags.Visit(func(f *pflag.Flag) {
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values := slices.Clone(list.GetSlice())
			given = append(given, func() error { return list.Replace(values) })
		} else {
			value := f.Value.String()
			given = append(given, func() error { return f.Value.Set(value) })
		}
	})
	if err := decodeFile(file, settings); err != nil {
		return err
	}
	for _, restore := range given {
		if err := restore(); err != nil {
			return err
		}
	}
	return nil
}

func decodeFile(file string, settings any) error {
	root, err := parseFile(file)
	if err != nil || root == nil {
		return err
	}
	d, v := decoder{file: file}, reflect.ValueOf(settings).Elem()
	d.decode(root, v, "")
	if version := v.FieldByName("Version").Int(); version > fileFormat {
		return fmt.Errorf("%s has version %d and this sayso reads version %d: upgrade sayso", file, version, fileFormat)
	}
	return errors.Join(d.problems...)
}

// beside resolves a path that a file holds against that file's folder.
func beside(file, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// parseFile returns the one document of a YAML file, or nil if it is empty.
func parseFile(path string) (*yaml.Node, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB: is it the right file?", path, maxFileSize>>20)
	}
	var doc, more yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(data))
	if err := documents.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w%s", path, err, yamlerr.Hint(err.Error()))
	}
	if err := documents.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || more.Content[0].ShortTag() != "!!null") {
		return nil, fmt.Errorf("%s holds more than one YAML document: remove the --- between them", path)
	}
	return doc.Content[0], nil
}

// decoder fills a struct from YAML one key at a time, so that it can report every mistake, each with its line.
// It never quotes a value, which may be a secret.
type decoder struct {
	file     string
	problems []error
}

func (d *decoder) fail(node *yaml.Node, format string, args ...any) {
	d.problems = append(d.problems, fmt.Errorf("%s:%d: %s", d.file, node.Line, fmt.Sprintf(format, args...)))
}

func (d *decoder) decode(node *yaml.Node, v reflect.Value, key string) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	custom, isCustom := v.Addr().Interface().(yaml.Unmarshaler)
	switch {
	case node.ShortTag() == "!!null":
	case isCustom:
		if err := custom.UnmarshalYAML(node); err != nil {
			d.fail(node, "%s: %v", key, err)
		}
		if s, ok := custom.(*Secret); ok {
			s.File = beside(d.file, s.File)
		}
	case v.Kind() == reflect.Struct && node.Kind == yaml.MappingNode:
		d.decodeFields(node, v, key)
	case v.Kind() == reflect.Slice:
		items := node.Content
		if node.Kind != yaml.SequenceNode {
			items = []*yaml.Node{node} // one value serves as a list of one
		}
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			d.decode(item, v.Index(i), key)
		}
	case v.Kind() == reflect.Struct || node.Decode(v.Addr().Interface()) != nil:
		d.fail(node, "%s must be %s", cmp.Or(key, "the file"), expected(v))
	}
}

func (d *decoder) decodeFields(node *yaml.Node, v reflect.Value, parent string) {
	if parent != "" {
		parent += "."
	}
	fields, seen := map[string]reflect.StructField{}, map[string]int{}
	for _, field := range reflect.VisibleFields(v.Type()) {
		if name := field.Tag.Get("yaml"); name != "" {
			fields[name] = field
		}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name := strings.ReplaceAll(strings.ToLower(card.Clip(pair[0].Value, 64)), "-", "_")
		switch field, known := fields[name]; {
		case !known:
			d.fail(pair[0], "unknown key %q; the nearest known one is %q", parent+name, parent+nearest(name, slices.Sorted(maps.Keys(fields))))
		case seen[name] != 0:
			d.fail(pair[0], "%s is already set on line %d", parent+name, seen[name])
		default:
			seen[name] = pair[0].Line
			value := v.FieldByIndex(field.Index)
			d.decode(pair[1], value, parent+name)
			if field.Tag.Get("config") == "path" {
				value.SetString(beside(d.file, value.String()))
			}
		}
	}
}

// nearest prefers a known name that the given one starts with or is the start of, as with tls_cert or approval.
func nearest(name string, known []string) string {
	distance := func(k string) int {
		if strings.HasPrefix(name, k) || strings.HasPrefix(k, name) {
			return 1
		}
		return levenshtein.ComputeDistance(name, k)
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

func expected(v reflect.Value) string {
	switch v.Interface().(type) {
	case time.Duration:
		return "a duration, such as 90s, 10m or 720h"
	case slog.Level:
		return "debug, info, warn or error"
	case bool:
		return "true or false"
	case int, float64:
		return "a number"
	case string:
		return "text"
	default:
		return "a set of keys with values"
	}
}

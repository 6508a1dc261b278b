// Package folder reads the files of a policy and sorts them by what they hold.
package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	maxBytes = 64 << 20 // of all files together, unpacked
	maxDepth = 16       // also ends a loop of symbolic links
	maxNames = 50_000
)

var errTooLarge = fmt.Errorf("the policy is larger than %d MB", maxBytes>>20)

// Kind says what a file holds.
type Kind int

// The kinds of file.
const (
	none Kind = iota
	bundle
	Rules
	Table
	Data
	Settings
	Tests
	Cases
	// Stray is a YAML file that has none of the names that mean something. Its Text is not read.
	Stray
)

// File is one file of a policy, with LF line ends and no byte order mark.
type File struct {
	Name    string
	Kind    Kind
	Text    string
	Shipped bool
}

func kindOf(name string) Kind {
	name = strings.ToLower(name)
	extension := path.Ext(name)
	stem := strings.TrimSuffix(path.Base(name), extension)
	isYAML := extension == ".yaml" || extension == ".yml"
	switch {
	case strings.HasSuffix(name, "_test.rego"):
		return Tests
	case extension == ".rego":
		return Rules
	case strings.HasSuffix(name, ".tar.gz") || extension == ".tgz":
		return bundle
	case isYAML && strings.HasSuffix(stem, "cases"):
		return Cases
	case isYAML && (slices.Contains(strings.Split(path.Dir(name), "/"), "tables") || strings.HasSuffix(stem, "tables")):
		return Table
	case (isYAML || extension == ".json") && stem == "data":
		return Data
	case isYAML && stem == "sayso":
		return Settings
	case isYAML:
		return Stray
	}
	return none
}

type reader struct {
	fsys      fs.FS
	withTests bool
	room      int64
	names     int
	files     []File
	problems  []Problem
}

// Read returns the files in order of name. It follows symbolic links and skips names that start with a
// dot, which is what a mounted Kubernetes ConfigMap needs.
func Read(fsys fs.FS, withTests bool) ([]File, []Problem) {
	r := &reader{fsys: fsys, withTests: withTests, room: maxBytes}
	if err := r.walk(".", 0); err != nil {
		r.report(".", err)
	}
	slices.SortStableFunc(r.files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(r.files); i++ {
		if name := r.files[i].Name; name == r.files[i-1].Name {
			r.report(name, errors.New("a bundle holds a second file of this name; remove one of them"))
		}
	}
	return r.files, r.problems
}

func (r *reader) report(name string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		name, err = pathErr.Path, fmt.Errorf("cannot be read: %w", pathErr.Err)
	}
	r.problems = append(r.problems, Problem{File: name, Message: err.Error()})
}

// walk returns an error only if reading cannot go on.
func (r *reader) walk(dir string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%s is more than %d folders deep; does a symbolic link lead back up?", dir, maxDepth)
	}
	entries, err := fs.ReadDir(r.fsys, dir)
	if err != nil {
		return err
	}
	if r.names += len(entries); r.names > maxNames {
		return fmt.Errorf("the folder holds more than %d files; give the policy a folder of its own", maxNames)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			if err := r.visit(path.Join(dir, entry.Name()), depth); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) visit(name string, depth int) error {
	info, err := fs.Stat(r.fsys, name)
	switch {
	case err != nil: // a broken link may have led to a folder of rules
		return err
	case info.IsDir():
		return r.walk(name, depth+1)
	case !info.Mode().IsRegular() || !r.wants(kindOf(name)):
		return nil
	}
	file, err := r.fsys.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if kindOf(name) == bundle {
		err = r.unpack(path.Dir(name), file)
	} else {
		err = r.add(name, file)
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		r.report(name, err)
		return nil
	}
	return err
}

func (r *reader) wants(kind Kind) bool { return kind != none && (r.withTests || kind < Tests) }

func (r *reader) add(name string, content io.Reader) error {
	file := File{Name: name, Kind: kindOf(name)}
	if file.Kind != Stray {
		data, err := io.ReadAll(io.LimitReader(content, r.room+1))
		if err != nil {
			return err
		}
		if r.room -= int64(len(data)); r.room < 0 {
			return errTooLarge
		}
		if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
			return errors.New("the file is UTF-16; save it as UTF-8")
		}
		file.Text = strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	}
	r.files = append(r.files, file)
	return nil
}

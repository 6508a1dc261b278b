package folder

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// unpack reads an OPA bundle as if its files lay in dir.
func (r *reader) unpack(dir string, compressed io.Reader) error {
	unzipped, err := gzip.NewReader(compressed)
	if err != nil {
		return fmt.Errorf("not an OPA bundle (a .tar.gz file): %w", err)
	}
	limited := &io.LimitedReader{R: unzipped, N: 2 * maxBytes}
	err = r.untar(dir, tar.NewReader(limited))
	if err == nil { // the checksum comes last
		_, err = io.Copy(io.Discard, limited)
	}
	switch {
	case limited.N == 0 || errors.Is(err, errTooLarge):
		return errTooLarge
	case err != nil:
		return fmt.Errorf("reading the bundle: %w", err)
	}
	return nil
}

func (r *reader) untar(dir string, archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		name := path.Clean("/" + header.Name)
		kind := kindOf(name)
		if header.Typeflag != tar.TypeReg || strings.Contains(name, "/.") || kind == bundle || !r.wants(kind) {
			continue
		}
		if err := r.add(path.Join(dir, name[1:]), archive); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
}

// Open returns a folder, or a folder that holds nothing but the named bundle or Rego file.
func Open(name string) (fs.FS, error) {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; `sayso policy init` starts a policy", name, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return os.DirFS(name), nil
	}
	if kind := kindOf(filepath.Base(name)); kind != bundle && kind != Rules {
		return nil, fmt.Errorf("%s is not a folder, a .rego file or a .tar.gz bundle", name)
	}
	return oneFile{os.DirFS(filepath.Dir(name)), filepath.Base(name)}, nil
}

// oneFile lists only one file of a folder.
type oneFile struct {
	fs.FS
	name string
}

func (f oneFile) ReadDir(string) ([]fs.DirEntry, error) {
	info, err := fs.Stat(f.FS, f.name)
	if err != nil {
		return nil, err
	}
	return []fs.DirEntry{fs.FileInfoToDirEntry(info)}, nil
}

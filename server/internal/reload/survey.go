package reload

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// findings is one look at a policy's files.
type findings struct {
	// fingerprint changes when any file does.
	fingerprint string
	// folders are those in which such a change can happen.
	folders []string
}

func survey(path string) findings {
	if path == "" {
		return findings{}
	}
	hash := sha256.New()
	// The parent is where the folder, the bundle or a link to either is replaced.
	folders := map[string]bool{filepath.Dir(filepath.Clean(path)): false}
	walk(hash, path, folders)
	found := findings{fingerprint: string(hash.Sum(nil))}
	for dir := range folders {
		found.folders = append(found.folders, dir)
	}
	return found
}

// walk describes path to w, and adds the folders that it meets: true for those that it enters.
func walk(w io.Writer, path string, folders map[string]bool) {
	target, err := filepath.EvalSymlinks(path)
	var info os.FileInfo
	if err == nil {
		info, err = os.Stat(target)
	}
	switch {
	case err != nil:
		fmt.Fprintln(w, path, err)
	case !info.IsDir():
		fmt.Fprintln(w, path, target, info.Size(), info.Mode(), info.ModTime().UnixNano())
		if dir := filepath.Dir(target); !folders[dir] {
			folders[dir] = false
		}
	case !folders[target]:
		folders[target] = true
		entries, err := os.ReadDir(target)
		fmt.Fprintln(w, path, err)
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				walk(w, filepath.Join(path, entry.Name()), folders)
			}
		}
	}
}

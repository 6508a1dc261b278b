package home

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sayso-gate/sayso/internal/atomicfile"
)

// The logins that can approve, which an adapter must never load. Every other login is named after
// a harness and holds an agent token.
const (
	Person = "person" // whoever ran `sayso login`
	Admin  = "admin"  // the first admin of a server that this user started with `sayso serve`
)

const loginVersion = 1

// A Login is a server and the token to present to it. The token is for that server alone.
type Login struct {
	Addr      string `json:"addr,omitempty"`      // gRPC address; empty means the default
	Token     string `json:"token,omitempty"`     // bearer token
	Dashboard string `json:"dashboard,omitempty"` // base URL of the HTTP port, if known
	TLS       bool   `json:"tls,omitempty"`       // use TLS even where it is not the default
	CAFile    string `json:"ca_file,omitempty"`   // PEM authorities to trust in place of the system's
	CertFile  string `json:"cert_file,omitempty"` // PEM client certificate
	KeyFile   string `json:"key_file,omitempty"`  // its private key
}

type loginFile struct {
	Version int `json:"version"`
	Login
}

// LoginPath returns the file that holds the named login: logins/NAME.json under [ConfigDir].
func LoginPath(name string) (string, error) {
	if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return "", fmt.Errorf("%q cannot name a login: use lower-case letters, digits, - and _", name)
	}
	dir, err := ConfigDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "logins", name+".json"), nil
}

// LoadLogin reads the named login. The error matches [fs.ErrNotExist] if none is stored.
func LoadLogin(name string) (Login, error) {
	path, err := LoginPath(name)
	if err != nil {
		return Login{}, errors.Join(err, fs.ErrNotExist)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Login{}, fmt.Errorf("reading the stored login: %w", err)
	}
	var file loginFile
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &file); err != nil {
		return Login{}, fmt.Errorf("%s is damaged; delete it and sign in again: %w", path, err)
	}
	if file.Version > loginVersion {
		return Login{}, fmt.Errorf("%s has format %d and this sayso reads format %d: upgrade sayso", path, file.Version, loginVersion)
	}
	return file.Login, nil
}

// SaveLogin stores the named login, readable by its owner alone. A concurrent reader sees the
// old login or the new one, never a part.
func SaveLogin(name string, login Login) error {
	path, err := LoginPath(name)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(loginFile{Version: loginVersion, Login: login}, "", "  ")
	if err == nil {
		err = replaceFile(path, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("storing the login: %w", err)
	}
	return nil
}

// RemoveLogin forgets the named login. It is not an error if there is none.
func RemoveLogin(name string) error {
	path, err := LoginPath(name)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("removing the stored login: %w", err)
	}
	return nil
}

func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o600)
}

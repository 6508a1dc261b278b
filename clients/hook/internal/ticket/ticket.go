// Package ticket lets a later hook of one call find the question that an earlier one asked. Each hook is a process of
// its own, and the later payload has no call id and may hold rewritten arguments.
//
// A ticket grants nothing: it only says what to ask the gate again. So a ticket that is lost costs one more question.
package ticket

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/home"
)

const (
	version  = 1
	lifetime = 10 * time.Minute
)

// A Ticket holds what was sent to the gate.
type Ticket struct {
	Version    int    `json:"version"`
	RequestID  string `json:"request_id"`
	ApprovalID string `json:"approval_id"`
	CallID     string `json:"call_id"`
	Arguments  []byte `json:"arguments"`
}

// Key names a call as it will run, however its JSON is laid out and whatever description it has.
func Key(call sayso.Call, arguments []byte) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q", call.Harness, call.SessionID, call.Server, call.Tool)
	members := rawjson.Value(arguments).Object()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch value := members[name]; {
		case name == "description" && members["command"] != nil:
		case value.IsString():
			fmt.Fprintf(hash, " %q:%q", name, value.Bytes())
		default:
			fmt.Fprintf(hash, " %q=%q", name, []byte(value))
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Leave stores a ticket, and clears away those that nobody came for.
func Leave(key string, t Ticket) error {
	dir, err := folder()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(dir) // The next hook tries again.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > lifetime {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	t.Version = version
	data, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, key), data, 0o600)
}

// Take returns a ticket and removes it. Of several hooks that come for one, at most one gets it.
func Take(key string) (t Ticket, ok bool) {
	dir, err := folder()
	if err != nil {
		return Ticket{}, false
	}
	path := filepath.Join(dir, key)
	data, err := os.ReadFile(path)
	ok = err == nil && os.Remove(path) == nil && json.Unmarshal(data, &t) == nil && t.Version == version
	return t, ok
}

func folder() (string, error) {
	state, err := home.StateDir()
	return filepath.Join(state, "tickets"), err
}

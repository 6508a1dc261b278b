// Package reload keeps the running policy in step with its files.
//
// File events are only a hint to look. What counts is a survey of names, sizes and times, taken through symbolic
// links, so that an editor's atomic save, a swapped ConfigMap and a replaced bundle are all the same thing: a change.
// A slow poll covers the file systems that send no events.
package reload

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/sayso-gate/sayso/policy"
)

const (
	// settleTime is how long the files must stay unchanged before they are loaded, so that a save in several steps
	// is not caught halfway.
	settleTime   = 150 * time.Millisecond
	pollInterval = 5 * time.Second
)

// State is the running policy, and how the latest edit fared.
type State struct {
	Policy *policy.Policy
	Loaded time.Time
	// Problems says why the files as they are now did not replace Policy.
	Problems []string
}

// Policy is a policy that follows its files. It is safe for concurrent use.
type Policy struct {
	path  string
	mode  policy.Mode
	log   *slog.Logger
	state atomic.Pointer[State]
	tried string // the fingerprint of the files at the last load
}

// Load loads the folder or bundle at path on top of the shipped packs; an empty path loads those alone.
// mode is what the server's own settings ask for.
func Load(path string, mode policy.Mode, log *slog.Logger) (*Policy, error) {
	p := &Policy{path: path, mode: mode, log: log, tried: survey(path).fingerprint}
	loaded, err := p.load()
	if err != nil {
		return nil, fmt.Errorf("loading the policy:\n%w", err)
	}
	p.install(loaded)
	return p, nil
}

// State returns how things stand.
func (p *Policy) State() State { return *p.state.Load() }

// Current returns the running policy.
func (p *Policy) Current() *policy.Policy { return p.state.Load().Policy }

// Files returns the policy's own files and the mode that the server's settings ask for. It fails while the latest edit
// does not load, since the files are then not those of the running policy.
func (p *Policy) Files() (fs.FS, policy.Mode, error) {
	if problems := p.State().Problems; problems != nil {
		return nil, p.mode, errors.New(strings.Join(problems, "; "))
	}
	files, err := policy.Open(p.path)
	return files, p.mode, err
}

func (p *Policy) load() (*policy.Policy, error) {
	files, err := policy.Open(p.path)
	if err != nil {
		return nil, err
	}
	loaded, err := policy.Load(files)
	if err != nil {
		return nil, err
	}
	return loaded.WithMode(p.mode)
}

func (p *Policy) install(loaded *policy.Policy) {
	p.state.Store(&State{Policy: loaded, Loaded: time.Now()})
	p.log.Info("loaded the policy", "revision", loaded.Revision(), "rules", len(loaded.Rules()))
	if loaded.Observing() {
		p.log.Warn("OBSERVE MODE: verdicts are recorded but NOT ENFORCED", "for_everyone", loaded.Mode().Observe)
	}
}

// Run reloads the policy whenever its files change, until ctx ends.
func (p *Policy) Run(ctx context.Context) {
	if p.path == "" {
		return
	}
	var events <-chan fsnotify.Event
	var overflows <-chan error
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		p.log.Warn("cannot watch the policy's files, so edits take longer to apply", "poll", pollInterval, "error", err)
	} else {
		defer watcher.Close()
		events, overflows = watcher.Events, watcher.Errors
	}
	p.advise()
	look := time.NewTimer(0)
	defer look.Stop()
	for last, soon := p.tried, true; ; {
		select {
		case <-ctx.Done():
			return
		case <-events:
		case <-overflows:
		case <-look.C:
			now := survey(p.path)
			if watcher != nil {
				for _, dir := range now.folders {
					_ = watcher.Add(dir) // the poll covers a folder that cannot be watched
				}
			}
			if now.fingerprint == last && now.fingerprint != p.tried {
				p.reload(now.fingerprint)
			}
			last, soon = now.fingerprint, false
			if last == p.tried {
				look.Reset(pollInterval)
				continue
			}
		}
		if !soon {
			soon = true
			look.Reset(settleTime)
		}
	}
}

func (p *Policy) reload(fingerprint string) {
	loaded, err := p.load()
	if survey(p.path).fingerprint != fingerprint {
		return // the files changed while they were read
	}
	p.tried = fingerprint
	state := p.State()
	switch {
	case err != nil:
		state.Problems = describe(err)
		p.state.Store(&state)
		p.log.Error("the edited policy did not load; the one before it still runs",
			"revision", state.Policy.Revision(), "problems", strings.Join(state.Problems, "; "))
	case state.Problems != nil || loaded.Revision() != state.Policy.Revision():
		p.install(loaded)
		p.advise()
	}
}

// advise logs the mistakes that load but do not do what was meant, such as a deny on a misspelt field.
func (p *Policy) advise() {
	files, err := policy.Open(p.path)
	if err != nil {
		return // the next load reports it
	}
	if problems := policy.Check(files); len(problems) > 0 {
		p.log.Warn("the policy runs, but may not do what was meant: see `sayso policy check`",
			"problems", len(problems), "first", problems[:1].Error())
	}
}

func describe(err error) []string {
	problems, ok := errors.AsType[policy.Problems](err)
	if !ok {
		return []string{err.Error()}
	}
	lines := make([]string, len(problems))
	for i := range problems {
		lines[i] = problems[i : i+1].Error()
	}
	return lines
}

//go:build e2e

package harness

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

const (
	enter  = "\r"
	escape = "\x1b"
)

// TestOwnPrompt sits at each harness that can ask by itself.
func TestOwnPrompt(t *testing.T) {
	for _, h := range harnesses() {
		if h.interactive != nil {
			t.Run(h.name, func(t *testing.T) { sitAt(t, h) })
		}
	}
}

func sitAt(t *testing.T, h harness) {
	t.Parallel()
	d := newDesk(t, h, rig.Options{})
	d.person.Sayso("setup", h.name)
	screen, answers := d.startOnTerminal(t), d.promptAnswers(t)

	// A yes at the harness runs the call and is recorded.
	d.model.Call(d.mark("asked-here"))
	screen.await(t, "Marks need a witness.")
	d.wantRan(t)
	shared := strings.Contains(d.person.Sayso("approvals", "list", "--json"), "asked-here")
	d.documented(t, "The inbox can answer that prompt", shared)
	d.awaitWaiter(t)
	screen.pressUntil(t, enter, func() bool { return readFile(t, d.shell.Home+"/ran") != "" })
	d.documented(t, "Ask in its own prompt", strings.Contains(d.hear(t), "marked asked-here"))
	d.wantRan(t, "asked-here")
	if yes := <-answers; !yes {
		t.Error("a yes at the prompt was recorded as a no")
	}
	if !shared {
		return
	}

	// An answer from the inbox closes the prompt.
	d.model.Call(d.mark("original-asked"))
	d.person.Sayso("approvals", "approve", d.pending(t, "mark asked-anew"))
	wantText(t, d.hear(t), "marked asked-anew", "The old name is retired.")
	d.wantRan(t, "asked-anew")
	d.model.Call(d.mark("asked-there"))
	d.person.Sayso("approvals", "reject", d.pending(t, "mark asked-there"), "--reason", "Not on a Friday.")
	wantText(t, d.hear(t), "Not on a Friday.")

	// A no at the harness is recorded, and takes the question out of the inbox.
	screen.forget(t)
	d.model.Call(d.mark("unresolved"))
	screen.await(t, "No rule covers this")
	// Claude Code reports a no only by ending the hook that waits, so that hook must be there first.
	d.awaitWaiter(t)
	screen.pressUntil(t, escape, func() bool { return len(answers) > 0 })
	if yes := <-answers; yes {
		t.Error("a no at the prompt was recorded as a yes")
	}
	d.wantRan(t)
	if left := d.person.Sayso("approvals", "list", "--json"); left != "" {
		t.Errorf("still in the inbox: %s", left)
	}
}

// awaitWaiter waits until no ticket is left, which is when a hook has taken it to wait on the inbox.
func (d *desk) awaitWaiter(t *testing.T) {
	testenv.Eventually(t, "a hook to wait on the inbox", func() bool {
		tickets, _ := os.ReadDir(filepath.Join(d.shell.Home, ".local", "state", "sayso", "tickets"))
		return len(tickets) == 0
	})
}

// promptAnswers returns the answers that are recorded as given at the harness.
func (d *desk) promptAnswers(t *testing.T) chan bool {
	answers, viewer := make(chan bool, 8), d.server.Client(d.server.AdminToken)
	go func() {
		for entry := range viewer.WatchDecisions(t.Context(), sayso.WatchOptions{FromStart: true}) {
			if entry.Event.GetKind() == saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED {
				answers <- entry.Event.GetAnswer().GetApproved()
			}
		}
	}()
	return answers
}

// A terminal is a person's side of a pseudo-terminal.
type terminal struct {
	keys    *os.File
	columns uint16
	log     string // the file that takes what is shown
	seen    int
}

func (d *desk) startOnTerminal(t *testing.T) *terminal {
	ours, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		testenv.Missing(t, "a pseudo-terminal", err.Error())
	}
	t.Cleanup(func() { ours.Close() })
	fd := int(ours.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	err = errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 60, Col: 200}))
	theirs, errOpen := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|syscall.O_NOCTTY, 0)
	log, errLog := os.Create(t.TempDir() + "/screen")
	if err := errors.Join(err, errOpen, errLog); err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	go func() {
		defer log.Close()
		_, _ = io.Copy(log, ours) // It ends with the harness.
	}()
	screen := &terminal{keys: ours, log: log.Name(), columns: 200}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the screen, without its spaces:\n%s", screen.text(t))
		}
	})

	cmd := d.command(d.interactive)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, theirs, theirs
	d.start(t, cmd)
	return screen
}

// layout matches control sequences and spaces, since some harnesses move the cursor in place of printing a space.
var layout = regexp.MustCompile(`\x1b\[[0-9;?<>=]*[a-zA-Z]| `)

func (s *terminal) text(t *testing.T) string {
	return layout.ReplaceAllString(readFile(t, s.log)[s.seen:], "")
}

func (s *terminal) forget(t *testing.T) { s.seen = len(readFile(t, s.log)) }

// await waits for text on the screen. A harness redraws only the cells that change, so this keeps resizing the window.
func (s *terminal) await(t *testing.T, text string) {
	t.Helper()
	repeatUntil(t, "the screen to show "+text, func() error {
		s.columns = 399 - s.columns
		return s.resize()
	}, func() bool { return strings.Contains(s.text(t), strings.ReplaceAll(text, " ", "")) })
}

func (s *terminal) resize() error {
	return unix.IoctlSetWinsize(int(s.keys.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 60, Col: s.columns})
}

// pressUntil keeps pressing a key, because a dialog ignores keys for a moment after it opens.
func (s *terminal) pressUntil(t *testing.T, key string, done func() bool) {
	t.Helper()
	repeatUntil(t, "a key to take effect", func() error {
		_, err := s.keys.WriteString(key)
		return err
	}, done)
}

// repeatUntil acts once a second until done reports true.
func repeatUntil(t *testing.T, what string, act func() error, done func() bool) {
	t.Helper()
	var acted time.Time
	testenv.Eventually(t, what, func() bool {
		if done() {
			return true
		}
		if time.Since(acted) > time.Second {
			if acted = time.Now(); act() != nil {
				t.Fatalf("the terminal closed while waiting for %s", what)
			}
		}
		return false
	})
}

package channel_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server"
)

// service is a stand-in for a chat service, seen from its users' side.
type service interface {
	configure(cfg *server.Config, chat server.Chat)
	press(user string, on post, value string)
	// giveReason answers the latest request for a reason, once there is one.
	giveReason(user, text string)
	// drop cuts the connection that answers arrive by.
	drop()
	wall() *wall
}

// post is a message as people see it.
type post struct {
	id       int
	to, text string
	buttons  map[string]string // values by label
}

// wall is what a stand-in has been sent.
type wall struct {
	*testing.T
	mu      sync.Mutex
	posts   []post
	notices []string
	// failures are the statuses that the next posts and edits get.
	failures []int
}

func (w *wall) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// fails writes the next planned failure, if there is one.
func (w *wall) fails(rw http.ResponseWriter) bool {
	if len(w.failures) == 0 {
		return false
	}
	rw.Header().Set("Retry-After", "1")
	rw.WriteHeader(w.failures[0])
	_, _ = rw.Write([]byte(`{"ok":false,"parameters":{"retry_after":1}}`))
	w.failures = w.failures[1:]
	return true
}

// card waits for a message to someone that holds all the texts.
func (w *wall) card(to string, texts ...string) (found post) {
	w.Helper()
	testenv.Eventually(w, "a card to "+to+" with "+strings.Join(texts, " and "), func() (ok bool) {
		w.locked(func() {
			for _, p := range w.posts {
				if p.to == to && !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(p.text, text) }) {
					found, ok = p, true
				}
			}
		})
		return ok
	})
	return found
}

func (w *wall) notice(text string) {
	w.Helper()
	testenv.Eventually(w, "the notice "+text, func() (ok bool) {
		w.locked(func() { ok = strings.Contains(strings.Join(w.notices, "\n"), text) })
		return ok
	})
}

func (w *wall) count(text string) (n int) {
	w.locked(func() {
		for _, p := range w.posts {
			if strings.Contains(p.text, text) {
				n++
			}
		}
	})
	return n
}

func (w *wall) within(what, text string, limit int) {
	if n := len(utf16.Encode([]rune(text))); n == 0 || n > limit {
		w.Errorf("%s has %d characters, and the service takes 1 to %d", what, n, limit)
	}
}

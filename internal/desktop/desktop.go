// Package desktop reaches the user's desktop through the programs that the system comes with.
// Text is always passed as an argument, never as part of a script.
package desktop

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/internal/card"
)

const (
	maxNotice     = 200
	notifyTimeout = 5 * time.Second
	// launchWait is how long a browser's launcher gets to fail. Some stay until the browser is closed.
	launchWait = 2 * time.Second
)

// ErrNoDesktop means that the system has no desktop, or no program for the job.
var ErrNoDesktop = errors.New("there is no desktop here")

// Notify shows a notification. It takes any text.
func Notify(ctx context.Context, title, body string) error {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	title, body = card.Line(card.Clip(title, maxNotice)), card.Line(card.Clip(body, maxNotice))
	var cmd *exec.Cmd
	switch {
	case runtime.GOOS == "darwin":
		cmd = exec.CommandContext(ctx, "osascript", "-e", "on run argv", "-e",
			"display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", "--", title, body)
	case runtime.GOOS != "windows" && hasDisplay():
		// notify-send reads backslash escapes in the body, and the desktop then reads markup.
		body = html.EscapeString(strings.ReplaceAll(body, `\`, `\\`))
		cmd = exec.CommandContext(ctx, "notify-send", "--app-name=sayso", "--", title, body)
	default:
		return ErrNoDesktop
	}
	return cmd.Run()
}

// Browse opens a web address in $BROWSER or the default browser.
func Browse(address string) error {
	// The address comes from a server, and the launchers would also open files and start programs.
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("%q is not a web address", address)
	}
	launcher := strings.Fields(os.Getenv("BROWSER"))
	switch {
	case len(launcher) > 0:
	case runtime.GOOS == "darwin":
		launcher = []string{"open"}
	case runtime.GOOS == "windows":
		launcher = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case hasDisplay():
		launcher = []string{"xdg-open"}
	default:
		return ErrNoDesktop
	}
	cmd := exec.Command(launcher[0], append(launcher[1:], address)...)
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		return err
	case <-time.After(launchWait):
		return nil
	}
}

func hasDisplay() bool { return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" }

// Package child runs the program behind a proxy, and speaks to it on its standard input and output.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
)

const (
	exitPatience = 10 * time.Second // from the end of its input to SIGTERM
	killPatience = 2 * time.Second  // from SIGTERM to SIGKILL
)

// A Process is a running program. It is an [rpc.Peer].
type Process struct {
	io.Reader
	*rpc.Writer

	stdin     io.Closer
	terminate context.CancelFunc
	ended     chan struct{}
	status    int
}

// Start starts a program without sayso's credentials: no variable that holds token, and none of sayso's own but those
// that say where the gate is. The program is terminated when ctx ends.
func Start(ctx context.Context, argv []string, token string, stderr io.Writer) (*Process, error) {
	if len(argv) == 0 {
		return nil, errors.New("no program is named")
	}
	ctx, terminate := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return private(variable, token) })
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, killPatience
	output, stdout, err := os.Pipe()
	if err != nil {
		terminate()
		return nil, err
	}
	defer stdout.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		terminate()
		output.Close()
		return nil, fmt.Errorf("starting %s: %w", argv[0], err)
	}
	p := &Process{Writer: rpc.NewWriter(stdin), stdin: stdin, terminate: terminate, ended: make(chan struct{})}
	p.Reader = &drain{File: output, ended: p.ended}
	go func() {
		_ = cmd.Wait() // The status says it all.
		p.status = cmd.ProcessState.ExitCode()
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			p.status = 128 + int(status.Signal())
		}
		if ctx.Err() != nil {
			p.status = 0 // It was told to end.
		}
		close(p.ended)
		_ = output.SetReadDeadline(time.Now()) // This wakes a read, where the system can.
	}()
	return p, nil
}

// A drain reads a program's output, and ends soon after the program does even if one of its own children holds the pipe.
type drain struct {
	*os.File
	ended <-chan struct{}
}

func (d *drain) Read(buffer []byte) (int, error) {
	n, err := d.File.Read(buffer)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		<-d.ended
		_ = d.SetReadDeadline(time.Now().Add(killPatience)) // It has just proved to work.
		n, err = d.File.Read(buffer)
	}
	if err != nil {
		d.Close()
		return n, io.EOF
	}
	return n, nil
}

func private(variable, token string) bool {
	name, value, _ := strings.Cut(variable, "=")
	if token != "" && strings.Contains(value, token) {
		return true
	}
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "SAYSO_") && name != "SAYSO_ADDR" && name != "SAYSO_CA_FILE" && name != "SAYSO_RUN"
}

// Finish closes the program's input, and terminates it if that does not end it.
func (p *Process) Finish() {
	p.stdin.Close()
	time.AfterFunc(exitPatience, p.terminate)
}

// Wait ends the program and returns its exit status, which is 0 if it had to be terminated.
func (p *Process) Wait() int {
	p.Finish()
	<-p.ended
	p.terminate()
	return p.status
}

package remote

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
)

const (
	shortestPause = time.Second // before a stream is opened again
	maxFailures   = 3           // to open it, in a row
)

var errStreamEnded = errors.New("its stream ended early")

// A stream is a series of server-sent events that can be taken up again where it broke off.
type stream struct {
	*Server
	request rpc.Message // whose answer it carries, if any
	lastID  string
	pause   time.Duration
}

func isStream(response *http.Response) bool {
	return response.StatusCode == http.StatusOK && strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
}

// follow passes on events until one answers the request. The request itself is never sent twice.
func (s *Server) follow(ctx context.Context, body io.Reader, request rpc.Message) error {
	events := &stream{Server: s, request: request}
	err := events.read(body)
	if errors.Is(err, errStreamEnded) && events.lastID != "" && events.wait(ctx) {
		return events.reopen(ctx)
	}
	return err
}

// listen passes on what the server says unasked, if it offers a stream for that.
func (s *Server) listen() {
	_ = (&stream{Server: s}).reopen(s.ctx) // Such a stream is optional.
}

func (s *stream) reopen(ctx context.Context) error {
	for failures := 0; ; {
		header := http.Header{}
		if s.lastID != "" {
			header.Set("Last-Event-Id", s.lastID)
		}
		response, err := s.do(ctx, http.MethodGet, nil, header)
		if err != nil {
			failures++
		} else {
			if failures, err = 0, errors.New(explain(response)); isStream(response) {
				err = s.read(response.Body)
			}
			if response.Body.Close(); !errors.Is(err, errStreamEnded) {
				return err
			}
		}
		if failures == maxFailures || !s.wait(ctx) {
			return err
		}
	}
}

func (s *stream) wait(ctx context.Context) bool {
	select {
	case <-time.After(max(s.pause, shortestPause)):
		return true
	case <-ctx.Done():
		return false
	}
}

// read passes on the events of one response. It returns nil once the request has its answer.
func (s *stream) read(body io.Reader) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, rpc.MaxMessage)
	var data []byte
	for id := s.lastID; lines.Scan(); {
		field, value, _ := bytes.Cut(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			if data = append(append(data, value...), '\n'); len(data) > rpc.MaxMessage {
				return rpc.ErrTooLong
			}
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 16); err == nil {
				s.pause = time.Duration(ms) * time.Millisecond
			}
		}
		if len(lines.Bytes()) == 0 {
			if s.pass(data, s.request) {
				return nil
			}
			data, s.lastID = nil, id
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return rpc.ErrTooLong
	}
	return errStreamEnded
}

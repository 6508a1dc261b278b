package servecmd

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"google.golang.org/grpc"

	"github.com/sayso-gate/sayso/clients/bridge/verifiers"
	"github.com/sayso-gate/sayso/clients/proxy"
	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/server"
)

// newServer returns a server with the adapters that listen on its HTTP port, and their connection to close after it.
// That connection has no token: each adapter passes its caller's on.
func newServer(ctx context.Context, cfg server.Config) (*server.Server, io.Closer, error) {
	var srv *server.Server
	made := make(chan struct{})
	defer close(made)
	gate, err := sayso.Dial(sayso.Config{
		RestartPatience: time.Millisecond, // A server that is stopping takes its adapters with it.
		DialOptions: []grpc.DialOption{grpc.WithContextDialer(func(ctx context.Context, addr string) (net.Conn, error) {
			if <-made; srv == nil {
				return nil, net.ErrClosed
			}
			return srv.Dial(ctx, addr)
		})},
	})
	if err != nil {
		return nil, nil, err
	}
	cfg.Handlers = map[string]http.Handler{
		"POST /tool": verifiers.Handler(gate),
		"/mcp":       proxy.PromptTool(gate),
	}
	if srv, err = server.New(ctx, cfg); err != nil {
		return nil, nil, errors.Join(err, gate.Close())
	}
	return srv, gate, nil
}

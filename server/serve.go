package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	// finishGrace lets the calls that rules decide run to their end before the waiting ones are sent away.
	finishGrace = 200 * time.Millisecond
	// stopTimeout is how long a client that does not read can hold up a stop.
	stopTimeout = 5 * time.Second

	pingInterval = time.Second
	pingTimeout  = 3 * time.Second
)

// Serve answers requests until ctx ends or a port fails, and then stops, in this order:
//
//  1. Readiness fails, and requests are still served for [Config.DrainDelay].
//  2. The ports close, and clients are told to send nothing more on their connections.
//  3. Waits and watches end with Unavailable, so that callers reattach elsewhere. Their approvals stay pending.
//  4. Whatever is still connected after five seconds is cut off.
//  5. The background loops end, which seals the record, and the store closes.
//
// It returns nil after a stop that ctx asked for.
func (s *Server) Serve(ctx context.Context) error {
	s.storeUp.Store(true) // it has just been opened
	s.api.SetReady(true)

	background, stopLoops := context.WithCancel(context.WithoutCancel(ctx))
	var loops, ports sync.WaitGroup
	for _, loop := range s.loops {
		loops.Go(func() { loop(background) })
	}
	failed := make(chan error, 3)
	ports.Go(func() { failed <- s.api.GRPC.Serve(s.grpcListener) })
	ports.Go(func() { failed <- s.api.GRPC.Serve(s.inProcess) })
	ports.Go(func() { failed <- s.http.Serve(s.httpListener) })
	s.cfg.Logger.Info("listening", "grpc", s.GRPCAddr(), "http", s.HTTPAddr(), "url", s.URL(), "tls", s.certs != nil)

	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
		err = fmt.Errorf("serving: %w", err)
	}
	s.drain()
	ports.Wait()
	stopLoops()
	loops.Wait()
	err = errors.Join(err, s.release())
	s.cfg.Logger.Info("stopped")
	return err
}

func (s *Server) drain() {
	s.cfg.Logger.Info("draining")
	s.stopping.Store(true)
	s.api.Retire()
	time.Sleep(s.cfg.DrainDelay)

	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, s.api.GRPC.Stop)()
	defer time.AfterFunc(finishGrace, s.api.Drain).Stop()
	var wg sync.WaitGroup
	wg.Go(s.api.GRPC.GracefulStop)
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // its only error is the listener's, which is closed already
	}
	wg.Wait()
}

// release gives up whatever [New] has taken so far.
func (s *Server) release() error {
	if s.api != nil {
		s.api.GRPC.Stop()
	}
	for _, l := range []net.Listener{s.grpcListener, s.httpListener, s.inProcess} {
		if l != nil {
			_ = l.Close() // serving closes it too
		}
	}
	if s.store == nil {
		return nil
	}
	return s.store.Close()
}

// watchStore makes readiness follow the store.
func (s *Server) watchStore(ctx context.Context) {
	for store.Pause(ctx, pingInterval) == nil {
		ping, cancel := context.WithTimeout(ctx, pingTimeout)
		err := s.store.Ping(ping)
		cancel()
		if up := err == nil; ctx.Err() != nil || s.storeUp.Swap(up) == up {
			continue
		}
		s.api.SetReady(err == nil)
		if err != nil {
			s.cfg.Logger.Error("the store is away: calls are denied until it is back", "error", err)
		} else {
			s.cfg.Logger.Info("the store is back")
		}
	}
}

func (s *Server) ready() error {
	switch {
	case s.stopping.Load():
		return errors.New("the server is shutting down")
	case !s.storeUp.Load():
		return errors.New("the store is away")
	}
	return nil
}

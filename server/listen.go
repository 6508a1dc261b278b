package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/sayso-gate/sayso/server/internal/certs"
	"github.com/sayso-gate/sayso/server/internal/web"
)

// listen opens both ports. TLS wraps the listeners, not the gRPC server, so that [Server.Dial] needs none.
func (s *Server) listen(ctx context.Context) (err error) {
	if s.cfg.TLS != (TLS{}) {
		files := certs.Files{Cert: s.cfg.TLS.CertFile, Key: s.cfg.TLS.KeyFile, ClientCA: s.cfg.TLS.ClientCAFile}
		if s.certs, err = certs.Load(files, s.cfg.Logger); err != nil {
			return err
		}
	}
	if s.grpcListener, err = s.bind(ctx, "--grpc", s.cfg.GRPCAddr); err != nil {
		return err
	}
	if s.httpListener, err = s.bind(ctx, "--http", s.cfg.HTTPAddr); err != nil {
		return err
	}
	s.url = &url.URL{Scheme: "http", Host: reachable(s.httpListener)}
	if s.certs != nil {
		s.url.Scheme = "https"
		s.grpcListener = tls.NewListener(s.grpcListener, s.certs.Config(tls.RequireAndVerifyClientCert, "h2"))
		// Probes have no certificate, so on this port it is the routes that insist on one.
		s.httpListener = tls.NewListener(s.httpListener, s.certs.Config(tls.VerifyClientCertIfGiven, "h2", "http/1.1"))
	}
	if s.cfg.URL != "" {
		s.url, err = web.ParseOrigin(s.cfg.URL)
	}
	return err
}

func (s *Server) bind(ctx context.Context, flag, addr string) (net.Listener, error) {
	tcp, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%s takes HOST:PORT, such as %s: %w", flag, DefaultGRPCAddr, err)
	}
	if !tcp.IP.IsLoopback() && s.certs == nil {
		if !s.cfg.AllowPlaintext {
			return nil, fmt.Errorf("%s %s would send tokens and calls over the network in plain text: "+
				"set --tls-cert and --tls-key, or --allow-plaintext if a proxy or mesh provides TLS", flag, addr)
		}
		s.cfg.Logger.Warn("listening beyond this machine without TLS", "addr", addr)
	}
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", tcp.String())
	if err != nil {
		return nil, fmt.Errorf("%w: if another sayso is running, stop it or choose another port with %s", err, flag)
	}
	return l, nil
}

func tcpAddr(l net.Listener) *net.TCPAddr { return l.Addr().(*net.TCPAddr) }

// reachable returns an address at which this machine reaches a listener.
func reachable(l net.Listener) string {
	if addr := tcpAddr(l); addr.IP.IsUnspecified() {
		return net.JoinHostPort("127.0.0.1", strconv.Itoa(addr.Port))
	}
	return l.Addr().String()
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// Package certs serves TLS from files that may be replaced while the server runs.
package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"
)

// checkInterval is how often, at most, a handshake reads the files again.
const checkInterval = time.Second

// Files names the PEM files. ClientCA is empty unless clients must show a certificate.
type Files struct{ Cert, Key, ClientCA string }

// Source holds the latest good contents of the files.
type Source struct {
	files Files
	log   *slog.Logger

	mu      sync.Mutex
	checked time.Time
	seen    [][]byte
	cert    tls.Certificate
	clients *x509.CertPool
}

// Load reads the files. Later changes apply to new connections; one that does not load is logged and leaves
// the old certificate in use.
func Load(files Files, log *slog.Logger) (*Source, error) {
	if files.Cert == "" || files.Key == "" {
		return nil, errors.New("TLS needs both a certificate and its key: set --tls-cert and --tls-key")
	}
	s := &Source{files: files, log: log, checked: time.Now()}
	_, err := s.refresh()
	return s, err
}

// Config returns a server's TLS settings. clientAuth applies if there are client authorities.
func (s *Source) Config(clientAuth tls.ClientAuthType, protocols ...string) *tls.Config {
	if s.files.ClientCA == "" {
		clientAuth = tls.NoClientCert
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		NextProtos: protocols,
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			cert, clients := s.current()
			return &tls.Config{
				MinVersion:   tls.VersionTLS12,
				NextProtos:   protocols,
				Certificates: []tls.Certificate{cert},
				ClientAuth:   clientAuth,
				ClientCAs:    clients,
			}, nil
		},
	}
}

// Expires returns when the certificate in use ends.
func (s *Source) Expires() time.Time {
	cert, _ := s.current()
	return cert.Leaf.NotAfter
}

func (s *Source) current() (tls.Certificate, *x509.CertPool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.checked) >= checkInterval {
		s.checked = time.Now()
		switch changed, err := s.refresh(); {
		case changed && err != nil:
			s.log.Error("the new TLS files did not load; the old ones stay in use", "error", err)
		case changed:
			s.log.Info("reloaded the TLS files", "expires", s.cert.Leaf.NotAfter)
		}
	}
	return s.cert, s.clients
}

func (s *Source) refresh() (changed bool, err error) {
	contents := make([][]byte, 3)
	for i, path := range []string{s.files.Cert, s.files.Key, s.files.ClientCA} {
		if path != "" && err == nil {
			contents[i], err = os.ReadFile(path)
		}
	}
	if slices.EqualFunc(contents, s.seen, bytes.Equal) {
		return false, nil
	}
	s.seen = contents
	if err != nil {
		return true, fmt.Errorf("reading the TLS files: %w", err)
	}
	cert, err := tls.X509KeyPair(contents[0], contents[1])
	if err != nil {
		return true, fmt.Errorf("loading %s with the key %s: %w", s.files.Cert, s.files.Key, err)
	}
	clients := x509.NewCertPool()
	if s.files.ClientCA != "" && !clients.AppendCertsFromPEM(contents[2]) {
		return true, fmt.Errorf("%s holds no PEM certificate", s.files.ClientCA)
	}
	s.cert, s.clients = cert, clients
	return true, nil
}

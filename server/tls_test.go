package server_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server"
	"github.com/sayso-gate/sayso/server/servertest"
)

// identity is a self-signed certificate for loopback, and so its own authority.
type identity struct{ cert, key []byte }

func newIdentity(t *testing.T, name string) identity {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	return identity{
		cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))(t)}),
		key:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))(t)}),
	}
}

// trusting returns the settings of a client that trusts one server, and shows the given identities.
func trusting(t *testing.T, server identity, own ...identity) *tls.Config {
	cfg := &tls.Config{RootCAs: x509.NewCertPool()}
	cfg.RootCAs.AppendCertsFromPEM(server.cert)
	for _, id := range own {
		cfg.Certificates = append(cfg.Certificates, must(tls.X509KeyPair(id.cert, id.key))(t))
	}
	return cfg
}

func TestMutualTLS(t *testing.T) {
	dir := t.TempDir()
	files := server.TLS{CertFile: filepath.Join(dir, "tls.crt"), KeyFile: filepath.Join(dir, "tls.key"), ClientCAFile: filepath.Join(dir, "ca.crt")}
	install := func(server, client identity) {
		check(t, os.WriteFile(files.CertFile, server.cert, 0o600), os.WriteFile(files.KeyFile, server.key, 0o600), os.WriteFile(files.ClientCAFile, client.cert, 0o600))
	}
	server1, client1, server2, client2 := newIdentity(t, "server-1"), newIdentity(t, "client-1"), newIdentity(t, "server-2"), newIdentity(t, "client-2")
	install(server1, client1)
	srv := servertest.Start(t, servertest.Options{Configure: func(cfg *server.Config) { cfg.TLS = files }})
	token := srv.Agent("ci")

	overGRPC := func(cfg *tls.Config) bool {
		conn := srv.Conn(token, grpc.WithTransportCredentials(credentials.NewTLS(cfg)))
		defer conn.Close()
		_, err := saysov1.NewTokenServiceClient(conn).Whoami(t.Context(), &saysov1.WhoamiRequest{})
		return err == nil
	}
	overHTTP := func(cfg *tls.Config, method, path string) bool {
		req := must(http.NewRequestWithContext(t.Context(), method, srv.URL+path, strings.NewReader("{}")))(t)
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		resp, err := (&http.Transport{TLSClientConfig: cfg, ForceAttemptHTTP2: true, DisableKeepAlives: true}).RoundTrip(req)
		if err != nil {
			return false
		}
		defer resp.Body.Close()
		return resp.StatusCode == http.StatusOK
	}
	want := func(who string, cfg *tls.Config, admitted bool) {
		t.Helper()
		if g, h := overGRPC(cfg), overHTTP(cfg, http.MethodPost, "/sayso.v1.TokenService/Whoami"); g != admitted || h != admitted {
			t.Errorf("%s: admitted over gRPC %v and over HTTP %v, want %v", who, g, h, admitted)
		}
	}
	want("a known client", trusting(t, server1, client1), true)
	want("a client with no certificate", trusting(t, server1), false)
	want("a client of another authority", trusting(t, server1, client2), false)
	if !overHTTP(trusting(t, server1), http.MethodGet, "/readyz") {
		t.Error("a probe needs a certificate")
	}

	install(server2, client2)
	testenv.Eventually(t, "the new certificates", func() bool { return overGRPC(trusting(t, server2, client2)) })
	want("the new client", trusting(t, server2, client2), true)
	want("the old client", trusting(t, server2, client1), false)
}

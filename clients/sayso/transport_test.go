package sayso_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// oddGate gives the answers that a real gate never does.
type oddGate struct {
	saysov1.UnimplementedGateServiceServer
	answer func(requestID string) (*saysov1.Decision, error)
}

func (g oddGate) CheckCall(_ context.Context, r *saysov1.CheckCallRequest) (*saysov1.CheckCallResponse, error) {
	d, err := g.answer(r.GetRequestId())
	return &saysov1.CheckCallResponse{Decision: d}, err
}

func (g oddGate) CheckResult(_ context.Context, r *saysov1.CheckResultRequest) (*saysov1.CheckResultResponse, error) {
	d, err := g.answer(r.GetRequestId())
	return &saysov1.CheckResultResponse{Decision: d}, err
}

func serve(t *testing.T, answer func(string) (*saysov1.Decision, error), options ...grpc.ServerOption) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(options...)
	saysov1.RegisterGateServiceServer(server, oddGate{answer: answer})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func allow(string) (*saysov1.Decision, error) {
	return &saysov1.Decision{Verdict: saysov1.Verdict_VERDICT_ALLOW}, nil
}

func TestOddAnswersDeny(t *testing.T) {
	for name, decision := range map[string]*saysov1.Decision{
		"no decision":                 nil,
		"an unknown verdict":          {Verdict: 99},
		"an ask that was not offered": {Verdict: saysov1.Verdict_VERDICT_ASK},
		"an empty rewrite":            {Verdict: saysov1.Verdict_VERDICT_REWRITE},
		"a result of another shape":   {Verdict: saysov1.Verdict_VERDICT_REWRITE, Result: &saysov1.ToolResult{}},
	} {
		client := dial(t, sayso.Config{Addr: serve(t, func(string) (*saysov1.Decision, error) { return decision, nil })})
		for _, d := range []sayso.Decision{
			client.CheckCall(t.Context(), call("look", ""), full),
			client.CheckResult(t.Context(), call("look", ""), sayso.TextResult("x"), full),
		} {
			if d.Verdict != sayso.Deny || d.Message == "" {
				t.Errorf("%s gave %v with the message %q", name, d.Verdict, d.Message)
			}
		}
	}
}

func TestOnlyUnavailableIsRetriedAndWithTheSameID(t *testing.T) {
	ids := make(chan string, 8)
	client := dial(t, sayso.Config{Addr: serve(t, func(id string) (*saysov1.Decision, error) {
		if ids <- id; len(ids) == 1 {
			return nil, status.Error(codes.Unavailable, "draining")
		}
		return nil, status.Error(codes.Internal, "broken")
	})})
	if d := client.CheckCall(t.Context(), call("look", ""), full); d.Allowed() || status.Code(d.Err) != codes.Internal {
		t.Errorf("got %v: %s", d.Verdict, d.Message)
	}
	if n, first, second := len(ids), <-ids, <-ids; n != 2 || first != second {
		t.Errorf("%d requests, with the ids %q and %q", n, first, second)
	}
}

func TestMutualTLS(t *testing.T) {
	certFile, keyFile, config := selfSigned(t)
	addr := serve(t, allow, grpc.Creds(credentials.NewTLS(config)))
	for _, test := range []struct {
		config  sayso.Config
		wantFix string
	}{
		{sayso.Config{Addr: addr, CAFile: certFile, CertFile: certFile, KeyFile: keyFile}, ""},
		{sayso.Config{Addr: unusedAddr(t) + "," + addr, CAFile: certFile, CertFile: certFile, KeyFile: keyFile}, ""},
		{sayso.Config{Addr: addr, CAFile: certFile}, "Not run"},
		{sayso.Config{Addr: "https://" + addr}, "SAYSO_CA_FILE"},
		{sayso.Config{Addr: addr}, "Not run"},
		{sayso.Config{Addr: serve(t, allow), TLS: true}, "http://"},
	} {
		d := dial(t, test.config).CheckCall(t.Context(), call("look", ""), full)
		if d.Allowed() != (test.wantFix == "") || !strings.Contains(d.Message, test.wantFix) {
			t.Errorf("%+v got %v: %s", test.config, d.Verdict, d.Message)
		}
	}
}

func TestAnotherHostGetsNoPlainText(t *testing.T) {
	addr := serve(t, allow)
	local := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", addr)
	})
	for name, want := range map[string]bool{"gate.test": false, "http://gate.test:1": true, "LOCALHOST": true, "[::1]:1": true, ":1": true} {
		client := dial(t, sayso.Config{Addr: name, DialOptions: []grpc.DialOption{local}})
		if d := client.CheckCall(t.Context(), call("look", ""), full); d.Allowed() != want {
			t.Errorf("%s got %v from a plain-text server: %s", name, d.Verdict, d.Message)
		}
	}
}

func TestBadConfigNamesTheFix(t *testing.T) {
	for want, config := range map[string]sayso.Config{
		"HOST:PORT":      {Addr: "localhost:port"},
		"SAYSO_ADDR":     {Addr: "ftp://localhost:1"},
		"http://":        {Addr: "http://localhost:1", TLS: true},
		"SAYSO_TOKEN":    {Token: "a\x00b"},
		"SAYSO_KEY_FILE": {CertFile: "cert.pem"},
		"SAYSO_CA_FILE":  {CAFile: "transport_test.go"},
	} {
		if _, err := sayso.Dial(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error with %q", config, err, want)
		}
	}
}

// selfSigned makes one certificate that is the authority, the server and the client.
func selfSigned(t *testing.T) (certFile, keyFile string, server *tls.Config) {
	key, errKey := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	cert, errCert := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, errPrivate := x509.MarshalPKCS8PrivateKey(key)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	pair, errPair := tls.X509KeyPair(certPEM, keyPEM)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	if err := errors.Join(errKey, errCert, errPrivate, errPair, os.WriteFile(certFile, certPEM, 0o600), os.WriteFile(keyFile, keyPEM, 0o600)); err != nil {
		t.Fatal(err)
	}
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(certPEM)
	return certFile, keyFile, &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}
}

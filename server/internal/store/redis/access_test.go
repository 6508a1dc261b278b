package redis_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/internal/store/redis"
)

// selfSigned writes one PEM file that serves as the authority, and as the certificate and key of both ends.
func selfSigned(t *testing.T) string {
	public, private, errKey := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	template.Subject.CommonName = "redis"
	certificate, errCertificate := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, errEncode := x509.MarshalPKCS8PrivateKey(private)
	file := filepath.Join(t.TempDir(), "redis.pem")
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := errors.Join(errKey, errCertificate, errEncode, os.WriteFile(file, text, 0o600)); err != nil {
		t.Fatal(err)
	}
	return file
}

// The whole suite runs over mutual TLS, as the user that docs/store.md tells people to create.
func TestTLSAndTheDocumentedUser(t *testing.T) {
	t.Parallel()
	docs, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "store.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, rules, _ := strings.Cut(string(docs), "ACL SETUSER ")
	rules, _, _ = strings.Cut(rules, "\n")
	command := []any{"acl", "setuser"}
	for rule := range strings.FieldsSeq(strings.NewReplacer("PASSWORD", "p@ss/word", "{sayso}", "{p*}").Replace(rules)) {
		command = append(command, rule)
	}
	file, port := selfSigned(t), redistest.FreePort(t)
	server := redistest.Start(t, "--tls-port", port, "--tls-cert-file", file, "--tls-key-file", file, "--tls-ca-cert-file", file)
	server.Do(command...)
	server.Do("config", "set", "requirepass", "the default user's")

	trust := "?" + url.Values{"ca": {file}, "cert": {file}, "key": {file}}.Encode()
	address := "rediss://sayso:p%40ss%2Fword@127.0.0.1:" + port
	conform(t, address+trust)
	for url, want := range map[string]string{
		address: "certificate",
		"rediss://sayso:wrong@127.0.0.1:" + port + trust: "WRONGPASS",
		"rediss://127.0.0.1:" + port + trust:             "NOAUTH",
	} {
		_, err := redis.Open(t.Context(), redis.Config{URL: url})
		wantError(t, err, want)
	}
}

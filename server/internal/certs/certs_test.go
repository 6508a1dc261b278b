package certs

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestABrokenRenewalKeepsTheOldCertificate(t *testing.T) {
	sample := httptest.NewTLSServer(nil) // for its certificate
	sample.Close()
	key, err := x509.MarshalPKCS8PrivateKey(sample.TLS.Certificates[0].PrivateKey)
	files := Files{Cert: filepath.Join(t.TempDir(), "tls.crt"), Key: filepath.Join(t.TempDir(), "tls.key")}
	if err := errors.Join(err,
		os.WriteFile(files.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sample.Certificate().Raw}), 0o600),
		os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	s, err := Load(files, slog.New(slog.NewTextHandler(&log, nil)))
	if err := errors.Join(err, os.WriteFile(files.Key, []byte("half a key"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		s.checked = time.Time{}
		if !s.Expires().Equal(sample.Certificate().NotAfter) {
			t.Error("the certificate changed")
		}
	}
	if strings.Count(log.String(), "did not load") != 1 {
		t.Errorf("want one complaint, got:\n%s", &log)
	}
	if _, err := Load(files, slog.Default()); err == nil {
		t.Error("broken files loaded at the start")
	}
}

package sayso

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
)

// DefaultAddr is where `sayso serve` listens for gRPC unless it is told otherwise.
const DefaultAddr = "127.0.0.1:" + defaultPort

const defaultPort = "7471"

// Config says which gate to ask, and as whom. [ConfigFromEnv] is the usual start.
type Config struct {
	// Addr is HOST:PORT, or several with commas between them, of which the first that answers is used.
	// Empty means [DefaultAddr]. Loopback is spoken to in plain text and every other host with TLS;
	// a prefix of http:// or https:// overrides that.
	Addr string
	// Token is the bearer token. [WithToken] overrides it for one request.
	Token string
	// TLS asks for TLS on loopback too. Each of the three files implies it.
	TLS bool
	// CAFile holds the PEM authorities to trust in place of the system's.
	CAFile string
	// CertFile and KeyFile hold the client's PEM certificate and key, for mutual TLS.
	CertFile, KeyFile string
	// RestartPatience is how long a check that has reached a server waits for it to come back. Zero means 30 seconds.
	RestartPatience time.Duration
	// DialOptions are applied after the client's own, for interceptors, tracing or another dialer.
	DialOptions []grpc.DialOption
}

// ConfigFromEnv reads SAYSO_ADDR, SAYSO_TOKEN, SAYSO_CA_FILE, SAYSO_CERT_FILE and SAYSO_KEY_FILE.
func ConfigFromEnv() Config {
	return Config{
		Addr:     os.Getenv("SAYSO_ADDR"),
		Token:    os.Getenv("SAYSO_TOKEN"),
		CAFile:   os.Getenv("SAYSO_CA_FILE"),
		CertFile: os.Getenv("SAYSO_CERT_FILE"),
		KeyFile:  os.Getenv("SAYSO_KEY_FILE"),
	}
}

func (cfg Config) withDefaults() Config {
	cfg.Addr = cmp.Or(strings.TrimSpace(cfg.Addr), DefaultAddr)
	cfg.Token = strings.TrimSpace(cfg.Token)
	cfg.TLS = cfg.TLS || cfg.CAFile != "" || cfg.CertFile != "" || cfg.KeyFile != ""
	cfg.RestartPatience = cmp.Or(cfg.RestartPatience, 30*time.Second)
	return cfg
}

// transport returns the gRPC target and the options that reach it.
func (cfg Config) transport() (string, []grpc.DialOption, error) {
	var (
		addresses        []resolver.Address
		secure, declined = cfg.TLS, false
	)
	for text := range strings.SplitSeq(cfg.Addr, ",") {
		scheme, host, port, ok := splitAddr(strings.TrimSpace(text))
		if !ok {
			return "", nil, fmt.Errorf("%q is not a server's address: set SAYSO_ADDR to HOST:PORT, such as %s", text, DefaultAddr)
		}
		secure = secure || scheme == "https" || scheme == "" && !loopback(host)
		declined = declined || scheme == "http"
		addr := net.JoinHostPort(host, port)
		addresses = append(addresses, resolver.Address{Addr: addr, ServerName: addr})
	}
	if secure && declined {
		return "", nil, fmt.Errorf("%q asks for plain text and for TLS: give http:// to every address and set no certificate, or give it to none", cfg.Addr)
	}
	creds := insecure.NewCredentials()
	if secure {
		config, err := cfg.tlsConfig()
		if err != nil {
			return "", nil, err
		}
		creds = credentials.NewTLS(config)
	}
	options := []grpc.DialOption{grpc.WithTransportCredentials(creds)}
	if len(addresses) == 1 {
		return "passthrough:///" + addresses[0].Addr, options, nil
	}
	list := manual.NewBuilderWithScheme("sayso")
	list.InitialState(resolver.State{Addresses: addresses})
	return "sayso:///" + addresses[0].Addr, append(options, grpc.WithResolvers(list)), nil
}

func splitAddr(text string) (scheme, host, port string, ok bool) {
	if before, after, found := strings.Cut(text, "://"); found {
		scheme, text = strings.ToLower(before), strings.TrimSuffix(after, "/")
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.Trim(text, "[]"), defaultPort
	}
	_, err = strconv.ParseUint(port, 10, 16)
	ok = err == nil && text != "" && !strings.ContainsAny(host, "/ @") && (scheme == "" || scheme == "http" || scheme == "https")
	return scheme, cmp.Or(host, "127.0.0.1"), port, ok
}

func loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

func (cfg Config) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if cfg.CAFile != "" {
		pem, err := os.ReadFile(cfg.CAFile)
		if err != nil {
			return nil, fmt.Errorf("reading the certificate authorities: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate: set SAYSO_CA_FILE to the authority that signed the server's", cfg.CAFile)
		}
	}
	if (cfg.CertFile == "") != (cfg.KeyFile == "") {
		return nil, errors.New("a client certificate needs its key: set both SAYSO_CERT_FILE and SAYSO_KEY_FILE")
	}
	if cfg.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(cfg.CertFile, cfg.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("loading the client certificate %s: %w", cfg.CertFile, err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

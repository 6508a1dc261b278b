package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// target is a parsed URL.
type target struct {
	options goredis.UniversalOptions
	prefix  string
	acks    int // how many of Redis's replicas must acknowledge a write; -1 if the URL does not say
}

// parseURL reads the forms that [Config.URL] lists. Its errors never quote the URL, which may hold a password.
func parseURL(text string) (*target, error) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(text), "://")
	scheme, mode, _ := strings.Cut(strings.ToLower(scheme), "+")
	if !found || scheme != "redis" && scheme != "rediss" && scheme != "unix" || mode != "" && mode != "sentinel" && mode != "cluster" {
		return nil, errors.New("it must begin with redis://, rediss://, redis+sentinel://, redis+cluster:// or unix://, as in redis://localhost:6379")
	}
	// net/url takes only one host, so the list is cut out first.
	end := strings.IndexAny(rest+"/", "/?#")
	start := strings.LastIndex(rest[:end], "@") + 1
	u, err := url.Parse("redis://" + rest[:start] + "host" + rest[end:])
	if err != nil || u.Fragment != "" || scheme != "unix" && start == 0 && strings.Contains(strings.SplitN(rest, "=", 2)[0], "@") {
		return nil, errors.New("it is malformed: write special characters of a password as %XX")
	}
	t := &target{prefix: "sayso", acks: -1, options: goredis.UniversalOptions{
		Username:         u.User.Username(),
		IsClusterMode:    mode == "cluster",
		ClientName:       "sayso",
		ReadTimeout:      3 * time.Second,
		PoolSize:         poolSize,
		PipelinePoolSize: -1, // one pool for everything
		// Store.do retries, since it knows what is safe to send again.
		MaxRetries:               -1,
		DialerRetries:            1,
		ContextTimeoutEnabled:    true,
		DisableIdentity:          true,
		Protocol:                 2,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}}
	t.options.Password, _ = u.User.Password()
	if scheme == "rediss" {
		t.options.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if scheme == "unix" {
		t.options.Addrs = []string{u.Path}
	} else if err := t.locate(mode, rest[start:end], u.Path); err != nil {
		return nil, err
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errors.New("its options are malformed: write special characters as %XX")
	}
	for name := range query {
		if err := t.set(name, query); err != nil {
			return nil, err
		}
	}
	t.options.WriteTimeout, t.options.DialTimeout = t.options.ReadTimeout, t.options.ReadTimeout
	return t, nil
}

func (t *target) locate(mode, hosts, path string) error {
	port, db := "6379", strings.Trim(path, "/")
	if mode == "sentinel" {
		port = "26379"
		if t.options.MasterName, db, _ = strings.Cut(db, "/"); t.options.MasterName == "" {
			return errors.New("it must name the master, as in redis+sentinel://host1,host2/mymaster")
		}
	}
	for host := range strings.SplitSeq(hosts, ",") {
		if _, _, err := net.SplitHostPort(host); err != nil {
			host = net.JoinHostPort(cmp.Or(strings.Trim(host, "[]"), "localhost"), port)
		}
		t.options.Addrs = append(t.options.Addrs, host)
	}
	if mode == "" && len(t.options.Addrs) > 1 {
		return errors.New("it lists several hosts, so it must begin with redis+sentinel:// or redis+cluster://")
	}
	return t.setDB(cmp.Or(db, "0"))
}

func (t *target) setDB(number string) (err error) {
	if t.options.DB, err = strconv.Atoi(number); err != nil || t.options.DB < 0 || t.options.IsClusterMode && t.options.DB != 0 {
		return errors.New("its database must be a number, and 0 in a cluster")
	}
	return nil
}

func (t *target) set(name string, query url.Values) (err error) {
	switch value := query.Get(name); name {
	case "db":
		return t.setDB(value)
	case "prefix":
		if t.prefix = value; value == "" || strings.ContainsAny(value, "{}") {
			return errors.New("its prefix must not be empty or hold braces")
		}
	case "acks":
		if t.acks, err = strconv.Atoi(value); err != nil || t.acks < 0 {
			return errors.New("its acks must be a number of replicas")
		}
	case "timeout":
		if t.options.ReadTimeout, err = time.ParseDuration(value); err != nil || t.options.ReadTimeout < 10*time.Millisecond {
			return errors.New("its timeout must be a duration of 10ms or more, such as 3s")
		}
	case "sentinel_username":
		t.options.SentinelUsername = value
	case "sentinel_password":
		t.options.SentinelPassword = value
	case "ca", "cert", "key", "server_name":
		return t.setTLS(name, query)
	default:
		return fmt.Errorf("%.40q is not one of its options: db, prefix, acks, timeout, sentinel_username, sentinel_password, ca, cert, key, server_name", name)
	}
	return nil
}

func (t *target) setTLS(name string, query url.Values) error {
	config := t.options.TLSConfig
	if config == nil {
		return fmt.Errorf("it sets %s, so it must begin with rediss", name)
	}
	switch name {
	case "server_name":
		config.ServerName = query.Get(name)
	case "ca":
		pem, err := os.ReadFile(query.Get(name))
		if err != nil {
			return fmt.Errorf("its ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("its ca, %s, holds no PEM certificate", query.Get(name))
		}
	default:
		// The files are read for each connection, so a renewed certificate needs no restart.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(query.Get("cert"), query.Get("key"))
			return &pair, err
		}
		if _, err := config.GetClientCertificate(nil); err != nil {
			return fmt.Errorf("its cert and key: %w", err)
		}
	}
	return nil
}

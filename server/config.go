package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/api"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/web"
)

// The addresses that a server listens on unless it is told otherwise.
const (
	DefaultGRPCAddr = "127.0.0.1:7471"
	DefaultHTTPAddr = "127.0.0.1:7472"
)

// Config describes a server. Only a store is required: DataDir or RedisURL.
type Config struct {
	// GRPCAddr and HTTPAddr are HOST:PORT. Port 0 takes a free one.
	GRPCAddr, HTTPAddr string
	// URL is where people reach the HTTP port, for links and for OIDC. Empty derives it from HTTPAddr.
	URL string
	// AllowHosts are further names by which the HTTP port may be reached without TLS.
	AllowHosts []string
	// AllowOrigins are other sites whose pages may call the JSON API, such as "https://ops.example.com".
	AllowOrigins []string
	// TLS applies to both ports.
	TLS TLS
	// AllowPlaintext permits listening beyond loopback without TLS, as behind a proxy that provides it.
	AllowPlaintext bool

	// DataDir holds the embedded store. It is not used with RedisURL.
	DataDir string
	// RedisURL names the Redis that any number of servers share.
	RedisURL string
	// Durable makes a reply wait until its record would survive a power cut or a failover.
	Durable bool
	// RetentionBytes and RetentionAge bound the record of decisions. Zero means 1 GiB (256 MiB in Redis), and 90 days.
	RetentionBytes int64
	RetentionAge   time.Duration

	// Policy is a folder or an OPA bundle, added on top of the shipped packs and reloaded when it changes.
	Policy string
	// Mode overrides the policy's own sayso.yaml, as [policy.Policy.WithMode] does.
	Mode policy.Mode
	// ProtectedPaths are files and folders that the shipped rules keep agents away from,
	// besides the data, the policy and the TLS files.
	ProtectedPaths []string
	// ApprovalTimeout is how long an approval stays open when no rule says. Zero means 10 minutes.
	ApprovalTimeout time.Duration
	// MaxPending caps the open approvals of one session, and five times as many those of one agent. Zero means 20.
	MaxPending int
	// NoPause stops people from pausing the gate for their own agents.
	NoPause bool

	// AdminToken is the first admin token, of 32 characters or more; see [NewAdminToken]. It is never stored.
	// Empty leaves only the tokens in the store.
	AdminToken string
	// AdminUser is the person that AdminToken belongs to, if any.
	AdminUser string
	// OIDC signs people in to the dashboard through an identity provider, if it has an issuer.
	OIDC OIDC

	// Slack, Telegram and Webhook are the channels besides the dashboard and the terminal. Give every replica the same.
	Slack    Slack
	Telegram Telegram
	Webhook  Webhook

	// RateLimit is the requests a second that one token may make to one server. Zero means any number.
	RateLimit float64
	// RateBurst is how many of them may come at once. Zero means twice RateLimit.
	RateBurst int
	// MaxInFlight bounds the bytes of the requests over 64 KiB that are in progress. Zero means 32 MiB.
	MaxInFlight int64
	// DrainDelay is how long a stopping server fails readiness but still serves, so that a load balancer can notice.
	DrainDelay time.Duration

	// Handlers are served on the HTTP port, by their [http.ServeMux] patterns. They are for adapters, which
	// authenticate by passing their caller's bearer token on to the gate; see [Server.Dial].
	Handlers map[string]http.Handler
	// Logger defaults to slog's.
	Logger *slog.Logger
	// TracerProvider gets a span for each request. Nil switches tracing off.
	TracerProvider trace.TracerProvider
}

// TLS names PEM files, which are read again when they change. The zero value means plain text.
type TLS struct {
	CertFile, KeyFile string
	// ClientCAFile, if set, admits only clients with a certificate from one of its authorities. They still need a token.
	ClientCAFile string
}

// OIDC describes an identity provider, at which the server is registered with the redirect URL + "/auth/oidc/callback".
type OIDC struct {
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for besides "openid". None means "email" and "profile".
	Scopes []string
	// UserClaim and GroupsClaim default to "email" and "groups". Dots reach into an object.
	UserClaim, GroupsClaim string
	// The groups whose members get each role, where "*" is everybody. A person in none of them is turned away.
	AdminGroups, ApproverGroups, ViewerGroups []string
	// Lifetime is how long a sign-in lasts. Zero means 12 hours.
	Lifetime time.Duration
}

// NewAdminToken returns a fresh secret for [Config.AdminToken].
func NewAdminToken() string { return auth.NewSecret() }

// complete checks the settings and fills in their defaults.
func (c Config) complete() (Config, error) {
	switch {
	case c.DataDir == "" && c.RedisURL == "":
		return c, errors.New("the server needs a store: give it a data folder or a Redis URL")
	case c.ApprovalTimeout < 0 || c.RetentionAge < 0 || c.DrainDelay < 0 || c.OIDC.Lifetime < 0:
		return c, errors.New("the approval timeout, retention age, drain delay and OIDC lifetime cannot be negative")
	case c.RetentionBytes < 0 || c.MaxPending < 0 || c.RateBurst < 0 || !(c.RateLimit >= 0 && c.RateLimit <= 1e9):
		return c, errors.New("the retention size, pending cap, rate limit and burst must be numbers of zero or more")
	case c.MaxInFlight != 0 && c.MaxInFlight < api.MaxRequest:
		return c, fmt.Errorf("the bytes in flight must leave room for one request of %d MiB", api.MaxRequest>>20)
	}
	if c.URL != "" {
		if _, err := web.ParseOrigin(c.URL); err != nil {
			return c, fmt.Errorf("--url: %w", err)
		}
	}
	c.GRPCAddr = cmp.Or(c.GRPCAddr, DefaultGRPCAddr)
	c.HTTPAddr = cmp.Or(c.HTTPAddr, DefaultHTTPAddr)
	c.RateBurst = cmp.Or(c.RateBurst, int(math.Ceil(2*c.RateLimit)))
	c.MaxInFlight = cmp.Or(c.MaxInFlight, 32<<20)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.RedisURL != "" {
		c.RetentionBytes = cmp.Or(c.RetentionBytes, decision.DefaultRedisMaxBytes)
	}
	return c, c.OIDC.check()
}

func (o OIDC) check() error {
	if o.Issuer == "" && o.ClientID == "" {
		return nil
	}
	issuer, err := url.Parse(o.Issuer)
	switch {
	case o.Issuer == "" || o.ClientID == "":
		return errors.New("OIDC needs both an issuer and a client id")
	case err != nil || issuer.Scheme != "https" && (issuer.Scheme != "http" || !isLoopback(issuer.Hostname())):
		return fmt.Errorf("the OIDC issuer %q must be an https URL, unless it is on this machine", o.Issuer)
	case len(o.AdminGroups)+len(o.ApproverGroups)+len(o.ViewerGroups) == 0:
		return errors.New(`OIDC would admit nobody: name the approver, viewer or admin groups, or "*" for everybody whom the provider signs in`)
	}
	return nil
}

// signIn returns the web's view of the provider, or nil if there is none.
func (o OIDC) signIn() *web.OIDC {
	if o.Issuer == "" {
		return nil
	}
	if len(o.Scopes) == 0 {
		o.Scopes = []string{"email", "profile"}
	}
	scopes := append([]string{"openid"}, o.Scopes...)
	slices.Sort(scopes)
	return &web.OIDC{
		Issuer: o.Issuer, ClientID: o.ClientID, ClientSecret: o.ClientSecret,
		Scopes:   slices.Compact(scopes),
		Lifetime: cmp.Or(o.Lifetime, 12*time.Hour),
		Claims: web.Claims{
			User: cmp.Or(o.UserClaim, "email"), Groups: cmp.Or(o.GroupsClaim, "groups"),
			Admins: o.AdminGroups, Approvers: o.ApproverGroups, Viewers: o.ViewerGroups,
		},
	}
}

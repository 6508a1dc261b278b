package servecmd

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/sayso-gate/sayso/internal/cli/config"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server"
)

// settings is the layout of the configuration file. Flags write to the same fields.
type settings struct {
	Version int `yaml:"version"`

	GRPC           string   `yaml:"grpc"`
	HTTP           string   `yaml:"http"`
	URL            string   `yaml:"url"`
	AllowHosts     []string `yaml:"allow_hosts"`
	AllowOrigins   []string `yaml:"allow_origins"`
	AllowPlaintext bool     `yaml:"allow_plaintext"`
	TLS            struct {
		Cert     string `yaml:"cert" config:"path"`
		Key      string `yaml:"key" config:"path"`
		ClientCA string `yaml:"client_ca" config:"path"`
	} `yaml:"tls"`

	Data      string        `yaml:"data" config:"path"`
	Redis     config.Secret `yaml:"redis"`
	Durable   bool          `yaml:"durable"`
	Retention struct {
		Size size `yaml:"size"`
		Age  age  `yaml:"age"`
	} `yaml:"retention"`

	Policy          string        `yaml:"policy" config:"path"`
	Preset          string        `yaml:"preset"`
	Observe         bool          `yaml:"observe"`
	ApprovalTimeout time.Duration `yaml:"approval_timeout"`
	MaxPending      int           `yaml:"max_pending"`
	NoPause         bool          `yaml:"no_pause"`

	AdminToken config.Secret `yaml:"admin_token"`
	OIDC       struct {
		Issuer         string        `yaml:"issuer"`
		ClientID       string        `yaml:"client_id"`
		ClientSecret   config.Secret `yaml:"client_secret"`
		Scopes         []string      `yaml:"scopes"`
		UserClaim      string        `yaml:"user_claim"`
		GroupsClaim    string        `yaml:"groups_claim"`
		AdminGroups    []string      `yaml:"admin_groups"`
		ApproverGroups []string      `yaml:"approver_groups"`
		ViewerGroups   []string      `yaml:"viewer_groups"`
		Lifetime       time.Duration `yaml:"lifetime"`
	} `yaml:"oidc"`

	Slack    slackSettings    `yaml:"slack"`
	Telegram telegramSettings `yaml:"telegram"`
	Webhook  webhookSettings  `yaml:"webhook"`

	RateLimit   float64       `yaml:"rate_limit"`
	RateBurst   int           `yaml:"rate_burst"`
	MaxInFlight size          `yaml:"max_in_flight"`
	DrainDelay  time.Duration `yaml:"drain_delay"`

	Log          config.Log `yaml:"log"`
	OTLPEndpoint string     `yaml:"otlp_endpoint"`

	// file is where the settings came from, if from any.
	file string
	// policyGiven says that there is a --policy, which may be empty.
	policyGiven bool
}

func (s *settings) addFlags(f *pflag.FlagSet) {
	f.SortFlags = false
	f.StringVar(&s.GRPC, "grpc", server.DefaultGRPCAddr, "`address` of the gRPC port")
	f.StringVar(&s.HTTP, "http", server.DefaultHTTPAddr, "`address` of the dashboard, the JSON API, health and metrics")
	f.StringVar(&s.Data, "data", "", "`folder` of the embedded store (default: sayso under your state folder)")
	f.StringVar(&s.Policy, "policy", "", "`folder` or OPA bundle with your rules, reloaded when it changes")
	f.Var(&s.Redis, "redis", "keep everything in this Redis, which replicas share (default $SAYSO_REDIS_URL)")
	f.DurationVar(&s.ApprovalTimeout, "approval-timeout", 10*time.Minute, "how long a call waits for a person when no rule says")
	f.StringVar(&s.file, "config", "", "YAML `file` with these settings and more; flags override it")

	f.StringVar(&s.Preset, "preset", "", "`stance` of the shipped rules: default, careful or unattended")
	f.BoolVar(&s.Observe, "observe", false, "record verdicts but enforce nothing")
	f.IntVar(&s.MaxPending, "max-pending", 20, "open approvals that one session may have")
	f.BoolVar(&s.NoPause, "no-pause", false, "do not let people pause enforcement for their own agents")
	f.BoolVar(&s.Durable, "durable", false, "reply only once the record would survive a power cut or a failover")
	f.Var(&s.Retention.Size, "retention-size", "keep this much of the record (default 1GiB, or 256MiB in Redis)")
	f.Var(&s.Retention.Age, "retention-age", "keep the record for this long (default 90d)")

	f.StringVar(&s.Webhook.URL, "webhook", "", "post approval events to this `URL`, signed with $SAYSO_WEBHOOK_SECRET")
	f.StringSliceVar(&s.Webhook.Decisions, "webhook-decisions", nil, "also post the decisions with these `verdicts`: allow, rewrite, deny, ask")

	f.StringVar(&s.URL, "url", "", "`URL` at which people reach the HTTP port")
	f.StringSliceVar(&s.AllowHosts, "allow-host", nil, "another `name` that the HTTP port goes by; may be repeated")
	f.StringSliceVar(&s.AllowOrigins, "allow-origin", nil, "`origin` of another site whose pages may call the API; may be repeated")
	f.StringVar(&s.TLS.Cert, "tls-cert", "", "PEM `file` with the server's certificate, reloaded when it changes")
	f.StringVar(&s.TLS.Key, "tls-key", "", "PEM `file` with its key")
	f.StringVar(&s.TLS.ClientCA, "tls-client-ca", "", "PEM `file` of the authorities whose certificates clients must show")
	f.BoolVar(&s.AllowPlaintext, "allow-plaintext", false, "listen beyond loopback without TLS")
	f.Float64Var(&s.RateLimit, "rate-limit", 0, "`requests` a second that one token may make (default: any number)")
	f.DurationVar(&s.DrainDelay, "drain-delay", 0, "on SIGTERM, fail readiness for this long before draining")

	s.Log.AddFlags(f)
}

// config returns the server's settings, with their secrets read.
func (s *settings) config() (cfg server.Config, err error) {
	cfg = server.Config{
		GRPCAddr:        s.GRPC,
		HTTPAddr:        s.HTTP,
		URL:             s.URL,
		AllowHosts:      s.AllowHosts,
		AllowOrigins:    s.AllowOrigins,
		TLS:             server.TLS{CertFile: s.TLS.Cert, KeyFile: s.TLS.Key, ClientCAFile: s.TLS.ClientCA},
		AllowPlaintext:  s.AllowPlaintext,
		DataDir:         s.Data,
		Durable:         s.Durable,
		RetentionBytes:  int64(s.Retention.Size),
		RetentionAge:    time.Duration(s.Retention.Age),
		Policy:          s.Policy,
		Mode:            policy.Mode{Preset: policy.Preset(strings.ToLower(s.Preset)), Observe: s.Observe},
		ProtectedPaths:  []string{s.file, s.AdminToken.File, s.Redis.File, s.OIDC.ClientSecret.File},
		ApprovalTimeout: s.ApprovalTimeout,
		MaxPending:      s.MaxPending,
		NoPause:         s.NoPause,
		RateLimit:       s.RateLimit,
		RateBurst:       s.RateBurst,
		MaxInFlight:     int64(s.MaxInFlight),
		DrainDelay:      s.DrainDelay,
		OIDC: server.OIDC{
			Issuer:         s.OIDC.Issuer,
			ClientID:       s.OIDC.ClientID,
			Scopes:         s.OIDC.Scopes,
			UserClaim:      s.OIDC.UserClaim,
			GroupsClaim:    s.OIDC.GroupsClaim,
			AdminGroups:    s.OIDC.AdminGroups,
			ApproverGroups: s.OIDC.ApproverGroups,
			ViewerGroups:   s.OIDC.ViewerGroups,
			Lifetime:       s.OIDC.Lifetime,
		},
	}
	if s.ApprovalTimeout <= 0 {
		return cfg, fmt.Errorf("the approval timeout must be positive, not %v; to ask nobody, use --preset unattended", s.ApprovalTimeout)
	}
	if cfg.RedisURL, err = s.Redis.Read("redis"); err != nil {
		return cfg, err
	}
	if cfg.AdminToken, err = s.AdminToken.Read("admin_token"); err != nil {
		return cfg, err
	}
	if cfg.OIDC.ClientSecret, err = s.OIDC.ClientSecret.Read("oidc.client_secret"); err != nil {
		return cfg, err
	}
	if err := s.channels(&cfg); err != nil {
		return cfg, err
	}
	cfg.RedisURL = cmp.Or(cfg.RedisURL, strings.TrimSpace(os.Getenv("SAYSO_REDIS_URL")))
	cfg.AdminToken = cmp.Or(cfg.AdminToken, strings.TrimSpace(os.Getenv("SAYSO_ADMIN_TOKEN")))
	s.adoptOwnRules(&cfg)
	if dir, err := home.ConfigDir(); err == nil {
		cfg.ProtectedPaths = append(cfg.ProtectedPaths, dir)
	}
	if cfg.DataDir == "" && cfg.RedisURL == "" {
		cfg.DataDir, err = home.StateDir()
	}
	return cfg, err
}

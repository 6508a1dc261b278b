package decision

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/feed"
)

// The default retention. Redis keeps the record in memory, so it should be given less.
const (
	DefaultMaxBytes      = 1 << 30
	DefaultRedisMaxBytes = 256 << 20
	DefaultMaxAge        = 90 * 24 * time.Hour
)

// Config says where the record is and how much of it to keep.
type Config struct {
	Store store.Store
	// Logger hears of failures to seal or trim. Nil discards them.
	Logger *slog.Logger
	// MaxBytes bounds the size of the records. Zero means [DefaultMaxBytes].
	MaxBytes int64
	// MaxAge bounds their age. Zero means [DefaultMaxAge].
	MaxAge time.Duration
}

// Visible reports whether the reader may see a record. Nil shows everything.
type Visible func(*saysov1.Record) bool

func (v Visible) shows(record *saysov1.Record) bool { return v == nil || v(record) }

// Log reads, seals and trims the record. It is safe for concurrent use, and any number of them may share a store.
type Log struct {
	store    store.Store
	feed     *feed.Feed
	logger   *slog.Logger
	maxBytes int64
	maxAge   time.Duration
	name     string // tells this sealer from other replicas'

	watchers atomic.Int64
	shared   shared

	mu     sync.Mutex
	closed []*seal // the seals that have been read so far; replaced or appended to, never changed
}

// New returns the log in a store. Somebody must call [Log.Run].
func New(cfg Config) *Log {
	return &Log{
		store:    cfg.Store,
		feed:     feed.New(cfg.Store, store.Decisions),
		logger:   cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		maxBytes: cmp.Or(cfg.MaxBytes, DefaultMaxBytes),
		maxAge:   cmp.Or(cfg.MaxAge, DefaultMaxAge),
		name:     rand.Text(),
	}
}

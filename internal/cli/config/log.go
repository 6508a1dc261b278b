package config

import (
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/secret"
)

// Log holds the settings of a service's log.
type Log struct {
	Level  slog.Level `yaml:"level"`
	Format string     `yaml:"format"`
}

// AddFlags adds --log-level and --log-format.
func (l *Log) AddFlags(f *pflag.FlagSet) {
	f.TextVar(&l.Level, "log-level", slog.LevelInfo, "`level`: debug, info, warn or error")
	f.StringVar(&l.Format, "log-format", "text", "`format`: text or json")
}

// Logger returns the log. Nothing logs a secret on purpose; masking catches one that an error quotes.
func (l *Log) Logger(w io.Writer) (*slog.Logger, error) {
	options := &slog.HandlerOptions{Level: l.Level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		switch v := a.Value.Any().(type) {
		case string:
			return slog.String(a.Key, secret.MaskResult(v))
		case error:
			return slog.String(a.Key, secret.MaskResult(v.Error()))
		}
		return a
	}}
	switch strings.ToLower(l.Format) {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, console.Usagef("the log format is text or json, not %q", l.Format)
}

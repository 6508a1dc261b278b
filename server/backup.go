package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/sayso-gate/sayso/server/internal/backup"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
)

// Backup says what a backup holds.
type Backup struct {
	// Items are tokens, grants, approvals, sessions and the like.
	Items int64 `json:"items"`
	// Records are decisions and later facts about them.
	Records int64 `json:"records"`
	// Seals are the links of the hash chain over the records.
	Seals int64 `json:"seals"`
}

// Export writes a backup of the store that cfg names, even while servers use it. Only the store's settings matter.
func Export(ctx context.Context, cfg Config, to io.Writer) (_ Backup, err error) {
	cfg.Logger = slog.New(slog.DiscardHandler) // Settings that lose data do not matter to a reader.
	if cfg, err = cfg.complete(); err != nil {
		return Backup{}, err
	}
	if _, err := os.Stat(filepath.Join(cfg.DataDir, sqlite.File)); cfg.RedisURL == "" && err != nil {
		return Backup{}, fmt.Errorf("there is no store in %s: name the server's data folder with --data, or its Redis with --redis", cfg.DataDir)
	}
	st, err := openStore(ctx, cfg)
	if errors.Is(err, sqlite.ErrLocked) {
		inUse := cfg.DataDir
		if cfg.DataDir, err = os.MkdirTemp(inUse, "export-"); err != nil {
			return Backup{}, err
		}
		defer os.RemoveAll(cfg.DataDir)
		if err = sqlite.Snapshot(ctx, inUse, cfg.DataDir); err == nil {
			st, err = openStore(ctx, cfg)
		}
	}
	if err != nil {
		return Backup{}, err
	}
	counts, err := backup.Export(ctx, st, to)
	return Backup(counts), errors.Join(err, st.Close())
}

// Import restores a backup into the store that cfg names, which must have no record yet and no server.
// A damaged backup changes nothing. An import that was interrupted can be run again.
func Import(ctx context.Context, cfg Config, from io.ReadSeeker) (_ Backup, err error) {
	if cfg, err = cfg.complete(); err != nil {
		return Backup{}, err
	}
	st, err := openStore(ctx, cfg)
	if err != nil {
		return Backup{}, err
	}
	counts, err := backup.Import(ctx, st, from)
	return Backup(counts), errors.Join(err, st.Close())
}

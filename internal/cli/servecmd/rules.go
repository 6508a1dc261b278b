package servecmd

import (
	"fmt"
	"io"
	"os"

	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/server"
)

// adoptOwnRules gives a person's own server, which is one with no store, file or admin token named, the folder of rules
// that `sayso setup` tells them to write in. It makes the folder, so that set-up may also come second.
func (s *settings) adoptOwnRules(cfg *server.Config) {
	if s.policyGiven || s.file != "" || s.Data != "" || cfg.RedisURL != "" || cfg.AdminToken != "" {
		return
	}
	if dir, err := home.PolicyDir(); err == nil && os.MkdirAll(dir, 0o700) == nil {
		cfg.Policy = dir
	}
}

// announceRules says which rules are in force and, to whoever has a folder of their own, that it is not among them.
func announceRules(out io.Writer, policy string) {
	if policy != "" {
		fmt.Fprintf(out, "The rules are the shipped ones and those in %s\n", policy)
		return
	}
	dir, err := home.PolicyDir()
	if err != nil {
		return
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		fmt.Fprintf(out, "Only the shipped rules are in force. To add your own, start it with --policy %q\n", dir)
	}
}

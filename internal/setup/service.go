package setup

import (
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sayso-gate/sayso/internal/home"
)

const launchdLabel = "io.github.sayso-gate.sayso"

// A Service runs `sayso serve` for one user whenever they are logged in.
type Service struct {
	File        Change // its definition; to remove the service, set New to nil
	start, stop [][]string
}

// Service plans a systemd user unit or a launchd agent, as goos has, that serves gRPC on addr.
func (m Machine) Service(goos, addr string) (Service, error) {
	self, err := findProgram("sayso")
	if err != nil {
		return Service{}, err
	}
	policy, err := home.PolicyDir()
	if err != nil {
		return Service{}, err
	}
	state, err := home.StateDir()
	if err != nil {
		return Service{}, err
	}
	// A service manager does not pass on the variables that moved these folders.
	env := [][2]string{{"XDG_CONFIG_HOME", filepath.Dir(filepath.Dir(policy))}, {"XDG_STATE_HOME", filepath.Dir(state)}}
	argv := []string{self, "serve", "--grpc", addr, "--policy", policy}

	var s Service
	switch goos {
	case "linux":
		s.File, err = planFor(filepath.Join(m.xdgConfig(), "systemd", "user", "sayso.service"))
		s.File.New = systemdUnit(argv, env)
		systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
		s.start = [][]string{systemctl("daemon-reload"), systemctl("enable", "sayso.service"), systemctl("restart", "sayso.service")}
		s.stop = [][]string{systemctl("disable", "--now", "sayso.service")}
	case "darwin":
		s.File, err = planFor(filepath.Join(m.Home, "Library", "LaunchAgents", launchdLabel+".plist"))
		s.File.New = launchdAgent(argv, env, filepath.Join(m.Home, "Library", "Logs", "sayso.log"))
		domain := "gui/" + strconv.Itoa(os.Getuid())
		s.start = [][]string{{"launchctl", "bootstrap", domain, s.File.Path}}
		s.stop = [][]string{{"launchctl", "bootout", domain + "/" + launchdLabel}}
	default:
		err = fmt.Errorf("sayso installs a service only with systemd and launchd: on %s, start `sayso serve` yourself", goos)
	}
	return s, err
}

// Apply makes the service manager follow the plan.
func (s Service) Apply(ctx context.Context) error {
	if s.File.Old != nil {
		_ = runAll(ctx, s.stop) // It may not be running.
	}
	if err := s.File.Apply(); err != nil || s.File.New == nil {
		return err
	}
	return runAll(ctx, s.start)
}

func runAll(ctx context.Context, commands [][]string) error {
	for _, argv := range commands {
		if output, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("`%s` failed: %w %s: without a service manager, start `sayso serve` yourself", strings.Join(argv, " "), err, strings.TrimSpace(string(output)))
		}
	}
	return nil
}

func systemdUnit(argv []string, env [][2]string) []byte {
	quote := func(word string) string { return strconv.Quote(strings.ReplaceAll(word, "%", "%%")) }
	unit := []byte("[Unit]\nDescription=sayso, the gate between AI agents and their tools\n\n[Service]\n")
	for _, variable := range env {
		unit = fmt.Appendf(unit, "Environment=%s\n", quote(variable[0]+"="+variable[1]))
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = quote(strings.ReplaceAll(word, "$", "$$"))
	}
	return fmt.Appendf(unit, "ExecStart=%s\nRestart=always\nRestartSec=1\n\n[Install]\nWantedBy=default.target\n", strings.Join(words, " "))
}

func launchdAgent(argv []string, env [][2]string, log string) []byte {
	text := func(s string) string {
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(s)) // A builder takes every write.
		return "<string>" + escaped.String() + "</string>"
	}
	plist := fmt.Appendf([]byte(xml.Header), "<plist version=\"1.0\">\n<dict>\n  <key>Label</key>%s\n  <key>ProgramArguments</key>\n  <array>\n", text(launchdLabel))
	for _, word := range argv {
		plist = fmt.Appendf(plist, "    %s\n", text(word))
	}
	plist = append(plist, "  </array>\n  <key>EnvironmentVariables</key>\n  <dict>\n"...)
	for _, variable := range env {
		plist = fmt.Appendf(plist, "    <key>%s</key>%s\n", variable[0], text(variable[1]))
	}
	return fmt.Appendf(plist, "  </dict>\n  <key>StandardErrorPath</key>%s\n  <key>KeepAlive</key><true/>\n</dict>\n</plist>\n", text(log))
}

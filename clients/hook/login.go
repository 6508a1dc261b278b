package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/home"
)

const (
	// RunVariable names the environment variable in which `sayso run` gives the name of its session's login.
	// The hook then uses that login in place of any other.
	RunVariable = "SAYSO_RUN"
	// RunPrefix starts the name of every such login.
	RunPrefix = "run-"
)

func dial(opts options) (*sayso.Client, error) {
	config, err := configFor(opts)
	if err != nil {
		return nil, err
	}
	return sayso.Dial(config)
}

// configFor picks the server and the token. With --login the environment cannot name another server, since a
// project's own settings can set variables.
func configFor(opts options) (sayso.Config, error) {
	name, env := opts.login, sayso.ConfigFromEnv()
	if run := os.Getenv(RunVariable); strings.HasPrefix(run, RunPrefix) {
		name = run
	}
	if name == "" && env.Token != "" {
		return env, nil
	}
	if name == home.Person || name == home.Admin {
		return sayso.Config{}, errors.New("a hook must not use a person's login. Run `sayso setup`")
	}

	login, err := home.LoadLogin(cmp.Or(name, opts.harness))
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(name, RunPrefix):
		return sayso.Config{}, errors.New("the `sayso run` that started this agent has ended. Start the agent again")
	case errors.Is(err, fs.ErrNotExist) && name == "" && opts.harness == "sh":
		return sayso.Config{}, errors.New("the hook has no token. Set SAYSO_TOKEN to one from `sayso token create --role agent --name NAME`")
	case errors.Is(err, fs.ErrNotExist) && name != "":
		return sayso.Config{}, fmt.Errorf("the login %q is not stored. Run `sayso setup %s`", name, opts.harness)
	case errors.Is(err, fs.ErrNotExist):
		return sayso.Config{}, fmt.Errorf("the hook has no token. Run `sayso setup %s`, or set SAYSO_TOKEN to an agent token", opts.harness)
	case err != nil:
		return sayso.Config{}, err
	case name == "" && env.Addr != "" && env.Addr != cmp.Or(login.Addr, sayso.DefaultAddr):
		return sayso.Config{}, fmt.Errorf("SAYSO_ADDR names %s, but the stored token is for another server. Set SAYSO_TOKEN too, or unset SAYSO_ADDR", env.Addr)
	}
	return sayso.Config{
		Addr: login.Addr, Token: login.Token,
		TLS: login.TLS, CAFile: login.CAFile, CertFile: login.CertFile, KeyFile: login.KeyFile,
	}, nil
}

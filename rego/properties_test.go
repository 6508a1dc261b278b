package rego_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/policy"
)

// A disguise writes a command another way. The command still runs, or may.
type disguise func(r *rand.Rand, command string) string

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// simple matches a command of plain words, which a wrapper can take as its arguments.
var simple = regexp.MustCompile(`^[a-z][\w.-]*( [\w./:=@%+,~*-]+)*$`)

func wrap(r *rand.Rand, command string) string {
	if simple.MatchString(command) && r.IntN(2) == 0 {
		return pick(r,
			"env ", "env -i CI=1 ", "CI=1 ", "command ", "exec ", "time ", "nohup ", "nice -n 5 ", "timeout 10 ",
			"timeout -s KILL 1m ", "stdbuf -oL ", "setsid ", "sudo -u root ", "uv run ", "bundle exec ", "! ",
		) + command
	}
	return fmt.Sprintf(pick(r,
		"sh -c %s", "bash -lc %s", "zsh -c %s", "eval %s", "bash <<< %s", "echo %s | sh", "watch -n1 %s", "trap %s EXIT",
		"env bash -ec %s", "echo x | xargs sh -c %s", `find . -maxdepth 0 -exec sh -c %s \;`, "git rebase -x %s main",
	), singleQuoted(command))
}

func chain(r *rand.Rand, command string) string {
	return fmt.Sprintf(pick(r,
		"ls; %s", "ls && %s", "false || %s", "%s; ls", "%s && echo done", "%s &", "ls\n%s\npwd", "( %s\n)", "{ %s\n} | cat",
		"{ %s\n} 2>&1 > /dev/null", "if true; then %s\nfi", "if %s\nthen ls; fi", "for i in 1 2; do %s\ndone",
		"while true; do %s\ndone", "case x in x) %s\n;; esac", "step() { %s\n}; step", "echo \"$( %s\n)\"", "out=$( %s\n)",
		"cat <( %s\n)", "# tidy up\n%s", "cd . && %s",
	), strings.TrimSuffix(command, " &"))
}

// requote changes how words are quoted, leaving alone those that the shell expands.
func requote(r *rand.Rand, command string) string {
	if !simple.MatchString(command) {
		return command
	}
	words := strings.Fields(command)
	for i, word := range words {
		if strings.ContainsAny(word, "~*") {
			continue
		}
		cut := r.IntN(len(word))
		words[i] = pick(r,
			word, "'"+word+"'", `"`+word+`"`, "$'"+word+"'", word[:cut]+`""`+word[cut:], word[:cut]+`\`+word[cut:],
			word[:cut]+"'"+word[cut:]+"'", fmt.Sprintf(`%s$'\x%02x'%s`, word[:cut], word[cut], word[cut+1:]),
		)
	}
	return strings.Join(words, pick(r, " ", "  ", "\t", " \\\n"))
}

func rank(v policy.Verdict) int {
	return slices.Index([]policy.Verdict{policy.Allow, policy.Rewrite, policy.Ask, policy.Deny}, v)
}

func stoppedCommands(t *testing.T) []string {
	t.Helper()
	return slices.Concat(commands(t, policy.Ask), commands(t, policy.Deny))
}

func TestDisguisesNeverGetAStoppedCommandAllowed(t *testing.T) {
	for name, steps := range map[string][]disguise{
		"wrapping": {wrap},
		"chaining": {chain},
		"quoting":  {requote},
		"all":      {requote, wrap, chain, wrap, chain},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(1, uint64(len(name))))
			for _, command := range stoppedCommands(t) {
				disguised := command
				for _, step := range steps {
					disguised = step(r, disguised)
				}
				if j := judge(t, disguised); rank(j.Verdict) < rank(policy.Ask) {
					t.Errorf("%q is stopped, but this gets %s:\n%s", command, j.Verdict, disguised)
				}
			}
		})
	}
}

func TestOrderOfFlagsMakesNoDifference(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(2, 2))
	for _, c := range []struct {
		command         string
		flags, operands []string
	}{
		{"rm", []string{"-r", "-f", "-v"}, []string{"/"}},
		{"rm", []string{"--recursive", "--force"}, []string{"build", "~"}},
		{"chmod", []string{"-R", "-v"}, []string{"000", "/usr"}},
		{"cp", []string{"-p", "-f"}, []string{".env", "/tmp/copy"}},
		{"grep", []string{"-i", "-n", "-A 2"}, []string{"key", ".env"}},
		{"sed", []string{"-i", "-E"}, []string{"s/a/b/", "/etc/hosts"}},
		{"curl", []string{"-s", "-L", "-X POST", "-o out"}, []string{"https://example.com"}},
		{"rsync", []string{"-a", "--delete", "--exclude x"}, []string{"empty/", "/"}},
		{"git push", []string{"-f", "-u", "-q", "-o ci.skip"}, []string{"origin", "main"}},
		{"git push", []string{"--delete", "--no-verify"}, []string{"origin", "main"}},
		{"git reset", []string{"--hard", "-q"}, []string{"HEAD~1"}},
		{"git clean", []string{"-f", "-d", "-x", "-e keep"}, []string{"."}},
		{"git branch", []string{"-d", "-f", "-q"}, []string{"topic"}},
		{"git checkout", []string{"-f", "-q"}, []string{"main"}},
		{"git restore", []string{"-S", "-W", "--source HEAD"}, []string{"a.go"}},
		{"git commit", []string{"-a", "-n", "-m wip"}, nil},
		{"npm", []string{"-D", "--silent", "-w api"}, []string{"install", "left-pad"}},
		{"docker compose down", []string{"-v", "--remove-orphans"}, nil},
		{"kubectl", []string{"-n shop", "-o yaml", "--context prod"}, []string{"get", "secret", "db"}},
		{"kubectl", []string{"--wait=false", "--context prod"}, []string{"delete", "ns", "shop"}},
		{"aws", []string{"--profile prod", "--region eu-west-1"}, []string{"ec2", "terminate-instances"}},
		{"gh api", []string{"-X DELETE", "--silent"}, []string{"repos/example/shop"}},
		{"psql", []string{"-c 'drop database shop'", "-h db", "-q"}, []string{"postgres"}},
	} {
		plain := strings.Join(slices.Concat([]string{c.command}, c.operands, c.flags), " ")
		want := judge(t, plain).Verdict
		if rank(want) < rank(policy.Ask) {
			t.Errorf("%s gets %s", plain, want)
		}
		for range 12 {
			words := slices.Clone(c.operands)
			for _, flag := range c.flags {
				words = slices.Insert(words, r.IntN(len(words)+1), flag)
			}
			command := joinShortFlags(r, c.command+" "+strings.Join(words, " "))
			if got := judge(t, command).Verdict; got != want {
				t.Errorf("%s gets %s, but %s gets %s", plain, want, command, got)
			}
		}
	}
}

var neighbours = regexp.MustCompile(`( -[rfvqdxuasnLSW]) -([a-zA-Z])\b`)

// joinShortFlags may turn -r -f into -rf.
func joinShortFlags(r *rand.Rand, command string) string {
	if r.IntN(2) == 0 {
		return command
	}
	return neighbours.ReplaceAllString(command, "$1$2")
}

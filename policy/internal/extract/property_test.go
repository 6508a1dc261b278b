package extract_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/extract"
	"github.com/sayso-gate/sayso/policy/internal/shell"
)

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// respell quotes a word in one of the ways that leave it the same.
func respell(r *rand.Rand, word string) string {
	at := r.IntN(len(word))
	return pick(r, word, "'"+word+"'", `"`+word+`"`, word[:at]+`""`+word[at:], word[:at]+`\`+word[at:],
		fmt.Sprintf(`%s$'\x%02x'%s`, word[:at], word[at], word[at+1:]), `"$(printf %s '`+word+`')"`)
}

func disguise(r *rand.Rand, line string) string {
	if r.IntN(2) == 0 {
		return fmt.Sprintf(pick(r, "ls; %s", "ls && %s", "{ %s; } | cat", "( %s )", "if true; then %s; fi", "echo $( %s )", "cat <( %s )",
			"for i in 1; do %s; done", "while x; do %s; done", "f() { %s; }", "x=$( %s )", "{ %s; } >/dev/null 2>&1", "case a in a) %s;; esac"), line)
	}
	wrapper := pick(r, "", "sudo ", "env A=1 ", "timeout 5 ", "nohup nice -n1 ", "command ", "xargs -r ")
	return fmt.Sprintf(pick(r, wrapper+"sh -c %s", wrapper+"bash -lc %s", "eval %s", "sh <<< %s", "printf %%s %s | bash",
		"find . -exec sh -c %s \\;", "trap %s EXIT", "watch %s"), shell.Quote(line))
}

func TestSpellingNeverHidesAnEffect(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		c := pick(r, []struct {
			program string
			groups  [][]string // in any order
			effect  string
		}{
			{"rm", [][]string{{pick(r, "-r", "-R", "--recursive", "--rec", "-vr")}, {"-f"}, {"/srv"}}, "delete /srv/..."},
			{"sort", [][]string{pick(r, []string{"-o", "/etc/x"}, []string{"-ro/etc/x"}, []string{"--output=/etc/x"}), {"-u"}, {"a"}}, "write /etc/x"},
			{"grep", [][]string{{"-e", "KEY"}, {"-i"}, {".env"}}, "read .env"},
			{"curl", [][]string{{"-s"}, {"-d", "a"}, {"https://example.com"}}, "POST example.com"},
		}...)
		r.Shuffle(len(c.groups), func(i, j int) { c.groups[i], c.groups[j] = c.groups[j], c.groups[i] })
		words := append([]string{c.program}, slices.Concat(c.groups...)...)
		for i, word := range words {
			words[i] = respell(r, word)
		}
		line := strings.Join(words, " ")
		for range r.IntN(4) {
			line = disguise(r, line)
		}
		actions := actionsOf(t, shellCall(line))
		if !slices.ContainsFunc(actions, func(a action.Action) bool { return sketch(a) == c.effect }) {
			t.Fatalf("%s\nlacks %q: %s", line, c.effect, sketches(actions))
		}
	}
}

// TestWordsExpandAsInBash has a real bash print random words, made of quotes, variables and braces.
func TestWordsExpandAsInBash(t *testing.T) {
	bash := testenv.Program(t, "bash", "install bash")
	const setup = `HOME=/home/dev; a='x  y'; b=; c=' p/q.go '; `
	r := rand.New(rand.NewPCG(3, 4))
	script, lines := setup, []string{}
	for range 1500 {
		line := `printf '[%s]' start `
		for range 1 + r.IntN(6) {
			line += pick(r, "k", " ", " ~/", "/", `\ `, `\"`, `''`, `""`, `'$a\'`, `"\$\k\\"`, "${a}", `"$a"`, "${b}", `"$b"`, "${c}", `"-$c"`,
				`$'\t\'\101%s'`, "{m,n}", "{,o}", `\{`, `"{m,n}"`, `"${a%y}"`, "${c##*/}", "${a:-z}", `$(echo "$a")`, `"$(echo $c)"`,
				"${c/q/r}", `"${a// /_}"`, "${a/#x/z}", "${a/%y}", "${c:2}", `"${c:1:3}"`, "${a^}", `"${c^^}"`, "${c%.*}", `"${c#*?/}"`, "${a%% *}",
				`$(basename p/q.go .go)`)
		}
		script, lines = script+line+"; echo\n", append(lines, line)
	}
	cmd := exec.CommandContext(t.Context(), bash, "--norc")
	cmd.Stdin, cmd.Env, cmd.Dir = strings.NewReader(script), []string{}, t.TempDir()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	printed := strings.Split(string(out), "\n")
	for i, line := range lines {
		if got := "[" + strings.Join(lastExec(t, shellCall(setup+line)).Exec.Argv[2:], "][") + "]"; got != printed[i] {
			t.Fatalf("%s\n got: %s\nbash: %s", line, got, printed[i])
		}
	}
}

func FuzzShellLine(f *testing.F) {
	for _, c := range lineCases(f) {
		f.Add(c.line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		call := shellCall(line)
		actions, err := extract.Actions(shipped(t), call)
		if err != nil {
			if !errors.Is(err, shell.ErrLimit) {
				t.Fatal(err)
			}
			return
		}
		checkActions(t, actions)
		if c := actions[0].Exec; c != nil && len(c.Argv) > 0 {
			// A rewrite may be refused, but one that is made must be a call again.
			if call.Arguments, err = extract.Rewrite(shipped(t), call, extract.Edit{Command: c, Argv: append(slices.Clone(c.Argv), "a b")}); err == nil {
				checkActions(t, actionsOf(t, call))
			}
		}
	})
}

func FuzzArguments(f *testing.F) {
	f.Add("Write", `{"file_path":"a","content":"\ud83d\ude00"}`)
	f.Add("mcp__fs__edit_file", `{"path":"../a","edits":[{"newText":"x"}]}`)
	f.Add("shell", `{"command":["sh","-c","ls"],"workdir":"~"}`)
	f.Add("http_request", `{"url":"file://a/%2e","method":"PUT"}`)
	f.Add("apply_patch", `{"input":"*** Add File: a\n+x"}`)
	f.Fuzz(func(t *testing.T, tool, arguments string) {
		if actions, err := extract.Actions(shipped(t), toolCall(tool, arguments)); err == nil {
			checkActions(t, actions)
		}
	})
}

func checkActions(t *testing.T, actions []action.Action) {
	t.Helper()
	if len(actions) == 0 || len(actions) > shell.MaxActions {
		t.Fatalf("%d actions", len(actions))
	}
	for _, a := range actions {
		switch {
		case a.File != nil && (a.File.Path == "") != slices.Contains(a.Unknown, "path"):
			t.Fatalf("path %q with unknown %v", a.File.Path, a.Unknown)
		case a.File != nil && a.File.Path != action.Join("", a.File.Path):
			t.Fatalf("path %q is not clean", a.File.Path)
		case a.Fetch != nil && a.Fetch.Host == "" && !a.Dynamic():
			t.Fatalf("no host in %+v", a.Fetch)
		case a.Exec != nil && a.Exec.Understood && (slices.Contains(a.Unknown, "program") || len(a.Exec.Traits) > 0):
			t.Fatalf("understood: %+v", a.Exec)
		}
	}
}

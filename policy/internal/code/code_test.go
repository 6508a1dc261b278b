package code_test

import (
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/code"
)

var cases = []struct{ language, text, want string }{
	{"python", "import re, sys\n# os.system('x')\nprint(re.compile('eval').match(sys.argv[1]), f'{1:>3} {{exec}}')", ""},
	{"python", "import os.path as p\nfrom os.path import join\nmodel.eval(); user.save()", ""},
	{"python", "with open(os.path.join('a', 'b'), 'rb') as f: pass", "read a/b"},
	{"python", "p = 'a'\np += x\nopen(p, 'w')", "write a; write ?"},
	{"python", "p = 'a'\nq, p = f()\nopen(p, 'w')", "write a; write ?"},
	{"python", "p = 'a'\nopen(p if x else '/b', 'w')", "write ?"},
	{"python", "p = 'a'\n[open(p, 'w') for p in x]", "write a; write ?"},
	{"python", "import pathlib; pathlib.Path('a').open('w'); pathlib.Path('b').unlink()", "write a; delete b"},
	{"python", "import os; os.remove('a'); os.chdir('/')", "process; delete a"},
	{"python", "def edit(p, s):\n  open(p, 'w').write(s)\nedit('a', 1)\nedit('/b', 2)", "write a; write /b"},
	{"python", "def edit(p):\n  open(p, 'w')\nedit('a')\nmap(edit, x)", "write ?"},
	{"python", "for p in glob.glob('src/*.py'): open(p, 'w')", "write src/*.py"},
	{"python", "names = ['a', 'b']\nfor p in names: open(p, 'w')", "write a; write b"},
	{"python", "names = ['a']\nnames.append(x)\nfor p in names: open(p, 'w')", "write ?"},
	{"python", "f = open", "eval"},
	{"python", "from os import *", "eval"},
	{"python", "import os; o = os", "eval"},
	{"python", "if x: import socket", "network"},
	{"python", "import sys; sys.modules['os']", "eval"},
	{"python", "ｅxec('x')", "eval"},
	{"python", "# x\rimport pty", "process"},
	{"python", `f"{ " ' " and exec(x) and " ' " }"`, "eval"},
	{"javascript", "const {readFileSync} = require('node:fs'); const p = 'a'; JSON.parse(readFileSync(p)) // fetch()", "read a"},
	{"javascript", "require('fs').readFileSync(0); console.log(process.env.HOME, {link, global: 1})", ""},
	{"javascript", "/'/.test(x); fetch(y) //'", "network"},
	{"javascript", "import x from 'node:https'", "network"},
	{"javascript", "const r = require", "eval"},
	{"javascript", "[].constructor.constructor('x')()", "eval"},
	{"javascript", "process.kill(1)", "process"},
	{"javascript", "fs.promises.rm('a', {recursive: true})", "delete; delete a"},
	{"awk", `{ s += $1 } END { if (s > 1) print "a|b", s | "sort" }`, ""},
	{"awk", `{ print > "a" $1 }`, "write ?"},
	{"awk", `{ print ` + strings.Repeat(`$1 `, 100) + `> "/a" }`, "write /a"},
	{"sed", ":a;N;$!ba;s/\\n/e/2g;y/ab/we/;/x/I{p;q}", ""},
	{"awk", "{ print $1", "eval"},
	{"sed", "s/a/b", "eval"},
	{"perl", `s/a/@{[ system "x" ]}/`, "process"},
	{"perl", `s/a/$1/ee`, "eval"},
	{"sql", "SELECT * FROM a WHERE b = 'drop'; -- delete\nEXPLAIN select 1", ""},
	{"sql", `\dt public.*`, ""},
	{"sql", "with x as (delete from a returning *) select 1", "delete"},
	{"sql", "select 1; update a set b = 1", "write"},
	{"sql", "select 1\n.shell ls", "process"},
	{"sql", "pragma writable_schema=1", "write"},
	{"other", "1", "eval"},
}

func TestScan(t *testing.T) {
	for _, c := range cases {
		report := code.Scan(c.language, c.text)
		found := report.Traits
		for _, f := range report.Files {
			found = append(found, string(f.Kind)+" "+strings.ReplaceAll(f.Path, action.Anything, "?"))
		}
		if got := strings.Join(found, "; "); got != c.want {
			t.Errorf("%s: %s\n got: %s\nwant: %s", c.language, c.text, got, c.want)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, c := range cases {
		f.Add(c.language, c.text)
	}
	f.Fuzz(func(t *testing.T, language, text string) {
		for _, file := range code.Scan(language, text).Files {
			if file.Path == "" {
				t.Error("a file has no path")
			}
		}
	})
}

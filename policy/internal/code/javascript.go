package code

import (
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

var (
	nodeModules = traitsOf(map[string]string{
		process: `child_process cluster execa shelljs zx cross-spawn node-pty simple-git bun`,
		network: `http https http2 net tls dgram dns axios node-fetch got undici ws request superagent pg postgres mysql mysql2 mongodb
			mongoose redis ioredis ssh2 nodemailer aws-sdk @aws-sdk @prisma @supabase stripe puppeteer playwright`,
		eval:    `vm module worker_threads inspector repl wasi process`,
		deletes: `rimraf del fs-extra trash`,
		writes:  `sqlite sqlite3 better-sqlite3`,
		env:     `dotenv`,
	})
	nodeNames = traitsOf(map[string]string{
		process: `Bun Deno fork execFile execFileSync spawn spawnSync`,
		network: `fetch XMLHttpRequest WebSocket EventSource sendBeacon`,
		eval: `eval Function globalThis global Reflect WebAssembly Worker createRequire mainModule getBuiltinModule _load
			__proto__`,
	})
	// The REPL's modules are there without require in node -e.
	nodeGlobals     = setOf(`child_process cluster http https http2 net tls dgram dns vm worker_threads inspector`)
	harmlessProcess = setOf(`argv stdin stdout stderr exit exitCode cwd platform arch version versions pid hrtime uptime memoryUsage
		nextTick on once execPath release config`)
)

func scanJavaScript(r *Report, text string) {
	p := newProgram(r, javascript, text)
	if strings.Contains(text, "child_process") {
		p.trait(process)
	}
	for i, t := range p.tokens {
		switch {
		case t.kind == literal && (p.at(i-1).is("from") || p.at(i-1).is("import")):
			p.module(t.text)
		case t.kind == literal && p.at(i-1).is("[") && (t.text == "constructor" || nodeNames[t.text] != ""):
			p.trait(eval)
		case t.is("[") && p.at(t.mate+1).is("(") && (p.at(i-1).kind == name || p.at(i-1).is(")") || p.at(i-1).is("]")):
			p.trait(eval) // It calls a function whose name is worked out.
		case t.kind == name:
			p.nodeName(i)
		}
	}
	p.finish()
}

func (p *program) module(path string) {
	root, _, _ := strings.Cut(strings.TrimPrefix(path, "node:"), "/")
	switch {
	case !action.Known(path) || strings.Contains(root, ":"):
		p.trait(eval)
	case root == "" || root == "." || root == "..":
		p.file(action.Read, false, path)
	default:
		p.trait(nodeModules[root])
	}
}

func (p *program) nodeName(i int) {
	text, member, next := p.tokens[i].text, p.at(i-1).is("."), p.at(i+1)
	if next.is(":") && nodeNames[text] != "" {
		return // a key of an object
	}
	p.trait(nodeNames[text])
	p.erases(i)
	if nodeGlobals[text] && !member && next.is(".") {
		p.trait(nodeModules[text])
	}
	switch text {
	case "require", "import":
		if next.is("(") {
			for _, path := range p.argument(i, 0) {
				p.module(path)
			}
			if p.at(next.mate + 1).is("[") {
				p.trait(eval)
			}
		} else if text == "require" && !p.at(i+2).is("resolve") {
			p.trait(eval)
		}
	case "constructor":
		if member && !p.at(i+2).is("name") {
			p.trait(eval)
		}
	case "fs":
		if next.is("[") {
			p.trait(eval)
		}
	case "process":
		p.nodeProcess(i)
	case "exec", "execSync":
		if len(p.Traits) > 0 && next.is("(") { // Without child_process it is a regular expression's.
			p.runs(i)
		}
	default:
		p.nodeFile(i)
	}
}

func (p *program) nodeProcess(i int) {
	switch member := p.at(i + 2); {
	case !p.at(i + 1).is("."):
		p.trait(eval)
	case member.is("env"):
		if key := p.at(i + 4); (!p.at(i+3).is(".") && key.kind != literal) || secretName(key.text) {
			p.trait(env)
		}
	case !harmlessProcess[member.text]:
		p.trait(process)
	}
}

// nodeFile judges a name that may be a function of the fs module.
func (p *program) nodeFile(i int) {
	if before, next := p.at(i-1), p.at(i+1); (before.is("{") || before.is(",")) && (next.is(",") || next.is("}")) {
		return // It is imported under its own name, so its calls are seen.
	}
	base, sync := strings.CutSuffix(p.tokens[i].text, "Sync")
	if !sync && base == strings.ToLower(base) && !p.at(i+1).is("(") && !p.at(i-2).is("fs") && !p.at(i-2).is(")") && base != "rm" && base != "unlink" {
		return // an everyday word, such as link or open
	}
	switch base {
	case "readFile", "createReadStream":
		if p.at(i+2).kind != number {
			p.read(p.argument(i, 0))
		}
	case "writeFile", "appendFile", "createWriteStream", "mkdir", "truncate", "chmod", "chown", "utimes":
		p.file(action.Write, false, p.argument(i, 0)...)
	case "rename":
		p.file(action.Delete, true, p.argument(i, 0)...)
		fallthrough
	case "copyFile", "cp":
		p.read(p.argument(i, 0))
		p.file(action.Write, base == "cp", p.argument(i, 1)...)
	case "unlink":
		p.file(action.Delete, false, p.argument(i, 0)...)
	case "rm", "rmdir":
		p.trait(deletes)
		p.file(action.Delete, true, p.argument(i, 0)...)
	case "open", "symlink", "link":
		p.trait(writes)
	}
}

package code

import (
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

var (
	pythonModules = traitsOf(map[string]string{
		process: `subprocess pty pexpect sh plumbum commands popen2 posix nt _posixsubprocess pip ensurepip venv webbrowser
			psutil git docker invoke fabric pipes IPython`,
		network: `socket _socket socketserver urllib urllib2 urllib3 http httplib httplib2 requests httpx aiohttp ftplib smtplib
			telnetlib imaplib poplib xmlrpc paramiko pycurl websocket websockets grpc boto3 botocore azure kubernetes
			psycopg psycopg2 asyncpg pymysql MySQLdb mysql pymongo redis elasticsearch google.cloud openai anthropic stripe
			huggingface_hub playwright selenium`,
		eval: `importlib imp runpy code codeop marshal pickle cPickle _pickle dill ctypes _ctypes cffi builtins __builtin__ timeit pdb
			cProfile profile pydoc pkgutil gc _io`,
		writes:  `sqlite3 shelve dbm fileinput mmap`,
		deletes: `send2trash`,
		env:     `dotenv keyring netrc`,
		"":      `urllib.parse importlib.metadata http.HTTPStatus http.cookies`,
	})
	pythonNames = traitsOf(map[string]string{
		process: `subprocess Popen spawn create_subprocess_exec create_subprocess_shell subprocess_exec subprocess_shell
			execv execve execvp execl execlp posix_spawn startfile getoutput getstatusoutput killpg _os`,
		network: `urlopen urlretrieve open_connection create_connection start_server create_engine`,
		eval: `exec execfile __import__ __builtins__ __subclasses__ __globals__ __getattribute__ __loader__ globals locals
			attrgetter methodcaller import_module breakpoint FunctionType CodeType f_globals f_builtins unsafe_load`,
		writes:  `extractall symlink_to hardlink_to link_to FileIO FileHandler move_into copy_into`,
		deletes: `removedirs remove_tree`,
	})
	harmlessOS = setOf(`path getcwd listdir scandir walk stat lstat sep linesep pathsep name curdir pardir devnull getpid getppid
		getuid geteuid getgid cpu_count urandom fspath fsencode fsdecode access readlink uname strerror isatty PathLike
		get_terminal_size R_OK W_OK X_OK F_OK`)
	pythonWriters = setOf(`save savefig savetxt savez to_csv to_json to_excel to_parquet to_pickle to_html to_netcdf imwrite`)
	pythonReaders = setOf(`read_csv read_json read_table read_excel read_parquet loadtxt genfromtxt load_workbook imread getline getlines`)
)

type pythonProgram struct {
	*program

	pathlib bool
}

func scanPython(r *Report, text string) {
	p := pythonProgram{program: newProgram(r, python, text), pathlib: strings.Contains(text, "pathlib")}
	if head := strings.ToLower(text[:min(len(text), 200)]); strings.Contains(head, "coding") && (strings.Contains(head, "utf-7") || strings.Contains(head, "utf_7") || strings.Contains(head, "escape")) {
		p.trait(eval)
	}
	for i := 0; i < len(p.tokens); i++ {
		switch t := p.tokens[i]; {
		case t.kind != name:
		case t.text == "import" || (t.text == "from" && p.at(p.until(i, "import", "\n", ";")).is("import")):
			i = p.imports(i)
		case (t.text == "os" || t.text == "shutil") && p.at(i+1).is("."):
			p.member(t.text, i+2)
			i += 2
		case t.text == "os" || t.text == "shutil":
			p.trait(eval) // The module is handed on under another name.
		default:
			p.name(i)
		}
	}
	p.finish()
}

// imports reads the import statement at i, and returns the index of its end.
func (p *pythonProgram) imports(i int) int {
	from, path, alias := "", "", false
	for first := i; ; i++ {
		t := p.at(i + 1)
		end := t.kind == none || t.is("\n") || t.is(";")
		switch {
		case t.is("import") && p.at(first).is("from"):
			from, path = path+".", ""
		case end || t.is(",") || t.is("as"):
			p.imported(from+path, t.is("as") || (from != "" && !alias))
			path, alias = "", t.is("as")
		case (t.kind == name || t.is(".") || t.is("*")) && !alias && len(path) < maxValues*8:
			path += t.text
		}
		if end {
			return i
		}
	}
}

// imported judges a dotted name that is imported. If it is renamed, its uses cannot be recognised.
func (p *pythonProgram) imported(path string, renamed bool) {
	root, rest, _ := strings.Cut(path, ".")
	second, _, _ := strings.Cut(rest, ".")
	last := path[strings.LastIndexByte(path, '.')+1:]
	trait, ok := pythonModules[root+"."+second]
	if !ok {
		trait = pythonModules[root]
	}
	p.trait(trait)
	p.trait(pythonNames[last])
	risky := last == "os" || last == "shutil" || last == "open" || last == "modules" ||
		(root == "os" && !harmlessOS[second]) || (root == "shutil" && second != "which")
	if renamed && risky {
		p.trait(eval)
	}
}

// member judges the member at i of os or shutil.
func (p *pythonProgram) member(module string, i int) {
	switch member := p.at(i).text; module + "." + member {
	case "os.system", "os.popen":
		p.runs(i)
	case "os.environ", "os.getenv":
		p.environment(i)
	case "os.remove", "os.unlink", "os.rmdir":
		p.file(action.Delete, false, p.argument(i, 0)...)
	case "shutil.rmtree":
		p.trait(deletes)
		p.file(action.Delete, true, p.argument(i, 0)...)
	case "os.mkdir", "os.makedirs", "os.chmod", "os.utime":
		p.file(action.Write, false, p.argument(i, 0)...)
	case "os.rename", "os.replace", "shutil.move":
		p.file(action.Delete, true, p.argument(i, 0)...)
		fallthrough
	case "shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree":
		p.read(p.argument(i, 0))
		p.file(action.Write, member == "copytree", p.argument(i, 1)...)
	case "os.symlink", "os.link":
		p.trait(writes)
	case "shutil.which", "shutil.disk_usage", "shutil.get_terminal_size":
	default:
		if module == "shutil" {
			p.trait(writes)
		} else if !harmlessOS[member] {
			p.trait(process)
		}
	}
}

// environment judges a use of os.environ or os.getenv.
func (p *pythonProgram) environment(i int) {
	if method := p.at(i + 2); p.at(i+1).is(".") && (method.is("get") || method.is("setdefault")) {
		i += 2
	}
	if key := p.at(i + 2); !opens(p.at(i+1)) || key.kind != literal || secretName(key.text) || p.at(i+3).is("+") {
		p.trait(env)
	}
}

func (p *pythonProgram) name(i int) {
	text, method, called := p.tokens[i].text, p.at(i-1).is("."), p.at(i+1).is("(")
	p.trait(pythonNames[text])
	p.erases(i)
	switch text {
	case "eval", "compile":
		if !method && !p.at(i-1).is("def") {
			p.trait(eval)
		}
	case "getattr":
		for _, attribute := range p.argument(i, 1) {
			if !action.Known(attribute) || pythonNames[attribute] != "" || slices.Contains([]string{"os", "system", "open", "modules", "unlink", "eval"}, attribute) {
				p.trait(eval)
			}
		}
	case "modules":
		if p.at(i-2).is("sys") && (p.at(i+1).is("[") || p.at(i+1).is(".")) {
			p.trait(eval)
		}
	case "run", "call", "check_call", "check_output", "Popen":
		if p.at(i - 2).is("subprocess") {
			p.runs(i)
		}
	case "system", "popen":
		if called && !p.at(i-2).is("platform") {
			p.runs(i)
		}
	case "rmtree":
		p.member("shutil", i)
	case "open", "ZipFile", "TarFile", "GzipFile":
		p.open(i)
	case "read_text", "read_bytes":
		p.read(p.receiver(i))
	case "write_text", "write_bytes", "touch", "mkdir", "chmod":
		if method {
			p.file(action.Write, false, p.receiver(i)...)
		}
	case "unlink", "rmdir":
		p.file(action.Delete, false, p.receiver(i)...)
	case "rename", "replace":
		if p.pathlib && method && len(p.arguments(i+1)) == 1 { // A string's replace takes two.
			p.file(action.Delete, true, p.receiver(i)...)
			p.file(action.Write, false, p.argument(i, 0)...)
		}
	default:
		p.library(i)
	}
}

// library judges a call that by its name reads or writes the path that it is given.
func (p *pythonProgram) library(i int) {
	text := p.tokens[i].text
	if !p.at(i+1).is("(") || p.at(i+2).is(")") || p.at(i+3).is("=") {
		return
	}
	switch {
	case pythonWriters[text]:
		p.file(action.Write, false, p.argument(i, 0)...)
	case pythonReaders[text]:
		p.read(p.argument(i, 0))
	case (text == "read" || text == "load") && p.at(i+2).kind == literal:
		p.mayRead(p.at(i + 2).text)
	}
}

func (p *pythonProgram) open(i int) {
	if p.at(i-1).is("def") || p.at(i+1).is("=") {
		return
	}
	if !p.at(i + 1).is("(") {
		p.trait(eval)
		return
	}
	paths, modeAt := p.argument(i, 0), 1
	if receiver := p.receiver(i); p.at(i-1).is(".") && p.pathlib && (action.Known(receiver[0]) || !strings.ContainsAny(paths[0], "./")) {
		paths, modeAt = receiver, 0
	}
	modes := []string{"r"}
	for n, arg := range p.arguments(i + 1) {
		switch keyword := p.at(arg.start + 1).is("="); {
		case p.at(arg.start).is("*"):
			modes = unknown
		case keyword && p.at(arg.start).is("mode"):
			modes = p.values(span{start: arg.start + 2, end: arg.end}, 0)
		case !keyword && n == modeAt:
			modes = p.values(arg, 0)
		}
	}
	for _, mode := range modes {
		mode, _, _ = strings.Cut(mode, ":") // tarfile's r:xz
		if strings.ContainsAny(mode, "r+"+action.Anything) {
			p.read(paths)
		}
		if strings.ContainsAny(mode, "wax+"+action.Anything) {
			p.file(action.Write, false, paths...)
		}
	}
}

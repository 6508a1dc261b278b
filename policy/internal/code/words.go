package code

import (
	"regexp"
	"strings"
)

// Perl, Ruby and PHP cannot be split into tokens without running them, so here a word counts wherever it stands.

const reads = "read" // not a trait: the code opens a path, so its strings count as read

var (
	perlWords = traitsOf(map[string]string{
		process: `system exec qx fork kill syscall readpipe IPC Open2 Open3 POSIX Shell Expect rm`,
		deletes: `unlink rmdir rmtree remove_tree remove`,
		writes:  `open sysopen rename mkdir chmod chown link symlink truncate dbmopen Copy Path Slurp Slurper IO FileHandle DBI Tie ARGV`,
		network: `socket Socket LWP HTTP Net Mojo`,
		eval:    `eval evalbytes do require CORE ee`,
		env:     `ENV Env`,
	})
	rubyWords = traitsOf(map[string]string{
		process: `system exec spawn fork popen popen2 popen3 Open3 open3 PTY Process Kernel syscall IO rake rm`,
		deletes: `FileUtils fileutils rm_r rm_rf rmtree rmdir unlink delete remove_entry`,
		writes:  `open write binwrite new rename mkdir mkpath chmod chown symlink link truncate sysopen reopen chdir ARGF ARGV`,
		network: `Net net Socket socket TCPSocket UDPSocket TCPServer HTTP HTTParty Faraday`,
		eval: `eval instance_eval class_eval module_eval send __send__ public_send method instance_method const_get binding
			Marshal Fiddle ObjectSpace ERB to_sym to_proc unsafe_load`,
		env:   `ENV`,
		reads: `read binread readlines foreach load load_file require_relative`,
	})
	phpWords = traitsOf(map[string]string{
		process: `system exec shell_exec passthru popen proc_open pcntl_exec pcntl_fork posix_kill mail`,
		deletes: `unlink rmdir`,
		writes:  `fopen file_put_contents rename copy mkdir chmod chown symlink link touch splfileobject sqlite3 error_log ziparchive`,
		network: `curl_init fsockopen stream_socket_client socket_create http https ftp pdo mysqli mysqli_connect pg_connect`,
		eval: `eval assert call_user_func call_user_func_array create_function include include_once require require_once dl ffi
			reflectionfunction unserialize`,
		env:   `getenv _env _server phpinfo`,
		reads: `file_get_contents file readfile parse_ini_file highlight_file`,
	})
	sqlWords = traitsOf(map[string]string{
		deletes: `drop truncate delete`,
		writes: `insert update merge upsert create alter grant revoke into copy attach vacuum reindex call do execute exec load lock
			setval nextval set_config lo_import lo_export lo_unlink writefile`,
		process: `program load_extension xp_cmdshell pg_terminate_backend pg_cancel_backend pg_reload_conf shutdown kill system edit
			pg_read_file pg_read_binary_file load_file readfile read_text read_blob`,
		network: `dblink dblink_exec`,
		env:     `pg_shadow pg_authid authentication_string decrypted_secrets`,
	})
	sqlQueries = setOf(`select with show explain describe desc values table use begin commit rollback summarize from
		.tables .schema .fullschema .indexes .indices .databases .dbinfo .headers .header .mode .width .dump .quit .exit`)

	quoted         = regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'`)
	perlHidden     = regexp.MustCompile(`[@$]\{\s*[^\w\s]|\(\?\??\{|\(\*\{`)
	perlIndirect   = regexp.MustCompile(`&\s*[{$]|->\s*[($]|\*\{|[^\w\s$@%]\w*e\w*e[gimsx]*\s*(;|$)`)
	phpIndirect    = regexp.MustCompile(`(\$\w+|[)\]}'"])\s*\(`)
	sqlText        = regexp.MustCompile(`'[^']*'|"[^"]*"|--[^\n]*`)
	sqlRoutine     = regexp.MustCompile(`(\b|_)(drop|delete|truncate|purge|reset|create|insert|update|remove|promote|schedule|exec|execute)(_\w+)?\s*\(`)
	sqlDescription = regexp.MustCompile(`^(\\(d[a-zA-Z]*\+?|l\+?|x|timing|conninfo|q)(\s+[\w.*]+)?|pragma\s+(table_x?info|table_list|index_\w+|foreign_key_\w+|database_list|integrity_check)\b[^=]*|pragma\s+\w+)$`)
)

func isWordBreak(r rune) bool { return r >= 0x80 || !isWordByte(byte(r)) }

func scanWords(r *Report, text string, words map[string]string) {
	if strings.Contains(text, "`") || strings.Contains(text, "%x") {
		r.trait(process)
	}
	opens := false
	for word := range strings.FieldsFuncSeq(text, isWordBreak) {
		if trait := words[strings.TrimLeft(word, "0123456789")]; trait == reads {
			opens = true
		} else {
			r.trait(trait)
		}
	}
	if opens {
		for _, literal := range quoted.FindAllString(text, -1) {
			r.mayRead(literal[1 : len(literal)-1])
		}
	}
}

func scanPerl(r *Report, text string) {
	if !perlHidden.MatchString(text) && !strings.Contains(text, "ENV") && onlySubstitutes(text) {
		return
	}
	scanWords(r, text, perlWords)
	if perlIndirect.MatchString(text) {
		r.trait(eval)
	}
}

// onlySubstitutes reports whether Perl code is nothing but s/a/b/ with plain flags, whose words are only text.
func onlySubstitutes(text string) bool {
	for {
		if text = strings.TrimLeft(text, "; \t\n"); text == "" {
			return true
		}
		if len(text) < len("s///") || text[0] != 's' || strings.IndexByte("/|#!,~", text[1]) < 0 {
			return false
		}
		rest, ok := afterDelimiter(text[2:], text[1], false)
		if ok {
			rest, ok = afterDelimiter(rest, text[1], false)
		}
		if body := text[:len(text)-len(rest)]; !ok || subscripts(body) {
			return false
		}
		if text = strings.TrimLeft(rest, "gimsx \t\n"); text != "" && text[0] != ';' {
			return false
		}
	}
}

var perlSubscript = regexp.MustCompile(`[$@][A-Za-z_]\w*(->)?[\[{]|[$@]\{\w*[^\w}]`)

// subscripts reports whether interpolated text has a subscript or a block, either of which may be code.
func subscripts(text string) bool { return perlSubscript.MatchString(text) }

func scanPHP(r *Report, text string) {
	scanWords(r, text, phpWords)
	scanWords(r, strings.ToLower(text), phpWords)
	if phpIndirect.MatchString(text) {
		r.trait(eval)
	}
}

// scanSQL leaves a report empty only for queries.
func scanSQL(r *Report, text string) {
	text = strings.ToLower(text)
	if !strings.ContainsAny(text, "\\$#`[") && !strings.Contains(text, "/*") { // Dialects disagree about quoting with these.
		text = sqlText.ReplaceAllStringFunc(text, func(s string) string {
			if s[0] == '-' && !strings.HasPrefix(s, "-- ") {
				return s
			}
			return " "
		})
	}
	for word := range strings.FieldsFuncSeq(text, isWordBreak) {
		r.trait(sqlWords[word])
	}
	if sqlRoutine.MatchString(text) { // A query can call a function that writes.
		r.trait(writes)
	}
	for statement := range strings.SplitSeq(strings.NewReplacer("\n.", ";.", `\`, `;\`).Replace(text), ";") {
		statement = strings.Trim(statement, " \t\r\n(")
		first := statement[:strings.IndexAny(statement+" ", " \t\r\n(*")]
		switch {
		case statement == "" || sqlQueries[first] || sqlDescription.MatchString(statement):
		case statement[0] == '.' || statement[0] == '\\':
			r.trait(process)
		case sqlWords[first] == "":
			r.trait(writes)
		}
	}
}

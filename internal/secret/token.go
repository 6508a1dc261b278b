package secret

import "strings"

// minTokenWord is the shortest first word of any format, but for those whose prefix ends in a dot.
const minTokenWord = 4

// A format is a kind of token that announces itself with a prefix.
type format struct {
	kind     string
	prefixes string // separated by spaces
	body     class
	min, max int  // the body's length; a max of 0 means any
	mixed    bool // the prefix also begins ordinary names, so the body must look generated
	split    int  // if not 0, where the body has its only underscore
}

func (f *format) fits(body string) bool {
	return len(body) >= f.min && (f.max == 0 || len(body) <= f.max) && !blankedOut(body) && (!f.mixed || generated(body)) &&
		(f.split == 0 || body[f.split] == '_' && strings.Count(body, "_") == 1)
}

var formats = []format{
	{kind: "age_key", prefixes: "AGE-SECRET-KEY-1", body: upper | digit, min: 50},
	{kind: "anthropic_key", prefixes: "sk-ant-", body: word, min: 20},
	{kind: "atlassian_token", prefixes: "ATATT3", body: word | base64Sign, min: 40},
	{kind: "aws_access_key", prefixes: "AKIA ASIA ABIA ACCA", body: upper | digit, min: 16, max: 16},
	{kind: "databricks_token", prefixes: "dapi", body: lower | digit, min: 32, max: 32, mixed: true},
	{kind: "digitalocean_token", prefixes: "dop_v1_ doo_v1_ dor_v1_", body: alnum, min: 40},
	{kind: "docker_token", prefixes: "dckr_pat_ dckr_oat_", body: word, min: 20},
	{kind: "doppler_token", prefixes: "dp.pt. dp.st. dp.sa.", body: word | dot, min: 40, mixed: true},
	{kind: "github_token", prefixes: "ghp_ gho_ ghu_ ghs_ ghr_", body: alnum, min: 20},
	{kind: "github_token", prefixes: "github_pat_", body: alnum | underscore, min: 36},
	{kind: "gitlab_token", prefixes: "glpat- glrt- gldt- glptt- glcbt-", body: word | dot, min: 20},
	{kind: "google_api_key", prefixes: "AIza", body: word, min: 30},
	{kind: "google_token", prefixes: "GOCSPX- ya29.", body: word | dot, min: 24},
	{kind: "grafana_token", prefixes: "glsa_ glc_", body: word | base64Sign, min: 32, mixed: true},
	{kind: "groq_key", prefixes: "gsk_", body: alnum, min: 40},
	{kind: "huggingface_token", prefixes: "hf_", body: alnum, min: 30},
	{kind: "linear_key", prefixes: "lin_api_", body: alnum, min: 32},
	{kind: "notion_token", prefixes: "ntn_", body: alnum, min: 40},
	{kind: "npm_token", prefixes: "npm_", body: alnum, min: 30},
	{kind: "onepassword_token", prefixes: "ops_eyJ", body: word | base64Sign, min: 40},
	{kind: "openai_key", prefixes: "sk-proj- sk-svcacct- sk-admin-", body: word, min: 20},
	{kind: "openai_key", prefixes: "sk-", body: alnum, min: 32},
	{kind: "api_key", prefixes: "sk- xai- pplx-", body: word, min: 20, mixed: true},
	{kind: "postman_key", prefixes: "PMAK-", body: word, min: 40},
	{kind: "pypi_token", prefixes: "pypi-Ag", body: word, min: 40},
	{kind: "rubygems_key", prefixes: "rubygems_", body: alnum, min: 48},
	{kind: "sayso_token", prefixes: "sayso_", body: lower | digit | underscore, min: 39, max: 39, split: 12},
	{kind: "sayso_token", prefixes: "sayso_", body: word, min: 32, mixed: true},
	{kind: "sendgrid_key", prefixes: "SG.", body: word | dot, min: 50, mixed: true},
	{kind: "sentry_token", prefixes: "sntrys_ sntryu_", body: word | base64Sign, min: 40},
	{kind: "shopify_token", prefixes: "shpat_ shpss_ shpca_ shppa_", body: alnum, min: 32},
	{kind: "slack_token", prefixes: "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", body: word, min: 16},
	{kind: "stripe_key", prefixes: "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", body: alnum, min: 16},
	{kind: "supabase_key", prefixes: "sbp_ sb_secret_", body: word, min: 30, mixed: true},
	{kind: "tailscale_key", prefixes: "tskey-", body: word, min: 24, mixed: true},
	{kind: "vault_token", prefixes: "hvs. hvb.", body: word, min: 24, mixed: true},
	{kind: kindJWT, prefixes: "eyJ", body: word, min: 10},
}

const kindJWT = "jwt"

// formatsByInitial holds one format for each prefix, under the prefix's first byte.
var formatsByInitial = func() (table [256][]format) {
	for _, f := range formats {
		for prefix := range strings.FieldsSeq(f.prefixes) {
			f.prefixes = prefix
			table[prefix[0]] = append(table[prefix[0]], f)
		}
	}
	return table
}()

// token records the well-known token that begins at start, if there is one.
func (s *scanner) token(start int) bool {
	text := s.text
	candidates := formatsByInitial[byteAt(text, start)]
	for i := range candidates {
		f := &candidates[i]
		if byteAt(text, start+1) != f.prefixes[1] || !strings.HasPrefix(text[start:], f.prefixes) {
			continue
		}
		// A body that runs on past its word is read ahead, like a value.
		if f.body&^word != 0 && !s.mayRead(start) {
			return false
		}
		from := start + len(f.prefixes)
		end := run(text, from, f.body)
		s.markRead(end)
		body := strings.TrimRight(text[from:end], ".")
		end = from + len(body)
		if !f.fits(body) {
			continue
		}
		if f.kind == kindJWT {
			if end = jwtEnd(text, end); end < 0 {
				return false
			}
		}
		s.add(start, end, f.kind)
		return true
	}
	return false
}

// jwtEnd returns the end of the payload and signature that follow a JWT's header, or -1.
func jwtEnd(text string, end int) int {
	for range 2 {
		if byteAt(text, end) != '.' {
			return -1
		}
		from := end + 1
		if end = run(text, from, word); end-from < 3 {
			return -1
		}
	}
	return end
}

// telegram records a bot token: the bot's number, a colon and 35 characters.
func (s *scanner) telegram(start, colon int) {
	number := strings.TrimPrefix(s.text[start:colon], "bot")
	end := run(s.text, colon+1, word)
	if len(number) >= 8 && classesOf(number) == digit && end-colon > 33 && strings.HasPrefix(s.text[colon:], ":AA") {
		s.add(colon+1, end, "telegram_token")
	}
}

// webhooks are URLs whose last path segment is the credential.
var webhooks = []string{"hooks.slack.com/services/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/"}

// url records the password of the URL whose authority begins at start, or the key of a webhook.
func (s *scanner) url(start int) {
	text := s.text
	for _, prefix := range webhooks {
		if strings.HasPrefix(text[start:], prefix) {
			end := start + len(prefix) - 1
			from := end
			for byteAt(text, end) == '/' {
				from = end + 1
				end = run(text, from, word)
			}
			if end-from >= 20 && !placeholder(text[from:end]) {
				s.add(from, end, "webhook_key")
			}
			return
		}
	}
	end := start
	for c := byteAt(text, end); c != '/' && c != ',' && is(c, literal|shellSign|delimiter); c = byteAt(text, end) {
		end++
	}
	at := strings.LastIndexByte(text[start:end], '@')
	if at < 0 {
		return
	}
	user, password, _ := strings.Cut(text[start:start+at], ":")
	if !strings.Contains(user, "?") && !strings.Contains(user, "#") && s.login(start, user, password) {
		return
	}
	if len(user) >= 20 && generated(user) && !placeholder(user) && !s.token(start) {
		s.add(start, start+len(user), kindToken)
	}
}

// userFlag records the password in curl's -u user:password.
func (s *scanner) userFlag(start, end int) {
	text := s.text
	if byteAt(text, start-1) != '-' || byteAt(text, end) != ' ' && byteAt(text, end) != '=' {
		return
	}
	from := end + 1
	if c := byteAt(text, from); c == '"' || c == '\'' {
		from++
	}
	if !s.mayRead(from) {
		return
	}
	end = run(text, from, literal|shellSign)
	s.markRead(end)
	// The same flag takes user:group in docker and host:port elsewhere.
	if user, password, _ := strings.Cut(text[from:end], ":"); passwordLike(password) && classesOf(password)&letter != 0 {
		s.login(from, user, password)
	}
}

// login records the password of "user:password" at start.
func (s *scanner) login(start int, user, password string) bool {
	if len(password) < 3 || password == user || placeholder(password) {
		return false
	}
	from := start + len(user) + 1
	if !s.token(from) {
		s.add(from, from+len(password), kindPassword)
	}
	return true
}

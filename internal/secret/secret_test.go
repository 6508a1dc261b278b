package secret_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/secret"
)

// Fake secrets are put together at run time, so that no scanner takes this file for a leak.
var (
	random   = "q7Zp2Lm9" + "Xc4Vb8Nt" + "1Rw6Yh3K" + "d5Gf0Js2" + "Ue7Ao9Ti"
	hexKey   = "9f86d081" + "884c7d65" + "9a2feaa0" + "c55ad015"
	github   = "ghp" + "_" + random[:36]
	jwt      = "eyJ" + "hbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjM0In0." + random
	keyLine  = "MIIEvQIBADANBgkq" + random + "/+9w0BAQ"
	beginKey = "-----BEGIN RSA " + "PRIVATE KEY-----"
	endKey   = "-----END RSA " + "PRIVATE KEY-----"
)

var maskPattern = regexp.MustCompile(`SAYSO_MASKED_([a-z_]+)_0[0-9a-z]{2,}_`)

// brief writes each mask as <kind>.
func brief(masked string) string { return maskPattern.ReplaceAllString(masked, "<$1>") }

// secrets are texts, where @ stands for the secret, that are masked alike in calls and results.
var secrets = []struct{ text, value, kind string }{
	{"token is @.", github, "github_token"},
	{"-@\n", github, "github_token"},
	{`printf "a\n@"`, github, "github_token"},
	{"\x1b[1;32m@\x1b[0m", github, "github_token"},
	{"@", "github_pat" + "_11" + random + "_" + random, "github_token"},
	{"id @,", "AKIA" + "IOSFODNN7" + "EXAMPLE", "aws_access_key"},
	{"aws_secret_access_key = @\r\n", "wJalrXUtnFEMI" + "/K7MDENG/" + "bPxRfiCYEXAMPLEKEY", "key"},
	{"@", "sk-ant" + "-api03-" + random, "anthropic_key"},
	{"OPENAI_API_KEY=@", "sk-" + random, "openai_key"},
	{"@", "xoxb" + "-1234567890-" + random[:24], "slack_token"},
	{"'@'", "sk_live" + "_" + random[:24], "stripe_key"},
	{"?key=@&q=1", "AIza" + random[:35], "google_api_key"},
	{"@", "SG." + random[:22] + "." + random, "sendgrid_key"},
	{"SAYSO_TOKEN=@ sayso", "sayso_" + random, "sayso_token"},
	{"@", "sayso_" + "abcdefghijkl" + "_" + "abcdefghijklmnopqrstuvwxyz", "sayso_token"},
	{"//registry.example/:_authToken=@", "npm" + "_" + random[:36], "npm_token"},
	{"https://api.telegram.org/bot123456789:@/getMe", "AA" + random[:33], "telegram_token"},
	{"https://hooks.slack.com/services/T0001/B0001/@", random[:24], "webhook_key"},
	{"id_token @ expires", jwt, "jwt"},
	{"postgres://app:@\x00db:5432/app", "hunter2", "password"},
	{"redis://:@\x00cache", "correcthorse", "password"},
	{"https://x-access-token:@\x00github.com/a/b", github, "github_token"},
	{"https://@\x00git.example/a", hexKey, "token"},
	{"curl -u deploy:@ https://example.com", "hunter22", "password"},
	{`curl -H "Authorization: Bearer @" x`, hexKey, "token"},
	{"authorization: basic @\r\n", "dXNlcjpw" + "YXNz", "token"},
	{"use Bearer @", random, "token"},
	{"X-Api-Key: @", hexKey, "key"},
	{"Cookie: theme=dark; session=@; lang=en", random[:20], "cookie"},
	{"Set-Cookie: sid=@; Path=/; HttpOnly", hexKey, "cookie"},
	{"\uFEFFDB_PASSWORD=@\r\nDEBUG=1", "hunter2", "password"},
	{"DB_PASSWORD=@", "correcthorse", "password"},
	{"export API_KEY_PROD='@'", hexKey, "key"},
	{"SECRET_KEY_BASE=@", hexKey + hexKey, "key"},
	{"mysql --password=@ db", "s3cr3tpw", "password"},
	{"tool --token @ run", hexKey, "token"},
	{"db:\n  password: @ # main\n", "Tr0ub4dor", "password"},
	{`clientSecret: "@",`, random, "secret"},
	{`{\"password\":\"@\"}`, "hunter2!", "password"},
	{`config['api_key'] = '@'`, hexKey, "key"},
	{`apiKey := "@"`, random, "key"},
	{"<password>@</password>", "hunter22", "password"},
	{"Server=db;Password=@;Port=1", "hunter22", "password"},
	{"https://x.example/a?sv=1&sig=@&b=2", random + "%3D", "token"},
}

func spell(text, value string) string {
	return strings.ReplaceAll(strings.Replace(text, "@", value, 1), "\x00", "@")
}

func TestMasksOnlyTheSecret(t *testing.T) {
	for _, c := range secrets {
		text, want := spell(c.text, c.value), spell(c.text, "<"+c.kind+">")
		for name, mask := range map[string]func(string) string{"Mask": secret.Mask, "MaskResult": secret.MaskResult} {
			masked := mask(text)
			if got := brief(masked); got != want {
				t.Errorf("%s(%q) = %q, want %q", name, text, got, want)
			}
			if again := mask(masked); again != masked {
				t.Errorf("%s masks its own mask: %q", name, again)
			}
		}
		if got := secret.Kinds(secret.Find(text)); !slices.Equal(got, []string{c.kind}) {
			t.Errorf("kinds in %q = %v, want %s", text, got, c.kind)
		}
		if got := brief(secret.MaskJSON(quote(t, text))); got != quote(t, want) {
			t.Errorf("MaskJSON(%s) = %s", quote(t, text), got)
		}
	}
}

func quote(t testing.TB, text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(text); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var harmless = []string{
	"commit " + hexKey + "a3bf4f1b", "sha256:" + hexKey + hexKey, `"integrity": "sha512-` + random + `=="`,
	"id: 550e8400-e29b-41d4-a716-446655440000", "cache_key=" + hexKey, "PUBLIC_KEY=" + random, "next_page_token=" + random,
	"password_hash: " + hexKey, "TOKEN_URL=https://example.com/oauth2/token", "max_tokens=1000000", "PWD=/home/dev/app2",
	"password = request.form['password']", "token = base64encode(raw)", "token: string;", "password: this.state.password2,",
	"password=password,", "secret = sha256Digest", "PrivateKey: testRSA2048PrivateKey,", "apiKey: process.env.API_KEY_2", "if password == hunter22 {", "token = ACCESS_TOKEN_V2",
	`token = "GITHUB_TOKEN"`, `password: "Enter 8 characters"`, `"password": "Passwort"`, "secret: my-app-tls-2", "password: Optional[str]",
	"API_KEY=$API_KEY", "TOKEN=${{ secrets.TOKEN }}", "PASSWORD=$(cat pw1)", "API_KEY=your-api-key-here-123", "API_KEY=<paste-it-123>",
	"PASSWORD=changeme123", "PASSWORD=********", "TOKEN=", "PRIVATE_KEY=/etc/ssl/key2.pem", "POSTGRES_PASSWORD=postgres",
	"ghp" + "_" + strings.Repeat("x", 36), "sk-learn-compatible-estimators-guide", "hf_hub_download", "ASIAPACIFIC", "npm_config_cache",
	"postgres://user:password@localhost/db", "https://u:${PASS}@host", "http://localhost:8080/a@b", "ssh://git@example.com:22/a",
	"docker run -u 1000:1000 app", "Authorization: Bearer $TOKEN", "Authorization: Bearer <token>", "Bearer authentication", "Cookie: theme=dark",
	"--- PASS: TestLogin2", "author: approver-1", "-----BEGIN CERTIFICATE-----\n" + keyLine, beginKey + "\n...\n" + endKey,
	"sayso_decision_duration_seconds_bucket_by_verdict", "Token::Identifier2", `{"token": "keyword.control.c99", "password": ""}`,
}

func TestLeavesOrdinaryTextAlone(t *testing.T) {
	for _, text := range harmless {
		if got := secret.MaskResult(text); got != text {
			t.Errorf("MaskResult(%q) = %q", text, got)
		}
	}
	text := strings.Join(harmless, "\n")
	if n := testing.AllocsPerRun(10, func() { secret.Mask(text) }); n > 0 {
		t.Errorf("Mask allocates %v times on text with no secret", n)
	}
}

func TestMaskNeverHidesACommand(t *testing.T) {
	for text, want := range map[string]string{
		"PASSWORD=hunter22;reboot":                   "PASSWORD=<password>;reboot",
		"PASSWORD=hunter22 reboot":                   "PASSWORD=<password> reboot",
		`PASSWORD="hunter22$(reboot)"`:               `PASSWORD="<password>$(reboot)"`,
		"PASSWORD=\"hunter22`reboot`\"":              "PASSWORD=\"<password>`reboot`\"",
		"echo 'PASSWORD='hunter22|reboot;'x'":        "echo 'PASSWORD='<password>|reboot;'x'",
		"curl x?token=" + hexKey + "$HOME":           "curl x?token=<token>$HOME",
		"curl http://u:hunter2&reboot&@host":         "curl http://u:<password>&reboot&@host",
		`PASSWORD="rm2020 -rf /"; $PASSWORD`:         `PASSWORD="rm2020 -rf /"; $PASSWORD`,
		"Cookie: sid=hunter22; PATH=/tmp/x1 ls":      "Cookie: sid=<cookie>; PATH=/tmp/x1 ls",
		beginKey + "\n" + keyLine + "\nreboot\nrm /": beginKey + "\n<private_key>\nreboot\nrm /",
	} {
		if got := brief(secret.Mask(text)); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMaskResultCoversPunctuation(t *testing.T) {
	for text, want := range map[string]string{
		"PASSWORD=pa$$w0rd;x(1)\nA=1":            "PASSWORD=<password>\nA=1",
		`password = 'a&b|c<d>9'`:                 `password = '<password>'`,
		"mysql://app:p@ss$1@db/app":              "mysql://app:<password>@db/app",
		`{"a": 1, "password": "pa$$\u0077;0rd"}`: `{"a": 1, "password": "<password>"}`,
	} {
		if got := brief(secret.MaskResultJSON(text)); got != want {
			t.Errorf("MaskResultJSON(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	for _, gap := range []string{"\n", "\r\n", `\n`, "\n   12\t", "\n   12→", "\n    ", "\nkeys/id.pem:3:", " "} {
		text := strings.Join([]string{beginKey, keyLine, keyLine[1:], "Ab3d==", endKey, "Done1234"}, gap)
		want := strings.Join([]string{beginKey, "<private_key>", "<private_key>", "<private_key>", endKey, "Done1234"}, gap)
		if got := brief(secret.MaskResult(text)); got != want {
			t.Errorf("lines parted by %q: got %q", gap, got)
		}
	}
}

func TestMaskJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"z":9007199254740993, "password" : "hunter22","a":"é\u00e9"}`:    `{"z":9007199254740993, "password" : "<password>","a":"é\u00e9"}`,
		`{"env":[{"name":"API_KEY","value":"` + hexKey + `"}]}`:            `{"env":[{"name":"API_KEY","value":"<key>"}]}`,
		`{"Authorization":"Bearer ` + hexKey + `"}`:                        `{"Authorization":"Bearer <token>"}`,
		`["\ud83d\ude00\\","\u0067` + github[1:] + `\n"]`:                  `["\ud83d\ude00\\","<github_token>\n"]`,
		`{"password":null,"id":"hunter22","token":{"a":"` + hexKey + `"}}`: `{"password":null,"id":"hunter22","token":{"a":"` + hexKey + `"}}`,
		`{"cut short":"\xff ` + github:                                     `{"cut short":"\xff <github_token>`,
		`password="hunter22"`:                                              `password="<password>"`,
	} {
		if got := brief(secret.MaskJSON(text)); got != want {
			t.Errorf("MaskJSON(%s) = %s, want %s", text, got, want)
		}
	}
}

func TestDistinctSecretsGetDistinctMasks(t *testing.T) {
	var text strings.Builder
	const count = 600 // More than the tags of short secrets can tell apart.
	for i := range 2 * count {
		fmt.Fprintf(&text, "PASSWORD=hunter%d ", i%count)
	}
	masks := maskPattern.FindAllString(secret.Mask(text.String()), -1)
	if len(masks) != 2*count || !slices.Equal(masks[:count], masks[count:]) {
		t.Fatalf("got %d masks, or equal secrets with unequal masks", len(masks))
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(masks)))); distinct != count {
		t.Errorf("%d secrets share %d masks", count, distinct)
	}
}

func TestRestore(t *testing.T) {
	original := `{"command":"PASSWORD=hunter22 deploy --replicas 20 --token ` + github + `"}`
	masked := secret.MaskJSON(original)
	if !secret.HasMask(masked) || secret.HasMask(original) || secret.HasMask("the SAYSO_MASKED_ prefix") {
		t.Fatalf("HasMask is wrong about %s", masked)
	}
	got, err := secret.Restore(strings.Replace(masked, " 20 ", " 3 ", 1), original)
	if want := strings.Replace(original, " 20 ", " 3 ", 1); got != want || err != nil {
		t.Errorf("Restore = %s, %v; want %s", got, err, want)
	}
	if _, err := secret.Restore(strings.Replace(masked, "password_0", "password_00", 1), original); !errors.Is(err, secret.ErrUnknownMask) {
		t.Errorf("an altered mask gives %v", err)
	}
	if got, err := secret.Restore(masked, masked); got != masked || err != nil {
		t.Errorf("a mask that the caller sent became %s, %v", got, err)
	}
}

func FuzzMask(f *testing.F) {
	for _, c := range secrets {
		f.Add(spell(c.text, c.value))
	}
	f.Add(beginKey + "\n" + keyLine + "\n" + endKey)
	f.Add(`{"password":"a\\\u0041\"bc123"}`)
	syntax := func(text string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(" \t\r\n;&|<>()[]{}$`*?'\"\\", r) {
				return r
			}
			return -1
		}, text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if masked := secret.Mask(text); syntax(masked) != syntax(text) {
			t.Errorf("the mask hides shell syntax: %q", masked)
		}
		for _, document := range []string{text, quote(t, text)} {
			masked := secret.MaskJSON(document)
			if json.Valid([]byte(document)) && (!json.Valid([]byte(masked)) || !json.Valid([]byte(secret.MaskResultJSON(document)))) {
				t.Errorf("masking breaks the JSON %s", document)
			}
			if strings.Contains(document, "SAYSO_MASKED_") {
				continue
			}
			if restored, err := secret.Restore(masked, document); restored != document || err != nil {
				t.Errorf("Restore(%q) = %q, %v", masked, restored, err)
			}
		}
	})
}

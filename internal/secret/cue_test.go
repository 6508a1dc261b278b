package secret

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSkippingToCuesFindsWhatWalkingEveryWordDoes(t *testing.T) {
	const generated = "q7Zp2Lm9" + "Xc4Vb8Nt" + "1Rw6Yh3K" + "d5Gf0Js2" + "Ue7Ao9Ti"
	names := strings.Fields(`password passwd passphrase db_pwd db_pass requirepass secret token api_key client-key credential
		credentials auth sig x-amz-signature authorization Bearer cookie API_KEY_PROD -u --user https bot123456789 -----BEGIN x`)
	for _, f := range formats {
		names = append(names, strings.Fields(f.prefixes)...)
	}
	joints := []string{"", "", " ", "=", ": ", `="`, " = ", "://u:", ":AA", " PRIVATE KEY-----\n", " a:", "=a:", ": sid=", ": Basic "}
	values := []string{generated, generated + generated, generated[:16], "ABCDEFGH23456789", "9f86d081884c7d659a2feaa0c55ad015", "hunter22", "plain"}
	gaps := []string{" ", "\n", `\n`, "\x1b[0m", `" `, "@host ", ";", "-", " -", ".", "", " some other words "}

	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	kinds := map[string]bool{}
	for range 20_000 {
		var text strings.Builder
		for range 1 + random.IntN(3) {
			name := pick(names)
			text.WriteString(pick(gaps) + pick([]string{name, name, strings.ToUpper(name), strings.ToUpper(name[:1]) + name[1:]}) + pick(joints) + pick(values) + pick(gaps))
		}
		every := scanner{text: text.String(), whole: random.IntN(2) == 0}
		every.words(0, text.Len())
		if got := scan(every.text, every.whole); !slices.Equal(got, every.found) {
			t.Fatalf("in %q: found %v, want %v", every.text, got, every.found)
		}
		for _, match := range every.found {
			kinds[match.Kind] = true
		}
	}
	if len(kinds) < 30 {
		t.Errorf("the texts held only %d kinds of secret", len(kinds))
	}
}

package secret_test

import (
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/internal/testenv"
)

func fill(unit string, size int) string { return strings.Repeat(unit, size/len(unit)) }

func benchmark(b *testing.B, name, text string, mask func(string) string) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			mask(text)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	code := testenv.Sources(b)
	benchmark(b, "code", code, secret.Mask)
	benchmark(b, "code in JSON", quote(b, code), secret.MaskJSON)
	benchmark(b, "log", fill("2026-01-02T15:04:05Z INFO request finished method=GET path=/api/v1/items status=200\n", 1<<20), secret.Mask)
	benchmark(b, "one secret", code+github, secret.Mask)
}

// hostile are texts that make a detector read far ahead, over and over.
var hostile = []string{"token=", "password=$", `token="`, "a://", "eyJ", "SG.", "sk-", "-u=", "cookie:a=", "Bearer ", beginKey, `\`, `"\"`, "SAYSO_MASKED_"}

func BenchmarkHostile(b *testing.B) {
	for _, unit := range hostile {
		benchmark(b, unit, fill(unit, 1<<20), secret.MaskResultJSON)
	}
}

// At this size, a pass that took quadratic time would run into the test's timeout.
func TestHostileInputEnds(t *testing.T) {
	for _, unit := range hostile {
		text := fill(unit, 1<<20) + " \" " + github
		if strings.Contains(secret.MaskResultJSON(text), github) {
			t.Errorf("a secret hides behind a run of %q", unit)
		}
	}
}

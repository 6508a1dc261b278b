package secret_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/secret"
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

// sources returns the server's code. A short text that is repeated would flatter the scanner, because
// the processor learns its branches.
func sources(b *testing.B) string {
	var text strings.Builder
	root := os.DirFS("../../server")
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		text.Write(source)
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return text.String()
}

func BenchmarkMask(b *testing.B) {
	code := sources(b)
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

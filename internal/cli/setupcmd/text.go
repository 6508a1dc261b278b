package setupcmd

import (
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/internal/setup"
)

// difference shows the stretch of a file that a change replaces. Settings can hold keys, so it is masked.
func difference(change setup.Change) string {
	if strings.HasSuffix(change.Path, ".ts") {
		return "" // The whole file is sayso's, and long.
	}
	before, after := slices.Collect(strings.Lines(string(change.Old))), slices.Collect(strings.Lines(string(change.New)))
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	var text strings.Builder
	for i, line := range slices.Concat(before, after) {
		sign := "  + "
		if i < len(before) {
			sign = "  - "
		}
		text.WriteString(sign + strings.TrimRight(line, "\r\n") + "\n")
	}
	return secret.MaskResult(text.String())
}

func list(harnesses []setup.Harness) string {
	names := make([]string, len(harnesses))
	for i, h := range harnesses {
		names[i] = string(h)
	}
	return strings.Join(names, ", ")
}

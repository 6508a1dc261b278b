package card

import (
	"fmt"
	"strings"
)

const (
	contextLines = 3
	// maxCells bounds the table that aligns two texts. Beyond it, a change is shown as one block.
	maxCells = 1 << 20
)

// A change is one line of a diff, signed ' ', '-' or '+'.
type change struct {
	sign byte
	text string
}

// writeHunks writes the hunks that turn before into after. note follows each hunk's header.
func writeHunks(out *strings.Builder, before, after []string, note string) {
	changes := align(before, after)
	shown := make([]bool, len(changes))
	for i, c := range changes {
		for j := max(0, i-contextLines); c.sign != ' ' && j <= min(len(changes)-1, i+contextLines); j++ {
			shown[j] = true
		}
	}
	oldLine, newLine := 0, 0
	for i := 0; i < len(changes); {
		if !shown[i] {
			i, oldLine, newLine = i+1, oldLine+1, newLine+1
			continue
		}
		var body strings.Builder
		oldCount, newCount := 0, 0
		for ; i < len(changes) && shown[i]; i++ {
			if changes[i].sign != '+' {
				oldCount++
			}
			if changes[i].sign != '-' {
				newCount++
			}
			body.WriteByte(changes[i].sign)
			body.WriteString(Safe(changes[i].text))
			body.WriteByte('\n')
		}
		fmt.Fprintf(out, "@@ -%d,%d +%d,%d @@%s\n%s", oldLine+min(1, oldCount), oldCount, newLine+min(1, newCount), newCount, note, body.String())
		oldLine, newLine = oldLine+oldCount, newLine+newCount
	}
}

func align(a, b []string) []change {
	head := 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	tail := 0
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	changes := signed(make([]change, 0, len(a)+len(b)), ' ', a[:head])
	changes = alignMiddle(changes, a[head:len(a)-tail], b[head:len(b)-tail])
	return signed(changes, ' ', a[len(a)-tail:])
}

// alignMiddle appends the changes that keep a longest common subsequence of a and b.
func alignMiddle(changes []change, a, b []string) []change {
	i, j := 0, 0
	if len(a) > 0 && len(b) > 0 && len(a) <= maxCells/len(b) {
		width := len(b) + 1
		common := make([]uint16, (len(a)+1)*width)
		for x := len(a) - 1; x >= 0; x-- {
			for y := len(b) - 1; y >= 0; y-- {
				if at := x*width + y; a[x] == b[y] {
					common[at] = common[at+width+1] + 1
				} else {
					common[at] = max(common[at+width], common[at+1])
				}
			}
		}
		for i < len(a) && j < len(b) {
			switch at := i*width + j; {
			case a[i] == b[j]:
				changes, i, j = append(changes, change{' ', a[i]}), i+1, j+1
			case common[at+width] >= common[at+1]:
				changes, i = append(changes, change{'-', a[i]}), i+1
			default:
				changes, j = append(changes, change{'+', b[j]}), j+1
			}
		}
	}
	return signed(signed(changes, '-', a[i:]), '+', b[j:])
}

func signed(changes []change, sign byte, texts []string) []change {
	for _, text := range texts {
		changes = append(changes, change{sign, text})
	}
	return changes
}

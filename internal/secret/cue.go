package secret

import "strings"

// A cue is three bytes that some detector cannot do without. Most text has few, and looking for them costs a small
// part of walking its words, whose ends the processor cannot predict.
const cueLength = 3

// nameCues cover, in any letter case, every name that [roleOf] knows.
var nameCues = []string{"pas", "pwd", "ecr", "tok", "key", "ede", "uth", "sig", "bea", "oki"}

// otherCues cover the rest of [scanner.word].
var otherCues = []string{"://", ":AA", "-u ", "-u=", "-us", "BEG"}

// cues is a set of hashes, so it holds a little more than the cues.
var cues = func() (set [1 << 16 / 64]uint64) {
	add := func(window uint32) {
		hash := hashCue(window)
		set[hash/64] |= 1 << (hash % 64)
	}
	window := func(cue string) uint32 { return uint32(cue[0])<<16 | uint32(cue[1])<<8 | uint32(cue[2]) }
	for _, cue := range nameCues {
		for _, capitals := range []uint32{0, 0x20, 0x2000, 0x2020, 0x200000, 0x200020, 0x202000, 0x202020} {
			add(window(cue) &^ capitals)
		}
	}
	for _, cue := range otherCues {
		add(window(cue))
	}
	for _, f := range formats {
		for prefix := range strings.FieldsSeq(f.prefixes) {
			add(window(prefix[len(prefix)-cueLength:]))
		}
	}
	return set
}()

// hashCue hashes the low three bytes of window to 16 bits.
func hashCue(window uint32) uint32 { return window * (0x9e3779 << 8) >> 16 }

// nextCue returns where the first cue in text[from:] ends, or -1.
func nextCue(text string, from int) int {
	var window uint32
	for i := from; i < len(text); i++ {
		window = window<<8 | uint32(text[i])
		if hash := hashCue(window); cues[hash/64]&(1<<(hash%64)) != 0 && i+1-from >= cueLength {
			return i + 1
		}
	}
	return -1
}

package redis

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/batch"
)

// generation is how many receipts make a generation. It leaves room for the ids that [Store.Write] makes up.
const generation = 2 * store.ReceiptCount

// plan builds the arguments of write.lua, which describes them.
type plan struct {
	numbers   []byte // JSON, with a comma before each
	ids, keys numbering
	texts     []any
	lastKey   int // the place of the last stream in KEYS
}

// numbering gives each distinct text a number, from 1.
type numbering struct {
	numbers map[string]int64
	texts   []any
}

func newNumbering(size int) numbering {
	return numbering{numbers: make(map[string]int64, size), texts: make([]any, 0, size)}
}

func (n *numbering) of(text string) int64 {
	number, ok := n.numbers[text]
	if !ok {
		n.texts = append(n.texts, text)
		number = int64(len(n.texts))
		n.numbers[text] = number
	}
	return number
}

// encode returns the command that calls write.lua, with its first two words left open.
func encode(keys []any, jobs []*batch.Job) []any {
	n := len(jobs)
	p := plan{numbers: make([]byte, 0, 48*n), ids: newNumbering(n), keys: newNumbering(3 * n), texts: make([]any, 0, n), lastKey: len(keys)}
	for _, job := range jobs {
		p.addWrite(job.Write)
	}
	var upkeep int64
	if jobs[0].Upkeep {
		upkeep = 1
	}
	writes := p.numbers
	p.numbers = make([]byte, 0, len(writes)+48)
	p.add(store.Format, upkeep, generation, store.ReceiptLifetime.Microseconds(), int64(len(p.ids.texts)), int64(len(p.keys.texts)))
	array := append(append(p.numbers, writes...), ']')
	array[0] = '['
	return slices.Concat([]any{nil, nil, len(keys)}, keys, []any{array}, p.ids.texts, p.keys.texts, p.texts)
}

func (p *plan) add(numbers ...int64) {
	for _, number := range numbers {
		p.numbers = strconv.AppendInt(append(p.numbers, ','), number, 10)
	}
}

// text adds texts, and returns the place of the first.
func (p *plan) text(texts ...any) int64 {
	p.texts = append(p.texts, texts...)
	return int64(len(p.texts) - len(texts) + 1)
}

func (p *plan) addWrite(w store.Write) {
	var id int64
	if w.ID != "" {
		digest := store.DigestOf(w.ID)
		id = p.ids.of(string(digest[:]))
	}
	conditions := slices.Clip(w.Checks)
	for _, put := range w.Puts {
		if put.Version != store.Any {
			conditions = append(conditions, store.Check{Key: put.Key, Version: put.Version})
		}
	}
	p.add(id, int64(len(conditions)), int64(len(w.Puts)), int64(len(w.Appends)))
	for _, condition := range conditions {
		p.add(p.keys.of(condition.Key), condition.Version)
	}
	for _, put := range w.Puts {
		var value int64
		if put.Value != nil {
			value = p.text(put.Value, strings.Join(append([]string{""}, put.Indexes...), "\x00"), score(put.Due), score(put.Expires))
		}
		p.add(p.keys.of(put.Key), value)
	}
	for _, entry := range w.Appends {
		at, _ := entry.At.Stamp() // The queue has validated it.
		streams := store.Streams()
		p.add(int64(p.lastKey-len(streams)+slices.Index(streams, entry.Stream)+1), at, p.text(entry.Data))
	}
}

func score(t time.Time) any {
	if t.IsZero() {
		return ""
	}
	return t.UnixMicro()
}

package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/sayso-gate/sayso/internal/card"
)

// WriteJSON writes value as one line of JSON, in one write. A protobuf message keeps the field
// names of the .proto file. Characters that could act on a terminal are written as \u escapes.
func WriteJSON(w io.Writer, value any) error {
	if message, ok := value.(proto.Message); ok {
		data, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(message)
		if err != nil {
			return fmt.Errorf("encoding JSON: %w", err)
		}
		value = json.RawMessage(data) // Encoding it again drops protojson's random spaces.
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("encoding JSON: %w", err)
	}
	_, err := io.WriteString(w, card.SafeJSON(line.String()))
	return err
}

// A Table lines up rows of text in columns. Cells may hold any text: each is made safe to show.
type Table struct {
	out *tabwriter.Writer
	err error
}

// NewTable starts a table, with a header row if one is given. Call [Table.Flush] to print it.
func NewTable(w io.Writer, header ...string) *Table {
	table := &Table{out: tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	if len(header) > 0 {
		table.Row(header...)
	}
	return table
}

// Row adds a row.
func (t *Table) Row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = card.Line(cell)
	}
	if t.err == nil {
		_, t.err = io.WriteString(t.out, strings.Join(safe, "\t")+"\n")
	}
}

// Flush prints the table and returns the first error in writing it.
func (t *Table) Flush() error {
	if t.err != nil {
		return t.err
	}
	return t.out.Flush()
}

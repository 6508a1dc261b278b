package api

import (
	"bytes"
	"fmt"

	"connectrpc.com/connect"
	"connectrpc.com/vanguard"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/sayso-gate/sayso/internal/card"
)

// jsonCodec is protobuf's JSON. It refuses unknown fields, since a misspelt one would change what is judged.
type jsonCodec struct{}

func (jsonCodec) Name() string { return vanguard.CodecJSON }

func (jsonCodec) MarshalAppend(base []byte, msg proto.Message) ([]byte, error) {
	return protojson.MarshalOptions{}.MarshalAppend(base, msg)
}

func (jsonCodec) Unmarshal(data []byte, msg proto.Message) error {
	if countCommas(data) > maxValues {
		return connect.NewError(connect.CodeResourceExhausted, errTooManyValues)
	}
	if err := protojson.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), msg); err != nil {
		return connect.NewError(connect.CodeInvalidArgument,
			fmt.Errorf("the body is not a valid %s: %s", msg.ProtoReflect().Descriptor().Name(), card.Clip(err.Error(), 300)))
	}
	return nil
}

// countCommas counts the commas of JSON text that lie outside its strings, which is about the number of its values.
func countCommas(data []byte) (count int) {
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			count++
		}
	}
	return count
}

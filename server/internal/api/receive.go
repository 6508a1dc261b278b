package api

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/sayso-gate/sayso/server/internal/fault"
)

const (
	// MaxRequest is the size of the largest request, in bytes.
	MaxRequest = 16 << 20
	// smallRequest is the size up to which a request takes no share of the bytes in flight, so that
	// everyday calls never queue behind large ones.
	smallRequest = 64 << 10
	// maxValues bounds the fields and list elements of a request. An empty one takes two bytes to send
	// and fifty times that to hold.
	maxValues = 100_000

	queueTimeout   = 10 * time.Second
	receiveTimeout = time.Minute
)

var errTooManyValues = fault.TooLarge.Errorf("the request has more than %d fields and list elements: send fewer", maxValues)

func tooLarge(size int64) error {
	return fault.TooLarge.Errorf("the request has %d bytes, and the limit is %d MiB: split the work into smaller calls", size, MaxRequest>>20)
}

// budget bounds the bytes of large requests that are being read, judged or kept waiting.
type budget struct {
	free *semaphore.Weighted
	used atomic.Int64
}

// reserve takes a share for a request of this size, to be given to release. It waits a while for room.
func (b *budget) reserve(ctx context.Context, size int64) (share int64, err error) {
	switch {
	case size > MaxRequest:
		return 0, tooLarge(size)
	case size <= smallRequest:
		return 0, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	if err := b.free.Acquire(ctx, size); err != nil {
		return 0, fault.Unavailable.Errorf("the server has no room for another large request: send it again")
	}
	b.used.Add(size)
	return size, nil
}

func (b *budget) release(share int64) {
	if share > 0 {
		b.used.Add(-share)
		b.free.Release(share)
	}
}

// messageReader is the part of grpc-go's transport stream that tells a message's length before its bytes are taken in,
// which RecvMsg does not. It is no promised API, so receive works without it too, and a test notices if it goes.
type messageReader interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
	RecvCompress() string
}

// receive reads the one message of a request into m, within the limits. decode is grpc-go's own way to do so.
func (a *API) receive(r *request, m any, decode func(any) error) (err error) {
	stream, ok := grpc.ServerTransportStreamFromContext(r).(messageReader)
	if !ok {
		return decode(m)
	}
	if encoding := stream.RecvCompress(); encoding != "" && encoding != "identity" {
		return errCompressed
	}
	var header [5]byte
	if err := stream.ReadMessageHeader(header[:]); err != nil {
		return unreadable(err)
	}
	if header[0] != 0 {
		return errCompressed
	}
	size := int64(binary.BigEndian.Uint32(header[1:]))
	if size > MaxRequest {
		return tooLarge(size)
	}
	if size > smallRequest && r.Value(reservedKey{}) == nil {
		if r.held, err = a.budget.reserve(r, size); err != nil {
			return err
		}
	}
	data, err := readMessage(r, stream, int(size))
	if err != nil {
		return unreadable(err)
	}
	buf := data.MaterializeToBuffer(mem.DefaultBufferPool())
	data.Free()
	defer buf.Free()
	msg := m.(proto.Message)
	if size > smallRequest && countValues(buf.ReadOnlyData(), msg.ProtoReflect().Descriptor()) > maxValues {
		return errTooManyValues
	}
	if err := proto.Unmarshal(buf.ReadOnlyData(), msg); err != nil {
		return fault.Invalid.Errorf("the request is not a valid %s: %v (text that is not UTF-8 belongs in raw_arguments or raw_text)",
			msg.ProtoReflect().Descriptor().Name(), err)
	}
	return nil
}

var errCompressed = fault.Invalid.Errorf("the request is compressed: send it as it is")

func unreadable(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.Invalid.Errorf("the request ended before its message did")
	}
	return err
}

// readMessage gives up on a large message that stalls, so that its sender cannot keep a share of the budget for ever.
func readMessage(ctx context.Context, stream messageReader, size int) (mem.BufferSlice, error) {
	if size <= smallRequest {
		return stream.Read(size)
	}
	var data mem.BufferSlice
	done := make(chan error, 1)
	go func() { // ends with the stream
		var err error
		data, err = stream.Read(size)
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, fmt.Errorf("reading the request: %w", ctx.Err())
	case <-time.After(receiveTimeout):
		return nil, fault.Unavailable.Errorf("the request took more than %v to arrive: send it again", receiveTimeout)
	}
}

// countValues counts the fields of an encoded message and of those within it. It stops past maxValues, and at
// anything malformed, which the decoder reports. No message of the API holds itself, so the recursion is shallow.
func countValues(data []byte, desc protoreflect.MessageDescriptor) (count int) {
	for len(data) > 0 && count <= maxValues {
		number, kind, n := protowire.ConsumeField(data)
		if n < 0 {
			break
		}
		if field := desc.Fields().ByNumber(number); field != nil && field.Message() != nil && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(data)
			inner, _ := protowire.ConsumeBytes(data[tag:])
			count += countValues(inner, field.Message())
		}
		count++
		data = data[n:]
	}
	return count
}

package api

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"connectrpc.com/vanguard"
	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"

	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

// servicePrefix starts the path of every method of the JSON API.
const servicePrefix = "/sayso.v1."

// reservedKey marks the context of a request whose bytes the JSON API has already accounted for.
type reservedKey struct{}

// jsonAPI serves the gRPC handlers over the Connect protocol, whose unary form is a plain POST of JSON.
type jsonAPI struct {
	api        *API
	transcoder *vanguard.Transcoder
	guards     map[string]*guard
}

func newJSONAPI(a *API, server *grpc.Server) (*jsonAPI, error) {
	j := &jsonAPI{api: a, guards: map[string]*guard{}}
	var services []*vanguard.Service
	for name, info := range server.GetServiceInfo() {
		services = append(services, vanguard.NewService(name, server))
		for _, m := range info.Methods {
			g := a.guard(name, m.Name)
			j.guards[g.method] = g
		}
	}
	var err error
	j.transcoder, err = vanguard.NewTranscoder(services,
		vanguard.WithCodec(func(vanguard.TypeResolver) vanguard.Codec { return jsonCodec{} }),
		vanguard.WithDefaultServiceOptions(
			vanguard.WithTargetProtocols(vanguard.ProtocolGRPC),
			vanguard.WithTargetCodecs(vanguard.CodecProto),
			vanguard.WithNoTargetCompression()))
	if err != nil {
		return nil, fmt.Errorf("setting up the JSON API: %w", err)
	}
	return j, nil
}

// IsMethod reports whether a URL's path lies in the JSON API.
func IsMethod(path string) bool { return strings.HasPrefix(path, servicePrefix) }

func (j *jsonAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g := j.guards[r.URL.Path]
	if g == nil {
		WriteError(w, fault.NotFound.Errorf("there is no such method: paths look like /sayso.v1.GateService/CheckCall"))
		return
	}
	share, err := j.admit(g, w, r)
	defer j.api.budget.release(share)
	if err != nil {
		g.counts.Begin()
		g.counts.End(statusOf(r.Context(), g.failed(&request{Context: withPeer(r)}, err)).Code())
		WriteError(w, err)
		return
	}
	// Without this header the transcoder takes a POST of JSON for REST. Nobody should have to type it.
	r.Header.Set("Connect-Protocol-Version", "1")
	w.Header().Set("X-Accel-Buffering", "no") // nginx would hold a watch back
	j.transcoder.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), reservedKey{}, true)))
}

// admit reads the request's body into memory, if its token and size allow. The transcoder would read anybody's.
func (j *jsonAPI) admit(g *guard, w http.ResponseWriter, r *http.Request) (share int64, err error) {
	token, err := j.api.cfg.Tokens.Authenticate(r.Context(), auth.Bearer(r.Header.Get("Authorization")))
	if err != nil {
		return 0, err
	}
	if err := g.access.permit(g.method, token); err != nil {
		return 0, err
	}
	if err := checkHeaders(r); err != nil {
		return 0, err
	}
	control := http.NewResponseController(w)
	if err := control.SetReadDeadline(time.Now().Add(receiveTimeout)); err != nil {
		return 0, fmt.Errorf("setting a deadline: %w", err)
	}
	body, share, err := j.readBody(r)
	if err != nil {
		return share, err
	}
	if len(body) == 0 && strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		body = []byte("{}")
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	if err := checkEnvelope(r, body); err != nil {
		return share, err
	}
	return share, control.SetReadDeadline(time.Time{})
}

func checkHeaders(r *http.Request) error {
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	mediaType = strings.ToLower(strings.TrimSpace(mediaType))
	switch mediaType {
	case "application/json", "application/proto", "application/connect+json", "application/connect+proto":
		r.Header.Set("Content-Type", mediaType)
	default:
		return fault.Invalid.Errorf("send a POST with Content-Type: application/json, or application/connect+json for a watch; gRPC has a port of its own")
	}
	if r.Method != http.MethodPost {
		return fault.Invalid.Errorf("every method of the API takes a POST")
	}
	for _, name := range []string{"Content-Encoding", "Connect-Content-Encoding"} {
		if encoding := r.Header.Get(name); encoding != "" && encoding != "identity" {
			return errCompressed
		}
	}
	return nil
}

// checkEnvelope refuses a watch whose one message claims another length than it has, before room is made for it.
func checkEnvelope(r *http.Request, body []byte) error {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/connect+") {
		return nil
	}
	if len(body) < 5 || body[0] != 0 || int(binary.BigEndian.Uint32(body[1:])) != len(body)-5 {
		return fault.Invalid.Errorf("the body of a watch is a zero byte, the message's length in four bytes, and the message")
	}
	return nil
}

func (j *jsonAPI) readBody(r *http.Request) (body []byte, share int64, err error) {
	size := r.ContentLength
	if size < 0 {
		if body, err = io.ReadAll(io.LimitReader(r.Body, smallRequest)); err != nil || len(body) < smallRequest {
			return body, 0, unreadableBody(err)
		}
		size = MaxRequest
	}
	if share, err = j.api.budget.reserve(r.Context(), size); err != nil {
		return nil, 0, err
	}
	buf := bytes.NewBuffer(body)
	buf.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := buf.ReadFrom(io.LimitReader(r.Body, MaxRequest+1-int64(len(body)))); err != nil {
		return nil, share, unreadableBody(err)
	}
	if buf.Len() > MaxRequest {
		return nil, share, errBodyTooLarge
	}
	return buf.Bytes(), share, nil
}

var errBodyTooLarge = fault.TooLarge.Errorf("the request is past the limit of %d MiB: split the work into smaller calls", MaxRequest>>20)

func unreadableBody(err error) error {
	if err == nil {
		return nil
	}
	return fault.Invalid.Errorf("the request's body broke off or took too long: send it again")
}

func withPeer(r *http.Request) context.Context {
	addr, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return r.Context()
	}
	return peer.NewContext(r.Context(), &peer.Peer{Addr: net.TCPAddrFromAddrPort(addr)})
}

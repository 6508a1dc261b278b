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
	methods    map[string]jsonMethod // by path
}

type jsonMethod struct {
	*guard
	watch bool
}

func newJSONAPI(a *API, server *grpc.Server) (*jsonAPI, error) {
	j := &jsonAPI{api: a, methods: map[string]jsonMethod{}}
	var services []*vanguard.Service
	for name, info := range server.GetServiceInfo() {
		services = append(services, vanguard.NewService(name, server))
		for _, m := range info.Methods {
			g := a.guard(name, m.Name)
			j.methods[g.method] = jsonMethod{g, m.IsServerStream}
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
	g, ok := j.methods[r.URL.Path]
	if !ok {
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
func (j *jsonAPI) admit(g jsonMethod, w http.ResponseWriter, r *http.Request) (share int64, err error) {
	token, err := j.api.cfg.Tokens.Authenticate(r.Context(), auth.Bearer(r.Header.Get("Authorization")))
	if err != nil {
		return 0, err
	}
	if err := g.access.permit(g.method, token); err != nil {
		return 0, err
	}
	if err := checkHeaders(r, g.watch); err != nil {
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
	if g.watch && !isEnvelope(body) {
		return share, fault.Invalid.Errorf("the body of a watch is a zero byte, the message's length in four bytes, and the message")
	}
	if len(body) == 0 && r.Header.Get("Content-Type") == "application/json" {
		body = []byte("{}")
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return share, control.SetReadDeadline(time.Time{})
}

func checkHeaders(r *http.Request, watch bool) error {
	family := "application/"
	if watch {
		family = "application/connect+"
	}
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	mediaType = strings.ToLower(strings.TrimSpace(mediaType))
	if r.Method != http.MethodPost || mediaType != family+"json" && mediaType != family+"proto" {
		return fault.Invalid.Errorf("this method takes a POST with Content-Type: %sjson (gRPC has a port of its own)", family)
	}
	r.Header.Set("Content-Type", mediaType)
	for _, name := range []string{"Content-Encoding", "Connect-Content-Encoding"} {
		if encoding := r.Header.Get(name); encoding != "" && encoding != "identity" {
			return errCompressed
		}
	}
	return nil
}

// isEnvelope reports whether body is one plain message of the length that it claims, for which the transcoder makes room.
func isEnvelope(body []byte) bool {
	return len(body) >= 5 && body[0] == 0 && int64(binary.BigEndian.Uint32(body[1:])) == int64(len(body)-5)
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

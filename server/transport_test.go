package server_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/servertest"
)

const checkCall = "/sayso.v1.GateService/CheckCall"

func testJSON(t *testing.T, srv *servertest.Server) {
	const ping = `{"call": {"tool": "ping", "session_id": "s", "callId": "c"}}`
	for _, tc := range []struct {
		path, contentType, body string
		code                    int
		want                    string
	}{
		{checkCall, "application/json", ping, 200, "VERDICT_ALLOW"},
		{checkCall, "Application/JSON; charset=UTF-8", "\uFEFF" + ping + "\r\n", 200, "VERDICT_ALLOW"},
		{"/sayso.v1.TokenService/Whoami", "application/json", "", 200, "ROLE_ADMIN"},
		{checkCall, "application/x-www-form-urlencoded", ping, 400, "Content-Type: application/json"},
		{checkCall, "application/json", `{"call": {"tol": "ping"}}`, 400, `unknown field \"tol\"`},
		{checkCall, "application/json", `{"call": {"tool": "launch", "tool": "ping"}}`, 400, "duplicate field"},
		{checkCall, "application/json", "{\"call\": {\"tool\": \"\xff\"}}", 400, "UTF-8"},
		{checkCall, "application/json", `{"call":`, 400, "not a valid CheckCallRequest"},
		{checkCall, "application/json", `{"call":` + strings.Repeat("[", 100_000), 400, "not a valid CheckCallRequest"},
		{"/sayso.v1.GateService/Check", "application/json", ping, 404, "no such method"},
		{"/sayso.v1.DecisionService/Watch", "application/json", "{}", 400, "application/connect+json"},
		{"/sayso.v1.DecisionService/Watch", "application/connect+json", "\x00\x7f\xff\xff\xff{}", 400, "length in four bytes"},
	} {
		code, body := exchange(t, srv.URL+tc.path, srv.AdminToken, tc.contentType, strings.NewReader(tc.body))
		if code != tc.code || !strings.Contains(body, tc.want) {
			t.Errorf("%s with %.60q gives %d %s, want %d with %q", tc.path, tc.body, code, body, tc.code, tc.want)
		}
	}
}

func testWatchAsJSON(t *testing.T, srv *servertest.Server) {
	resp := post(t, srv.URL+"/sayso.v1.DecisionService/Watch", srv.AdminToken, "application/connect+json",
		strings.NewReader(envelope(`{"filter": {"agent": "watched"}}`)))
	defer resp.Body.Close()
	next := func() *saysov1.DecisionServiceWatchResponse {
		var header [5]byte
		must(io.ReadFull(resp.Body, header[:]))(t)
		text := make([]byte, binary.BigEndian.Uint32(header[1:]))
		must(io.ReadFull(resp.Body, text))(t)
		message := new(saysov1.DecisionServiceWatchResponse)
		check(t, protojson.Unmarshal(text, message))
		return message
	}
	message := next()
	made := must(saysov1.NewGateServiceClient(srv.Conn(srv.Agent("watched"))).CheckCall(t.Context(), call("ping")))(t)
	for message.GetDecision() == nil {
		message = next()
	}
	if message.GetDecision().GetId() != made.GetDecision().GetId() {
		t.Errorf("the watch gave %v, want %v", message, made)
	}
}

// testLimits also notices if grpc-go stops showing a message's length early: the texts would then be its own.
func testLimits(t *testing.T, srv *servertest.Server) {
	conn := srv.Conn(srv.AdminToken)
	gate := saysov1.NewGateServiceClient(conn)

	fits := call("ping")
	fits.Call.Arguments = `{"text": "` + strings.Repeat("a, b ", 30_000) + `"}`
	if d := must(gate.CheckCall(t.Context(), fits))(t).GetDecision(); d.GetVerdict() != saysov1.Verdict_VERDICT_ALLOW {
		t.Errorf("a large call: %v", d)
	}
	text := string(must(protojson.Marshal(fits))(t))
	for _, body := range []io.Reader{strings.NewReader(text), io.MultiReader(strings.NewReader(text))} { // with a length, and without
		if code, reply := exchange(t, srv.URL+checkCall, srv.AdminToken, "application/json", body); !strings.Contains(reply, "VERDICT_ALLOW") {
			t.Errorf("a large call as JSON: %d %s", code, reply)
		}
	}

	huge := call("ping")
	huge.Call.RawArguments = make([]byte, 16<<20)
	_, err := gate.CheckCall(t.Context(), huge)
	wantStatus(t, err, codes.ResourceExhausted, "the limit is 16 MiB")
	_, err = saysov1.NewGateServiceClient(srv.Conn("")).CheckCall(t.Context(), huge)
	wantStatus(t, err, codes.Unauthenticated, "no token")

	unannounced := io.MultiReader(bytes.NewReader(huge.GetCall().GetRawArguments()), strings.NewReader("x"))
	if code, reply := exchange(t, srv.URL+checkCall, srv.AdminToken, "application/json", unannounced); code != http.StatusRequestEntityTooLarge {
		t.Errorf("a body with no stated length: %d %s", code, reply)
	}

	swarm := &saysov1.ToolResult{Parts: slices.Repeat([]*saysov1.Part{{}}, 100_001)}
	_, err = gate.CheckResult(t.Context(), &saysov1.CheckResultRequest{Call: fits.GetCall(), Result: swarm})
	wantStatus(t, err, codes.ResourceExhausted, "list elements")
	body := `{"result": {"parts": [` + strings.Repeat("{},", 100_001) + `{}]}}`
	if code, reply := exchange(t, srv.URL+"/sayso.v1.GateService/CheckResult", srv.AdminToken, "application/json", strings.NewReader(body)); !strings.Contains(reply, "list elements") {
		t.Errorf("many parts as JSON: %d %s", code, reply)
	}

	// Field 1 of the request is a string.
	wantStatus(t, conn.Invoke(t.Context(), checkCall, wrapperspb.Bytes([]byte("\xff")), &emptypb.Empty{}), codes.InvalidArgument, "raw_arguments")
	if code, reply := exchange(t, srv.URL+checkCall, srv.AdminToken, "application/json", strings.NewReader("x"), "Content-Encoding", "gzip"); code != http.StatusBadRequest {
		t.Errorf("a compressed body: %d %s", code, reply)
	}
}

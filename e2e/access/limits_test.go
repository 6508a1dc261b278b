//go:build e2e

package access

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// wantPeakUnder checks the most memory that the server has ever had resident.
func wantPeakUnder(t *testing.T, srv *rig.Server, megabytes int) {
	t.Helper()
	if runtime.GOOS != "linux" {
		return
	}
	found := regexp.MustCompile(`VmHWM:\s+(\d+) kB`).FindSubmatch(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", srv.PID())))(t))
	peak := must(strconv.Atoi(string(found[1])))(t) >> 10
	t.Logf("the server's peak was %d MB", peak)
	if peak > megabytes {
		t.Errorf("that is over %d MB", megabytes)
	}
}

// methods returns the paths of all methods of the API, and whether each is a watch.
func methods() map[string]bool {
	paths := map[string]bool{}
	for _, service := range []grpc.ServiceDesc{
		saysov1.GateService_ServiceDesc, saysov1.ApprovalService_ServiceDesc, saysov1.DecisionService_ServiceDesc,
		saysov1.PolicyService_ServiceDesc, saysov1.TokenService_ServiceDesc,
	} {
		for _, m := range service.Methods {
			paths["/"+service.ServiceName+"/"+m.MethodName] = false
		}
		for _, m := range service.Streams {
			paths["/"+service.ServiceName+"/"+m.StreamName] = true
		}
	}
	return paths
}

func TestOversizedAndNestedInput(t *testing.T) {
	srv := rig.Start(t, rig.Options{})
	conn, bearer := srv.Conn(srv.AdminToken), "Bearer "+srv.AdminToken
	huge, nested := strings.Repeat("x", 32<<20), strings.Repeat(`{"a":[`, 100_000)+strings.Repeat("]}", 100_000)
	// Like curl, this client asks before it sends a large body.
	polite := &http.Client{Transport: &http.Transport{ExpectContinueTimeout: testenv.Patience}}

	for path, watch := range methods() {
		if err := conn.Invoke(t.Context(), path, request("Write", huge), &saysov1.CheckCallResponse{}, grpc.MaxCallSendMsgSize(64<<20)); status.Code(err) != codes.ResourceExhausted {
			t.Errorf("%s with 32 MB: %v", path, err)
		}
		contentType, deep := "application/json", nested
		if watch {
			contentType, deep = "application/connect+json", string(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(nested))))+nested
		}
		headers := []string{"Authorization", bearer, "Content-Type", contentType, "Expect", "100-continue"}
		if code, body := send(t, polite, http.MethodPost, srv.URL+path, huge, headers...); code != http.StatusRequestEntityTooLarge {
			t.Errorf("%s with 32 MB of JSON: %d %.200s", path, code, body)
		}
		if code, body := send(t, polite, http.MethodPost, srv.URL+path, deep, headers...); !strings.Contains(body, "invalid_argument") {
			t.Errorf("%s with nested JSON: %d %.200q", path, code, body)
		}
	}
	if code, _ := send(t, plain, http.MethodGet, srv.URL+"/", "", "Cookie", huge[:100<<10]); code != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("a large header: %d", code)
	}
	if code, _ := send(t, plain, http.MethodPost, srv.URL+"/auth/session", nested[:100<<10]); code != http.StatusBadRequest {
		t.Errorf("a nested sign-in: %d", code)
	}

	// Within the transport's limits, it is for the rules to refuse what they cannot take in.
	gate := saysov1.NewGateServiceClient(conn)
	for name, arguments := range map[string]string{
		"nested arguments": nested,
		"nested shell":     `{"command": "` + strings.Repeat("$(", 200_000) + strings.Repeat(")", 200_000) + `"}`,
		"many commands":    `{"command": "` + strings.Repeat("a;", 2<<20) + `"}`,
		"many values":      `{"list": [` + strings.Repeat("0,", 4<<20) + `0]}`,
	} {
		req := request("Bash", arguments)
		req.Wait = durationpb.New(0)
		if resp, err := gate.CheckCall(t.Context(), req); resp.GetDecision().GetVerdict() != saysov1.Verdict_VERDICT_DENY && status.Code(err) != codes.InvalidArgument {
			t.Errorf("%s: %.300v, %v", name, resp, err)
		}
		if resp, err := saysov1.NewPolicyServiceClient(conn).Explain(t.Context(), &saysov1.ExplainRequest{Call: req.GetCall()}); err != nil || resp.GetDecision().GetVerdict() == saysov1.Verdict_VERDICT_ALLOW {
			t.Errorf("explaining %s: %.300v, %v", name, resp, err)
		}
	}
	wantPeakUnder(t, srv, 400)
}

func TestManyLargeWritesAtOnce(t *testing.T) {
	srv := rig.Start(t, rig.Options{Args: []string{"--config", write(t, "max_in_flight: 16MiB")}})
	gate := saysov1.NewGateServiceClient(srv.Conn(srv.Token("agent", "writer")))
	req := request("Write", `{"file_path": "/work/app/data.txt", "content": "`+strings.Repeat(`a line of text here\n`, 5<<20/20)+`"}`)
	req.Wait = durationpb.New(0)
	var wg sync.WaitGroup
	for range 32 {
		wg.Go(func() {
			resp, err := gate.CheckCall(t.Context(), req)
			for status.Code(err) == codes.Unavailable && srv.Running() { // it queued for too long
				resp, err = gate.CheckCall(t.Context(), req)
			}
			if resp.GetDecision().GetVerdict() != saysov1.Verdict_VERDICT_ALLOW {
				t.Errorf("a 5 MB write: %.300v, %v", resp, err)
			}
		})
	}
	wg.Wait()
	wantPeakUnder(t, srv, 500) // judging copies a call several times, so all 32 at once would take over a gigabyte
	testenv.Eventually(t, "all bytes to be given back", func() bool {
		_, metrics := send(t, plain, http.MethodGet, srv.URL+"/metrics", "")
		return strings.Contains(metrics, "sayso_request_bytes_in_flight 0\n")
	})
}

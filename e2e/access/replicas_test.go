//go:build e2e

package access

import (
	"net/http"
	"testing"

	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

func TestReplicas(t *testing.T) {
	redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
	one, two := rig.Start(t, rig.Options{Redis: redis.URL}), rig.Start(t, rig.Options{Redis: redis.URL})

	t.Run("a revocation reaches the other", func(t *testing.T) {
		tokens := saysov1.NewTokenServiceClient(two.Conn(one.Token("agent", "brief")))
		me := must(tokens.Whoami(t.Context(), &saysov1.WhoamiRequest{}))(t)
		one.As(one.AdminToken).Sayso("token", "revoke", me.GetToken().GetId())
		testenv.Eventually(t, "the other replica to refuse the token", func() bool {
			_, err := tokens.Whoami(t.Context(), &saysov1.WhoamiRequest{})
			return status.Code(err) == codes.Unauthenticated
		})
	})

	t.Run("a waiting call moves on from one that drains", func(t *testing.T) {
		agent := must(sayso.Dial(sayso.Config{Addr: one.Addr + "," + two.Addr, Token: one.Token("agent", "patient")}))(t)
		defer agent.Close()
		watch := must(saysov1.NewApprovalServiceClient(two.Conn(two.AdminToken)).Watch(t.Context(), &saysov1.ApprovalServiceWatchRequest{}))(t)
		decided := make(chan sayso.Decision, 1)
		go func() {
			decided <- agent.CheckCall(t.Context(), sayso.Call{Tool: "unheard_of", Cwd: "/work/app"}, sayso.Options{})
		}()
		var pending *saysov1.Approval
		for pending == nil {
			pending = must(watch.Recv())(t).GetApproval()
		}
		one.Stop()
		two.As(two.AdminToken).Sayso("approvals", "approve", pending.GetId())
		if d := <-decided; d.Detail.GetVerdict() != saysov1.Verdict_VERDICT_ALLOW {
			t.Errorf("got %+v", d)
		}
	})

	await := func(wantHTTP int, wantGRPC healthpb.HealthCheckResponse_ServingStatus) {
		health := healthpb.NewHealthClient(two.Conn("none"))
		testenv.Eventually(t, "readiness to follow the store", func() bool {
			code, _ := send(t, plain, http.MethodGet, two.URL+"/readyz", "")
			return code == wantHTTP && must(health.Check(t.Context(), &healthpb.HealthCheckRequest{}))(t).GetStatus() == wantGRPC
		})
		if code, _ := send(t, plain, http.MethodGet, two.URL+"/healthz", ""); code != http.StatusOK {
			t.Errorf("liveness gave %d", code)
		}
	}
	redis.Kill()
	await(http.StatusServiceUnavailable, healthpb.HealthCheckResponse_NOT_SERVING)
	redis.Restart()
	await(http.StatusOK, healthpb.HealthCheckResponse_SERVING)
}

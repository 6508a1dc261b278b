package server_test

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/sayso-gate/sayso/clients/bridge/verifiers"
	"github.com/sayso-gate/sayso/clients/proxy"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/servertest"
)

// admitted says who gets past the door of each method. A new method needs a line here, and so a moment's thought.
var admitted = map[string]string{
	"grpc.health.v1.Health.Check":                                   "admin agent approver enroller nobody stranger viewer",
	"grpc.health.v1.Health.List":                                    "admin agent approver enroller nobody stranger viewer",
	"grpc.health.v1.Health.Watch":                                   "admin agent approver enroller nobody stranger viewer",
	"grpc.reflection.v1.ServerReflection.ServerReflectionInfo":      "admin agent approver enroller viewer",
	"grpc.reflection.v1alpha.ServerReflection.ServerReflectionInfo": "admin agent approver enroller viewer",

	"sayso.v1.GateService.CheckCall":    "admin agent",
	"sayso.v1.GateService.CheckResult":  "admin agent",
	"sayso.v1.GateService.Cancel":       "admin agent",
	"sayso.v1.GateService.CollectNotes": "admin agent",
	"sayso.v1.GateService.OpenSession":  "admin agent",
	"sayso.v1.GateService.CloseSession": "admin agent",

	"sayso.v1.ApprovalService.List":        "admin approver",
	"sayso.v1.ApprovalService.Get":         "admin approver",
	"sayso.v1.ApprovalService.Watch":       "admin approver",
	"sayso.v1.ApprovalService.Hold":        "admin approver",
	"sayso.v1.ApprovalService.Resolve":     "admin approver",
	"sayso.v1.ApprovalService.ListGrants":  "admin approver",
	"sayso.v1.ApprovalService.RevokeGrant": "admin approver",
	"sayso.v1.ApprovalService.Pause":       "admin approver",

	"sayso.v1.DecisionService.List":   "admin approver viewer",
	"sayso.v1.DecisionService.Get":    "admin approver viewer",
	"sayso.v1.DecisionService.Watch":  "admin approver viewer",
	"sayso.v1.DecisionService.Stats":  "admin approver viewer",
	"sayso.v1.DecisionService.Report": "admin approver viewer",
	"sayso.v1.DecisionService.Verify": "admin viewer",

	"sayso.v1.PolicyService.Get":     "admin approver viewer",
	"sayso.v1.PolicyService.Suggest": "admin approver viewer",
	"sayso.v1.PolicyService.Explain": "admin approver viewer",

	"sayso.v1.TokenService.Create":       "admin approver enroller",
	"sayso.v1.TokenService.List":         "admin approver enroller",
	"sayso.v1.TokenService.Revoke":       "admin approver enroller",
	"sayso.v1.TokenService.Whoami":       "admin agent approver enroller viewer",
	"sayso.v1.TokenService.CreateSignIn": "admin approver viewer",
}

// testEveryMethodWithEveryRole walks what the server itself says that it serves, over gRPC and as JSON.
func testEveryMethodWithEveryRole(t *testing.T, srv *servertest.Server) {
	secrets := map[string]string{"nobody": "", "stranger": "sayso_aaaaaaaaaaaa_aaaaaaaaaaaaaaaaaaaaaaaaaa"}
	for number, name := range saysov1.Role_name {
		if role := strings.ToLower(strings.TrimPrefix(name, "ROLE_")); number != 0 {
			secrets[role] = srv.Token(saysov1.Role(number), &saysov1.Caller{Name: role, User: role})
		}
	}
	conns := map[string]*grpc.ClientConn{}
	for role, secret := range secrets {
		conns[role] = srv.Conn(secret)
	}
	methods := served(t, conns["agent"])
	if len(methods) != len(admitted) {
		t.Errorf("the server has %d methods and the table %d", len(methods), len(admitted))
	}
	for _, method := range methods {
		path := "/" + string(method.Parent().FullName()) + "/" + string(method.Name())
		var overGRPC, overJSON []string
		for _, role := range slices.Sorted(maps.Keys(secrets)) {
			switch code := knock(t, conns[role], path); code {
			case codes.Unauthenticated, codes.PermissionDenied:
			case codes.Internal, codes.Unavailable:
				t.Errorf("%s as %s: an empty request gives %v", path, role, code)
			default:
				overGRPC = append(overGRPC, role)
			}
			if code := knockJSON(t, srv.URL+path, secrets[role], method); code != http.StatusUnauthorized && code != http.StatusForbidden {
				overJSON = append(overJSON, role)
			}
		}
		want := admitted[string(method.FullName())]
		if got := strings.Join(overGRPC, " "); got != want || want == "" {
			t.Errorf("%s admits %q, and the table says %q", path, got, want)
		}
		if got := strings.Join(overJSON, " "); got != want && strings.HasPrefix(path, "/sayso.") {
			t.Errorf("%s as JSON admits %q, and the table says %q", path, got, want)
		}
	}

	// An adapter has no credential of its own, so it admits whom the gate does.
	gate := must(sayso.Dial(sayso.Config{Addr: srv.Addr}))(t)
	defer gate.Close()
	for route, handler := range map[string]http.Handler{"/tool": verifiers.Handler(gate), "/mcp": proxy.PromptTool(gate)} {
		var roles []string
		for _, role := range slices.Sorted(maps.Keys(secrets)) {
			req, resp := httptest.NewRequest(http.MethodPost, route, strings.NewReader("{}")), httptest.NewRecorder()
			req.Header.Set("Authorization", "Bearer "+secrets[role])
			if handler.ServeHTTP(resp, req); resp.Code != http.StatusUnauthorized && resp.Code != http.StatusForbidden {
				roles = append(roles, role)
			}
		}
		if got := strings.Join(roles, " "); got != "admin agent" {
			t.Errorf("%s admits %q", route, got)
		}
	}
}

func served(t *testing.T, conn *grpc.ClientConn) (methods []protoreflect.MethodDescriptor) {
	stream := must(reflectionpb.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context()))(t)
	check(t, stream.Send(&reflectionpb.ServerReflectionRequest{MessageRequest: &reflectionpb.ServerReflectionRequest_ListServices{}}))
	for _, service := range must(stream.Recv())(t).GetListServicesResponse().GetService() {
		list := must(protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.GetName())))(t).(protoreflect.ServiceDescriptor).Methods()
		for i := range list.Len() {
			methods = append(methods, list.Get(i))
		}
	}
	return methods
}

// knock sends an empty message to any kind of method, and returns the code of the first answer.
func knock(t *testing.T, conn *grpc.ClientConn, path string) codes.Code {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream := must(conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, path))(t)
	check(t, stream.SendMsg(&emptypb.Empty{}))
	return status.Code(stream.RecvMsg(&emptypb.Empty{}))
}

func knockJSON(t *testing.T, url, secret string, method protoreflect.MethodDescriptor) int {
	contentType, body := "application/json", "{}"
	if method.IsStreamingServer() {
		contentType, body = "application/connect+json", envelope(body)
	}
	resp := post(t, url, secret, contentType, strings.NewReader(body))
	defer resp.Body.Close()
	return resp.StatusCode
}

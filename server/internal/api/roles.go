package api

import (
	"slices"
	"strings"

	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionalphapb "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

const (
	agent    = saysov1.Role_ROLE_AGENT
	approver = saysov1.Role_ROLE_APPROVER
	viewer   = saysov1.Role_ROLE_VIEWER
	admin    = saysov1.Role_ROLE_ADMIN
	enroller = saysov1.Role_ROLE_ENROLLER
)

// access says who may call a method. The zero value admits nobody.
type access struct {
	public bool // no token is needed
	roles  []saysov1.Role
}

func only(roles ...saysov1.Role) access { return access{roles: roles} }

// accessTo returns who may call a method. Which rows they then see is for the services to say.
func accessTo(method string) access {
	switch method {
	case healthpb.Health_Check_FullMethodName,
		healthpb.Health_List_FullMethodName,
		healthpb.Health_Watch_FullMethodName:
		return access{public: true}

	case saysov1.TokenService_Whoami_FullMethodName,
		reflectionpb.ServerReflection_ServerReflectionInfo_FullMethodName,
		reflectionalphapb.ServerReflection_ServerReflectionInfo_FullMethodName:
		return only(agent, approver, viewer, enroller, admin)

	case saysov1.GateService_CheckCall_FullMethodName,
		saysov1.GateService_CheckResult_FullMethodName,
		saysov1.GateService_Cancel_FullMethodName,
		saysov1.GateService_CollectNotes_FullMethodName,
		saysov1.GateService_OpenSession_FullMethodName,
		saysov1.GateService_CloseSession_FullMethodName:
		return only(agent, admin)

	case saysov1.ApprovalService_List_FullMethodName,
		saysov1.ApprovalService_Get_FullMethodName,
		saysov1.ApprovalService_Watch_FullMethodName,
		saysov1.ApprovalService_Hold_FullMethodName,
		saysov1.ApprovalService_Resolve_FullMethodName,
		saysov1.ApprovalService_ListGrants_FullMethodName,
		saysov1.ApprovalService_RevokeGrant_FullMethodName,
		saysov1.ApprovalService_Pause_FullMethodName:
		return only(approver, admin)

	case saysov1.DecisionService_List_FullMethodName,
		saysov1.DecisionService_Get_FullMethodName,
		saysov1.DecisionService_Watch_FullMethodName,
		saysov1.DecisionService_Stats_FullMethodName,
		saysov1.DecisionService_Report_FullMethodName,
		saysov1.PolicyService_Suggest_FullMethodName,
		saysov1.PolicyService_Get_FullMethodName,
		saysov1.PolicyService_Explain_FullMethodName,
		saysov1.TokenService_CreateSignIn_FullMethodName:
		return only(viewer, approver, admin)

	case saysov1.DecisionService_Verify_FullMethodName:
		return only(viewer, admin)

	case saysov1.TokenService_Create_FullMethodName,
		saysov1.TokenService_List_FullMethodName,
		saysov1.TokenService_Revoke_FullMethodName:
		return only(approver, enroller, admin)
	}
	return access{}
}

func (a access) permit(method string, token *saysov1.Token) error {
	if slices.Contains(a.roles, token.GetRole()) {
		return nil
	}
	var names []string
	for _, role := range a.roles {
		names = append(names, auth.RoleName(role))
	}
	return fault.Forbidden.Errorf("this token has the role %s, and %s is for: %s",
		auth.RoleName(token.GetRole()), method[strings.LastIndex(method, ".")+1:], strings.Join(names, ", "))
}

package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/home"
)

// answerWithin bounds a request that needs no person.
const answerWithin = 30 * time.Second

// A Server is a gate that has accepted a login.
type Server struct {
	Login  home.Login
	Who    *saysov1.WhoamiResponse
	client *sayso.Client
}

// Connect presents a login to its server. The caller closes the result. An error keeps its gRPC status.
func Connect(ctx context.Context, login home.Login) (*Server, error) {
	client, err := sayso.Dial(sayso.Config{
		Addr: login.Addr, Token: login.Token,
		TLS: login.TLS, CAFile: login.CAFile, CertFile: login.CertFile, KeyFile: login.KeyFile,
	})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(ctx, answerWithin)
	defer stop()
	who, err := saysov1.NewTokenServiceClient(client.Conn()).Whoami(ctx, &saysov1.WhoamiRequest{})
	if err != nil {
		client.Close()
		return nil, client.Explain(err)
	}
	login.Addr, login.Dashboard = client.Addr(), who.GetHttpUrl()
	return &Server{Login: login, Who: who, client: client}, nil
}

// Unreachable reports whether an error of [Connect] says that no server answered.
func Unreachable(err error) bool { return status.Code(err) == codes.Unavailable }

// Close ends the connection.
func (s *Server) Close() error { return s.client.Close() }

func (s *Server) role() saysov1.Role { return s.Who.GetToken().GetRole() }

// IsPerson reports whether the login is one that can answer questions.
func (s *Server) IsPerson() bool {
	return s.role() == saysov1.Role_ROLE_APPROVER || s.role() == saysov1.Role_ROLE_ADMIN
}

// Enrol stores an agent token for a harness, unless the one that is stored works on this server.
// It reports whether it stored one.
func (s *Server) Enrol(ctx context.Context, h Harness) (bool, error) {
	if stored, err := home.LoadLogin(string(h)); err == nil && s.holds(ctx, stored) {
		return false, nil
	}
	login := s.Login
	if s.role() != saysov1.Role_ROLE_AGENT {
		minted, err := s.mint(ctx, h, nil)
		if err != nil {
			return false, err
		}
		login.Token = minted.GetSecret()
	}
	return true, home.SaveLogin(string(h), login)
}

// holds reports whether a stored login is a working agent token of this server, and the one to keep.
func (s *Server) holds(ctx context.Context, stored home.Login) bool {
	want := s.Login
	want.Dashboard = stored.Dashboard
	if s.role() != saysov1.Role_ROLE_AGENT {
		want.Token = stored.Token
	}
	if stored != want {
		return false
	}
	agent, err := Connect(ctx, stored)
	if err != nil {
		return false
	}
	defer agent.Close()
	expires := agent.Who.GetToken().GetExpires()
	return agent.role() == saysov1.Role_ROLE_AGENT && (expires == nil || time.Until(expires.AsTime()) > renewWithin)
}

// renewWithin is how close to its expiry a token is replaced by set-up, and warned of by the doctor.
const renewWithin = 7 * 24 * time.Hour

// mint makes an agent token that belongs to the same person and groups as the login.
func (s *Server) mint(ctx context.Context, h Harness, ttl *durationpb.Duration) (*saysov1.CreateResponse, error) {
	ctx, stop := context.WithTimeout(ctx, answerWithin)
	defer stop()
	me := s.Who.GetToken().GetCaller()
	minted, err := saysov1.NewTokenServiceClient(s.client.Conn()).Create(ctx, &saysov1.CreateRequest{
		Role: saysov1.Role_ROLE_AGENT, Ttl: ttl,
		Caller: &saysov1.Caller{Name: string(h), User: me.GetUser(), Groups: me.GetGroups()},
	})
	if err != nil {
		return nil, fmt.Errorf("minting a token for %s: %w", h, s.client.Explain(err))
	}
	return minted, nil
}

func (s *Server) revoke(ctx context.Context, id string) error {
	ctx, stop := context.WithTimeout(ctx, answerWithin)
	defer stop()
	_, err := saysov1.NewTokenServiceClient(s.client.Conn()).Revoke(ctx, &saysov1.RevokeRequest{Id: id})
	return s.client.Explain(err)
}

// Revoke ends a harness's stored token, with the authority of a person's login. Having none stored is no error.
func Revoke(ctx context.Context, h Harness, person home.Login) error {
	stored, err := home.LoadLogin(string(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if cmp.Or(stored.Addr, sayso.DefaultAddr) != cmp.Or(person.Addr, sayso.DefaultAddr) {
		return fmt.Errorf("you are not signed in to %s", stored.Addr)
	}
	agent, err := Connect(ctx, stored)
	if err != nil {
		return err
	}
	defer agent.Close()
	server, err := Connect(ctx, person)
	if err != nil {
		return err
	}
	defer server.Close()
	// A token that was handed to set-up, and not minted by it, may be in use elsewhere.
	if agent.Who.GetToken().GetIssuer() != server.Who.GetToken().GetId() {
		return errors.New("somebody else minted it")
	}
	return server.revoke(ctx, agent.Who.GetToken().GetId())
}

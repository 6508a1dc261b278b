package auth

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	maxName   = 256 // bytes in a name, a user or a group
	maxGroups = 256
	// maxOIDCMint bounds the agent tokens of a person who signed in through OIDC, since the provider
	// does not tell us when that person leaves.
	maxOIDCMint = 30 * 24 * time.Hour
)

// Create mints a token. An admin may mint any; others get what [narrow] leaves of their request.
func (t *Tokens) Create(ctx context.Context, by *saysov1.Token, req *saysov1.CreateRequest) (*saysov1.CreateResponse, error) {
	if err := validate(req); err != nil {
		return nil, err
	}
	now := t.store.Now()
	token := &saysov1.Token{
		Role: req.GetRole(),
		Caller: &saysov1.Caller{
			Name:   req.GetCaller().GetName(),
			User:   req.GetCaller().GetUser(),
			Groups: slices.Compact(slices.Sorted(slices.Values(req.GetCaller().GetGroups()))),
		},
		Created: timestamppb.New(now),
		Trusted: req.GetTrusted(),
		Issuer:  by.GetId(),
	}
	if req.GetTtl() != nil {
		token.Expires = timestamppb.New(now.Add(req.GetTtl().AsDuration()))
	}
	if by.GetRole() != saysov1.Role_ROLE_ADMIN {
		if err := narrow(token, by, now); err != nil {
			return nil, err
		}
	}
	indexes := []string{indexAll, indexIssuer + by.GetId()}
	if isPerson(token) {
		indexes = append(indexes, indexPeople)
	}
	secret, err := t.mint(ctx, &record{token: token}, indexes...)
	if err != nil {
		return nil, err
	}
	return &saysov1.CreateResponse{Token: token, Secret: secret}, nil
}

// mint gives the record's token an id and a secret, and stores it.
func (t *Tokens) mint(ctx context.Context, r *record, indexes ...string) (secret string, err error) {
	secret = NewSecret()
	r.Kind, r.token.Id = kindToken, strings.Clone(idOf(secret))
	r.setSecret(secret)
	if r.token.GetExpires() != nil {
		r.Expires = r.token.GetExpires().AsTime()
	}
	put, err := r.put(r.token.GetId(), indexes...)
	if err != nil {
		return "", err
	}
	if isPerson(r.token) {
		err = t.announce(ctx, put)
	} else {
		_, err = t.store.Write(ctx, store.Write{Puts: []store.Put{put}})
	}
	if err != nil {
		return "", storeAway(err)
	}
	return secret, nil
}

func isPerson(token *saysov1.Token) bool {
	return token.GetRole() == saysov1.Role_ROLE_APPROVER || token.GetRole() == saysov1.Role_ROLE_ADMIN
}

// narrow holds a token within the powers of the approver or enroller who mints it. An agent is its name and
// its user, so one of the two always comes from the minter: nobody can mint another's agent.
func narrow(token, by *saysov1.Token, now time.Time) error {
	minter, caller := by.GetCaller(), token.GetCaller()
	user := minter.GetUser()
	switch {
	case by.GetRole() != saysov1.Role_ROLE_APPROVER && by.GetRole() != saysov1.Role_ROLE_ENROLLER:
		return fault.Forbidden.Errorf("a token with the role %s cannot mint tokens", RoleName(by.GetRole()))
	case token.GetRole() != saysov1.Role_ROLE_AGENT:
		return fault.Forbidden.Errorf("only an admin can mint a token with the role %s", RoleName(token.GetRole()))
	case token.GetTrusted():
		return fault.Forbidden.Errorf("only an admin can mint a trusted token")
	case user == "" && by.GetRole() == saysov1.Role_ROLE_APPROVER:
		user = minter.GetName()
	case user == "":
		// No person stands behind this enroller, so its agents have no user and carry its name instead.
		prefix := minter.GetName() + "/"
		caller.Name = prefix + strings.TrimPrefix(caller.GetName(), prefix)
	}
	if caller.GetUser() != "" && caller.GetUser() != user {
		return fault.Forbidden.Errorf("only an admin can mint a token for the user %q: leave the user out", caller.GetUser())
	}
	caller.User = user
	for _, group := range caller.GetGroups() {
		if !slices.Contains(minter.GetGroups(), group) {
			return fault.Forbidden.Errorf("you are not in the group %q, so you cannot give it to an agent", group)
		}
	}
	limit := by.GetExpires()
	if strings.HasPrefix(by.GetId(), oidcPrefix) {
		limit = timestamppb.New(now.Add(maxOIDCMint))
	}
	token.Expires = earlier(token.GetExpires(), limit)
	return nil
}

// earlier returns the earlier of two expiries, where nil means never.
func earlier(a, b *timestamppb.Timestamp) *timestamppb.Timestamp {
	if a == nil || b != nil && b.AsTime().Before(a.AsTime()) {
		return b
	}
	return a
}

func validate(req *saysov1.CreateRequest) error {
	role := req.GetRole()
	switch {
	case role == saysov1.Role_ROLE_UNSPECIFIED || saysov1.Role_name[int32(role)] == "":
		return fault.Invalid.Errorf("a token needs a role: agent, approver, viewer, admin or enroller")
	case req.GetTtl() != nil && (!req.GetTtl().IsValid() || req.GetTtl().AsDuration() <= 0):
		return fault.Invalid.Errorf("a token's lifetime must be positive: leave it out for one that lasts until it is revoked")
	case req.GetTrusted() && (role == saysov1.Role_ROLE_VIEWER || role == saysov1.Role_ROLE_ENROLLER):
		return fault.Invalid.Errorf("a token with the role %s acts for nobody, so it cannot be trusted", RoleName(role))
	case role == saysov1.Role_ROLE_ENROLLER && strings.Contains(req.GetCaller().GetName(), "/"):
		return fault.Invalid.Errorf(`an enroller's name cannot hold "/", which separates it from the names of its agents`)
	}
	return validateCaller(req.GetCaller())
}

func validateCaller(c *saysov1.Caller) error {
	if len(c.GetGroups()) > maxGroups {
		return fault.Invalid.Errorf("a token can have %d groups, not %d", maxGroups, len(c.GetGroups()))
	}
	if err := validateWord("name", c.GetName()); err != nil {
		return err
	}
	if c.GetUser() != "" {
		if err := validateWord("user", c.GetUser()); err != nil {
			return err
		}
	}
	for _, group := range c.GetGroups() {
		if err := validateWord("group", group); err != nil {
			return err
		}
	}
	return nil
}

// validateWord refuses what would let one name pass for another on a card or in a log.
func validateWord(what, word string) error {
	switch {
	case word == "":
		return fault.Invalid.Errorf("a token's %s cannot be empty", what)
	case len(word) > maxName:
		return fault.Invalid.Errorf("a token's %s can have %d bytes, not %d", what, maxName, len(word))
	case !utf8.ValidString(word) || word != strings.TrimSpace(word) ||
		strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fault.Invalid.Errorf("the %s %+q has invisible characters, or a space at one end: remove them", what, word)
	}
	return nil
}

package web

import (
	"slices"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

// everyone stands, in a list of groups, for anybody whom the provider signs in.
const everyone = "*"

// Claims says how a provider's claims become a person and a role.
type Claims struct {
	// User and Groups name claims. Dots reach into an object.
	User, Groups string
	// The groups that give each role. The highest that applies is taken.
	Admins, Approvers, Viewers []string
}

func (c Claims) complete(claims map[string]any) bool {
	return claim(claims, c.User) != nil && claim(claims, c.Groups) != nil
}

func (c Claims) identify(claims map[string]any) (saysov1.Role, *saysov1.Caller, error) {
	user, _ := claim(claims, c.User).(string)
	if user == "" {
		return 0, nil, fault.Forbidden.Errorf("the identity provider sent no %q claim: check oidc.scopes and oidc.user_claim", c.User)
	}
	if verified := claims["email_verified"]; c.User == "email" && (verified == false || verified == "false") {
		return 0, nil, fault.Forbidden.Errorf("the identity provider has not verified the address %.100q", user)
	}
	person := &saysov1.Caller{Name: user, User: user, Groups: words(claim(claims, c.Groups))}
	in := func(groups []string) bool {
		return slices.ContainsFunc(groups, func(g string) bool { return g == everyone || slices.Contains(person.GetGroups(), g) })
	}
	switch {
	case in(c.Admins):
		return saysov1.Role_ROLE_ADMIN, person, nil
	case in(c.Approvers):
		return saysov1.Role_ROLE_APPROVER, person, nil
	case in(c.Viewers):
		return saysov1.Role_ROLE_VIEWER, person, nil
	}
	return 0, nil, fault.Forbidden.Errorf("%.100q is in none of the groups that may use this server: ask its admin", user)
}

// claim looks a name up whole first, since some providers name claims by URLs.
func claim(claims map[string]any, name string) any {
	if value, ok := claims[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := claims[first].(map[string]any); ok {
		return claim(inner, rest)
	}
	return nil
}

// words reads a claim that is one string or a list of them.
func words(value any) []string {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	var out []string
	for _, item := range list {
		if word, ok := item.(string); ok && word != "" {
			out = append(out, word)
		}
	}
	slices.Sort(out)
	return slices.Compact(out)
}

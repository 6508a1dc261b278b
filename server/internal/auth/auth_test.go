package auth_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
)

const (
	agent    = saysov1.Role_ROLE_AGENT
	approver = saysov1.Role_ROLE_APPROVER
	viewer   = saysov1.Role_ROLE_VIEWER
	admin    = saysov1.Role_ROLE_ADMIN
	enroller = saysov1.Role_ROLE_ENROLLER

	adminSecret = "0123456789abcdef0123456789abcdef"
)

// fixture is a register on a real store whose clock can be moved, and which can be taken away.
type fixture struct {
	store.Store
	tokens *auth.Tokens
	tb     testing.TB

	ahead, reads atomic.Int64
	away         atomic.Bool
	mu           sync.Mutex
	written      []byte
}

func newFixture(tb testing.TB) *fixture {
	f := &fixture{tb: tb}
	f.Store = must(sqlite.Open(tb.Context(), sqlite.Config{Dir: tb.TempDir()}))(tb)
	tb.Cleanup(func() { _ = f.Close() })
	f.tokens = must(auth.New(auth.Config{Store: f, AdminSecret: adminSecret}))(tb)
	return f
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func (f *fixture) Now() time.Time { return f.Store.Now().Add(time.Duration(f.ahead.Load())) }

func (f *fixture) Get(ctx context.Context, keys ...string) ([]store.Item, error) {
	if f.reads.Add(1); f.away.Load() {
		return nil, errors.New("connection refused")
	}
	return f.Store.Get(ctx, keys...)
}

func (f *fixture) Write(ctx context.Context, w store.Write) (store.Receipt, error) {
	f.mu.Lock()
	for _, put := range w.Puts {
		f.written = fmt.Appendf(f.written, "%s %s %s\n", put.Key, put.Value, put.Indexes)
	}
	f.mu.Unlock()
	return f.Store.Write(ctx, w)
}

func request(role saysov1.Role, name, user string, groups ...string) *saysov1.CreateRequest {
	return &saysov1.CreateRequest{Role: role, Caller: &saysov1.Caller{Name: name, User: user, Groups: groups}}
}

func lasting(req *saysov1.CreateRequest, ttl time.Duration) *saysov1.CreateRequest {
	req.Ttl = durationpb.New(ttl)
	return req
}

func trusted(req *saysov1.CreateRequest) *saysov1.CreateRequest {
	req.Trusted = true
	return req
}

func (f *fixture) mint(req *saysov1.CreateRequest) *saysov1.CreateResponse {
	f.tb.Helper()
	return must(f.tokens.Create(f.tb.Context(), f.tokens.Admin(), req))(f.tb)
}

func (f *fixture) revoke(token *saysov1.Token) {
	f.tb.Helper()
	must(f.tokens.Revoke(f.tb.Context(), f.tokens.Admin(), &saysov1.RevokeRequest{Id: token.GetId()}))(f.tb)
}

// want checks how authenticating a secret ends; the empty kind is success.
func (f *fixture) want(kind fault.Kind, what, secret string) {
	f.tb.Helper()
	if _, err := f.tokens.Authenticate(f.tb.Context(), secret); fault.KindOf(err) != kind || kind == "" && err != nil {
		f.tb.Errorf("%s: got %v, want %q", what, err, kind)
	}
}

func TestAuthenticate(t *testing.T) {
	f := newFixture(t)
	made := f.mint(lasting(request(agent, "ci", "approver-1", "sre"), time.Hour))
	secret := made.GetSecret()
	if diff := cmp.Diff(made.GetToken(), must(f.tokens.Authenticate(t.Context(), secret))(t), protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
	f.want("", "the first admin token", adminSecret)
	for _, wrong := range []string{
		"", "x", secret[:len(secret)-1], secret + "a", strings.ToUpper(secret), made.GetToken().GetId(), auth.NewSecret(),
		adminSecret[1:], "sayso_" + f.tokens.Admin().GetId() + "_", strings.Repeat("sayso_", 1<<16),
	} {
		f.want(fault.Unauthenticated, fmt.Sprintf("%.50q", wrong), wrong)
	}
	f.ahead.Add(int64(time.Hour))
	f.want(fault.Unauthenticated, "an expired token", secret)
	if err := f.tokens.Check(t.Context(), made.GetToken()); !errors.Is(err, fault.Unauthenticated) {
		t.Errorf("checking an expired token: %v", err)
	}
	if _, err := auth.New(auth.Config{Store: f, AdminSecret: adminSecret[1:]}); err == nil {
		t.Error("a short admin token was taken")
	}
}

func TestKnownTokensNeedNoStore(t *testing.T) {
	f := newFixture(t)
	known, unknown := f.mint(request(agent, "a", "")).GetSecret(), f.mint(request(agent, "b", "")).GetSecret()
	f.want("", "the first use", known)
	f.away.Store(true)
	reads := f.reads.Load()
	if allocs := testing.AllocsPerRun(100, func() { f.want("", "a later use", known) }); allocs > 0 || f.reads.Load() != reads {
		t.Errorf("a known token took %v allocations and %d reads", allocs, f.reads.Load()-reads)
	}
	f.want(fault.Unavailable, "a new token while the store is away", unknown)
}

func TestRevocationReachesOtherReplicas(t *testing.T) {
	f := newFixture(t)
	other := must(auth.New(auth.Config{Store: f}))(t)
	var wg sync.WaitGroup
	wg.Go(func() { other.Run(t.Context()) })
	t.Cleanup(wg.Wait)
	made := f.mint(request(agent, "ci", ""))
	must(other.Authenticate(t.Context(), made.GetSecret()))(t)
	f.want("", "before", made.GetSecret())
	f.revoke(made.GetToken())
	f.want(fault.Unauthenticated, "at once on the same replica", made.GetSecret())
	testenv.Eventually(t, "the other replica to notice", func() bool {
		return errors.Is(other.Check(t.Context(), made.GetToken()), fault.Unauthenticated)
	})
}

func TestMinting(t *testing.T) {
	f := newFixture(t)
	root := f.tokens.Admin()
	person := f.mint(request(approver, "laptop", "approver-1", "sre")).GetToken()
	nameOnly := f.mint(request(approver, "approver-2", "")).GetToken()
	ci := f.mint(request(enroller, "ci", "", "builds")).GetToken()
	for _, tc := range []struct {
		name string
		by   *saysov1.Token
		req  *saysov1.CreateRequest
		want string // the caller, or the kind of failure
	}{
		{"an admin mints anybody", root, request(admin, "x", "y", "b", "a", "b"), "x y [a b]"},
		{"a person's agent is theirs", person, request(agent, "codex", "", "sre"), "codex approver-1 [sre]"},
		{"so is that of a person with no user", nameOnly, request(agent, "codex", ""), "codex approver-2 []"},
		{"an enroller's agent bears its name", ci, request(agent, "codex", "", "builds"), "ci/codex  [builds]"},
		{"but only once", ci, request(agent, "ci/codex", ""), "ci/codex  []"},
		{"another's agent", person, request(agent, "codex", "approver-2"), "forbidden"},
		{"a person's agent, by an enroller", ci, request(agent, "codex", "approver-1"), "forbidden"},
		{"a foreign group", person, request(agent, "codex", "", "payments"), "forbidden"},
		{"a second approver", person, request(approver, "again", ""), "forbidden"},
		{"a trusted agent", person, trusted(request(agent, "bridge", "")), "forbidden"},
		{"by an agent", f.mint(request(agent, "a", "")).GetToken(), request(agent, "a", ""), "forbidden"},
		{"by a viewer", f.mint(request(viewer, "v", "")).GetToken(), request(agent, "a", ""), "forbidden"},
		{"an enroller inside another's names", root, request(enroller, "ci/x", ""), "invalid"},
		{"no role", root, request(0, "x", ""), "invalid"},
		{"an unknown role", root, request(99, "x", ""), "invalid"},
		{"no name", root, request(agent, "", ""), "invalid"},
		{"an invisible character", root, request(agent, "x", "approver\u200b-1"), "invalid"},
		{"a line break", root, request(agent, "x", "", "a\nb"), "invalid"},
		{"a long name", root, request(agent, strings.Repeat("x", 257), ""), "invalid"},
		{"a lifetime that is over", root, lasting(request(agent, "x", ""), -time.Second), "invalid"},
	} {
		resp, err := f.tokens.Create(t.Context(), tc.by, tc.req)
		got := string(fault.KindOf(err))
		if c := resp.GetToken().GetCaller(); err == nil {
			got = fmt.Sprint(c.GetName(), " ", c.GetUser(), " ", c.GetGroups())
		}
		if got != tc.want {
			t.Errorf("%s: got %q (%v), want %q", tc.name, got, err, tc.want)
		}
	}
}

func TestAMintedTokenExpiresWithItsMinter(t *testing.T) {
	f := newFixture(t)
	ci := f.mint(lasting(request(enroller, "ci", ""), time.Hour)).GetToken()
	forever := must(f.tokens.Create(t.Context(), ci, request(agent, "a", "")))(t)
	brief := must(f.tokens.Create(t.Context(), ci, lasting(request(agent, "b", ""), time.Minute)))(t)
	f.ahead.Add(int64(time.Minute))
	f.want("", "within the hour", forever.GetSecret())
	f.want(fault.Unauthenticated, "past its own minute", brief.GetSecret())
	f.ahead.Add(int64(time.Hour))
	f.want(fault.Unauthenticated, "past the hour", forever.GetSecret())
}

func TestPeopleManageOnlyWhatTheyMinted(t *testing.T) {
	f := newFixture(t)
	one, two := f.mint(request(approver, "approver-1", "")).GetToken(), f.mint(request(approver, "approver-2", "")).GetToken()
	mine := must(f.tokens.Create(t.Context(), one, request(agent, "codex", "")))(t)
	for by, want := range map[*saysov1.Token]int{one: 1, two: 0, f.tokens.Admin(): 4} {
		if got := must(f.tokens.List(t.Context(), by, nil))(t).GetTokens(); len(got) != want {
			t.Errorf("%v lists %v, want %d", by.GetCaller(), got, want)
		}
	}
	for _, tc := range []struct {
		by   *saysov1.Token
		id   string
		want fault.Kind
	}{
		{two, mine.GetToken().GetId(), fault.NotFound},
		{two, one.GetId(), fault.NotFound},
		{two, f.tokens.Admin().GetId(), fault.NotFound},
		{f.tokens.Admin(), f.tokens.Admin().GetId(), fault.Invalid},
		{one, mine.GetSecret(), fault.Invalid},
		{one, mine.GetToken().GetId(), ""},
		{one, mine.GetToken().GetId(), fault.NotFound},
		{two, two.GetId(), ""},
	} {
		_, err := f.tokens.Revoke(t.Context(), tc.by, &saysov1.RevokeRequest{Id: tc.id})
		if fault.KindOf(err) != tc.want || err != nil && strings.Contains(err.Error(), mine.GetSecret()) {
			t.Errorf("%v revoking %s: got %v, want %q", tc.by.GetCaller(), tc.id, err, tc.want)
		}
	}
}

func TestListPages(t *testing.T) {
	f := newFixture(t)
	var wg sync.WaitGroup
	for range 501 {
		wg.Go(func() {
			if _, err := f.tokens.Create(t.Context(), f.tokens.Admin(), request(agent, "a", "")); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	first := must(f.tokens.List(t.Context(), f.tokens.Admin(), nil))(t)
	rest := must(f.tokens.List(t.Context(), f.tokens.Admin(), &saysov1.TokenServiceListRequest{Page: first.GetNextPage()}))(t)
	if len(first.GetTokens()) != 501 || len(rest.GetTokens()) != 1 || rest.GetNextPage() != "" {
		t.Errorf("pages of %d and %d tokens, then %q", len(first.GetTokens()), len(rest.GetTokens()), rest.GetNextPage())
	}
}

func TestSessionTokens(t *testing.T) {
	f := newFixture(t)
	bridge, other := f.mint(trusted(request(agent, "bridge", ""))).GetToken(), f.mint(request(agent, "other", "")).GetToken()
	first := must(f.tokens.CreateForSession(t.Context(), bridge, "s1", time.Hour))(t)
	second := must(f.tokens.CreateForSession(t.Context(), bridge, "s2", time.Hour))(t)
	if got := must(f.tokens.Authenticate(t.Context(), first))(t); got.GetTrusted() || got.GetSessionId() != "s1" || got.GetCaller().GetName() != "bridge" {
		t.Errorf("the session's token is %v", got)
	}
	if err := errors.Join(f.tokens.RevokeSession(t.Context(), bridge.GetCaller(), "s1"), f.tokens.RevokeSession(t.Context(), other.GetCaller(), "s2")); err != nil {
		t.Fatal(err)
	}
	f.want(fault.Unauthenticated, "a closed session", first)
	f.want("", "a session that another agent tried to close", second)
	f.revoke(bridge)
	f.want(fault.Unauthenticated, "a session of a revoked agent", second)
}

func TestPeople(t *testing.T) {
	f := newFixture(t)
	check := func(want string) {
		t.Helper()
		tokens, open, err := f.tokens.People(t.Context())
		if got := fmt.Sprint(len(tokens), open, err); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	f.mint(trusted(request(agent, "bridge", "")))
	f.mint(request(viewer, "screen", ""))
	check("1 false <nil>")
	person := f.mint(request(approver, "approver-1", "")).GetToken()
	check("2 false <nil>")
	f.mint(lasting(trusted(request(approver, "chat", "")), time.Hour))
	check("3 true <nil>")
	f.ahead.Add(int64(time.Hour))
	check("2 false <nil>")
	f.revoke(person)
	check("1 false <nil>")
}

func TestASignInCodeWorksOnce(t *testing.T) {
	f := newFixture(t)
	code := must(f.tokens.CreateCode(t.Context(), f.tokens.Admin()))(t)
	f.want(fault.Unauthenticated, "a code as a token", code)
	var wins atomic.Int64
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			if _, err := f.tokens.Redeem(t.Context(), code); err == nil {
				wins.Add(1)
			}
		})
	}
	if wg.Wait(); wins.Load() != 1 {
		t.Errorf("the code worked %d times", wins.Load())
	}
	late := must(f.tokens.CreateCode(t.Context(), f.tokens.Admin()))(t)
	f.ahead.Add(int64(auth.CodeLifetime))
	for _, bad := range []string{late, f.mint(request(approver, "approver-1", "")).GetSecret()} {
		if _, err := f.tokens.Redeem(t.Context(), bad); !errors.Is(err, fault.Unauthenticated) {
			t.Errorf("redeeming an old code or a token: %v", err)
		}
	}
}

func TestBrowserSessionsEndWithTheirToken(t *testing.T) {
	f := newFixture(t)
	admit := func(groups ...string) *saysov1.Token {
		return must(f.tokens.Admit(t.Context(), "issuer", "subject", approver, request(0, "approver-1", "", groups...).GetCaller(), time.Hour))(t)
	}
	session := must(f.tokens.SignIn(t.Context(), admit("sre")))(t)
	f.want(fault.Unauthenticated, "the cookie alone", session.Cookie)
	person := admit()
	if got := must(f.tokens.Authenticate(t.Context(), session.Cookie+session.Key))(t); len(got.GetCaller().GetGroups()) > 0 {
		t.Errorf("an earlier session kept a group that the person has lost: %v", got)
	}
	f.revoke(person)
	admit()
	f.want(fault.Unauthenticated, "a revoked session after a new sign-in", session.Cookie+session.Key)

	session = must(f.tokens.SignIn(t.Context(), f.tokens.Admin()))(t)
	f.want("", "the admin's session", session.Cookie+session.Key)
	f.tokens = must(auth.New(auth.Config{Store: f, AdminSecret: adminSecret + "2"}))(t)
	f.want(fault.Unauthenticated, "the admin's session after a change of the token", session.Cookie+session.Key)
}

func TestNoSecretIsStored(t *testing.T) {
	f := newFixture(t)
	made := f.mint(request(approver, "approver-1", ""))
	session := must(f.tokens.SignIn(t.Context(), made.GetToken()))(t)
	code := must(f.tokens.CreateCode(t.Context(), f.tokens.Admin()))(t)
	if !bytes.Contains(f.written, []byte(made.GetToken().GetId())) {
		t.Fatal("the writes were not seen")
	}
	for _, secret := range []string{adminSecret, made.GetSecret(), session.Cookie, session.Key, code} {
		if bytes.Contains(f.written, []byte(secret[len(secret)-20:])) {
			t.Errorf("the store holds %s", secret)
		}
	}
}

func TestBearer(t *testing.T) {
	for header, want := range map[string]string{"Bearer x": "x", "bearer  x\r": "x", "Basic x": "", "x": "", "": ""} {
		if got := auth.Bearer(header); got != want {
			t.Errorf("Bearer(%q) = %q, want %q", header, got, want)
		}
	}
}

func BenchmarkAuthenticate(b *testing.B) {
	f := newFixture(b)
	secret := f.mint(request(agent, "ci", "")).GetSecret()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := f.tokens.Authenticate(b.Context(), secret); err != nil {
			b.Fatal(err)
		}
	}
}

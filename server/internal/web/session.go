package web

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/api"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

const (
	// keyHeader carries the half of a browser session's secret that is not in the cookie.
	keyHeader = "Sayso-Key"

	maxSignInBody = 4 << 10
	signInTimeout = 30 * time.Second
)

// cookie returns a cookie that scripts cannot read. Its name holds the port, as browsers do not tell ports apart.
func (s *site) cookie(r *http.Request, name string) *http.Cookie {
	return &http.Cookie{
		Name:     "sayso_" + name + (&url.URL{Host: r.Host}).Port(),
		Path:     "/",
		HttpOnly: true,
		Secure:   r.TLS != nil || s.URL.Scheme == "https" && !strings.HasPrefix(r.Header.Get("Origin"), "http:"),
		SameSite: http.SameSiteStrictMode,
	}
}

// browserSecret joins the two halves of the request's browser session, or returns "".
func (s *site) browserSecret(r *http.Request) string {
	key := r.Header.Get(keyHeader)
	if key == "" || !s.sameOrigin(r) {
		return ""
	}
	cookie, err := r.Cookie(s.cookie(r, "session").Name)
	if err != nil {
		return ""
	}
	return cookie.Value + key
}

func (s *site) methods(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, map[string]bool{"oidc": s.OIDC != nil})
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	token, err := s.credential(w, r)
	if err != nil {
		api.WriteError(w, err)
		return
	}
	session, err := s.Tokens.SignIn(r.Context(), token)
	if err != nil {
		api.WriteError(w, err)
		return
	}
	s.Logger.Info("a browser signed in", "token_id", token.GetId(), "name", token.GetCaller().GetName(), "from", r.RemoteAddr)
	cookie := s.cookie(r, "session")
	cookie.Value, cookie.Expires = session.Cookie, session.Expires
	http.SetCookie(w, cookie)
	writeJSON(w, map[string]string{"key": session.Key})
}

// credential returns the token that a sign-in request proves.
func (s *site) credential(w http.ResponseWriter, r *http.Request) (*saysov1.Token, error) {
	// Only a writer that is not net/http's own lacks deadlines.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(signInTimeout))
	var body struct{ Token, Code string }
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxSignInBody)).Decode(&body)
	switch {
	case err != nil || (body.Token == "") == (body.Code == ""):
		return nil, fault.Invalid.Errorf(`send {"token": "..."} or {"code": "..."}, in at most %d bytes`, maxSignInBody)
	case body.Code != "":
		return s.Tokens.Redeem(r.Context(), strings.TrimSpace(body.Code))
	default:
		return s.Tokens.Authenticate(r.Context(), strings.TrimSpace(body.Token))
	}
}

func (s *site) signOut(w http.ResponseWriter, r *http.Request) {
	if err := s.Tokens.SignOut(r.Context(), s.browserSecret(r)); err != nil {
		api.WriteError(w, err)
		return
	}
	cookie := s.cookie(r, "session")
	cookie.MaxAge = -1
	http.SetCookie(w, cookie)
	writeJSON(w, struct{}{})
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // a failed write means that the caller has gone
}

package onecli

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/secret"
)

const (
	// session is the one session of each agent's credential requests. The gateway knows nothing of conversations.
	session = "onecli"
	maxID   = 100
	masked  = "[masked]"
)

// A row is one request that the gateway holds.
type row struct {
	ID, Method, URL, BodyPreview, ExpiresAt string

	Headers map[string]string
	Summary struct{ Action string }
	Agent   struct{ ID, ExternalID string }

	raw       json.RawMessage
	malformed bool
	// deadline is when the gateway denies by itself, by our clock.
	deadline time.Time
}

func parseRow(raw json.RawMessage) *row {
	r := &row{raw: raw}
	r.malformed = json.Unmarshal(raw, r) != nil || r.Method == "" || r.URL == ""
	if r.ID == "" || len(r.ID) > maxID {
		return nil
	}
	return r
}

func (r *row) hostname() string {
	origin := originPattern.FindString(r.URL) // A path that does not parse must not hide the host.
	u, err := url.Parse(origin)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

// call gives the request as the tool http_request, which rules see as a fetch action. Its id is among the arguments
// because the body is not: a yes is for this request, and not for the next that looks the same.
func (r *row) call() sayso.Call {
	headers := make(map[string]string, len(r.Headers))
	for name, value := range r.Headers {
		headers[strings.ToLower(name)] = hide(name, hideParameters(value))
	}
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	_ = out.Encode(struct { // Strings always encode.
		Summary     string            `json:"summary,omitempty"`
		Method      string            `json:"method"`
		URL         string            `json:"url"`
		BodyPreview string            `json:"body_preview,omitempty"`
		Headers     map[string]string `json:"headers"`
		ID          string            `json:"onecli_id"`
	}{r.Summary.Action, r.Method, hideParameters(r.URL), r.BodyPreview, headers, r.ID})
	return sayso.Call{Harness: "onecli", SessionID: session, ID: r.ID, Tool: "http_request", Arguments: bytes.TrimSpace(text.Bytes())}
}

var (
	originPattern    = regexp.MustCompile(`^[^/]*//[^/?#]*`)
	parameterPattern = regexp.MustCompile(`[?&#][^?&#=]+=[^&#]*`)
	credentialName   = regexp.MustCompile(`(?i)(cookie2?|token|key|secret|passw(or)?d|signature|auth(orization|entication)?|` +
		`session(.?id)?|credentials?|assertion|jwt|[cx]srf|(^|[^a-z])(sig|sid|pwd|code))$`)
)

// hideParameters masks the credentials in a URL's query, and leaves every other byte.
func hideParameters(text string) string {
	return parameterPattern.ReplaceAllStringFunc(text, func(parameter string) string {
		name, value, _ := strings.Cut(parameter, "=")
		plain, err := url.QueryUnescape(name)
		if err != nil {
			plain = name
		}
		return name + "=" + hide(plain, value)
	})
}

// hide masks a value whose name says that it is a credential, since a cookie looks like any other text. One that the
// gate knows by its shape is left for it to mask, so that rules about secrets still see it.
func hide(name, value string) string {
	if value == "" || !credentialName.MatchString(name) {
		return value
	}
	if found := secret.Find(value); len(found) == 1 && found[0].End-found[0].Start == len(value) {
		return value
	}
	return masked
}

package channel_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server"
	"github.com/sayso-gate/sayso/server/servertest"
)

func TestWebhooksAreSignedAndResumeAfterARestart(t *testing.T) {
	t.Parallel()
	key := []byte(strings.Repeat("k", 32))
	var mu sync.Mutex
	up, attempts, taken := false, map[string]bool{}, map[string]string{}
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The server is stopping.
		}
		id, mac := r.Header.Get("Webhook-Id"), hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "%s.%s.%s", id, r.Header.Get("Webhook-Timestamp"), body)
		var event struct {
			Type string
			Data struct{ Title string }
		}
		if json.Unmarshal(body, &event) != nil || r.URL.Path != "/" || r.Header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			t.Errorf("a bad request to %s: %s", r.URL, body)
		}
		mu.Lock()
		defer mu.Unlock()
		if attempts[id] = true; !up {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			return
		}
		taken[id] = event.Type + " " + event.Data.Title
	}))
	t.Cleanup(endpoint.Close)
	srv := servertest.Start(t, servertest.Options{Configure: func(cfg *server.Config) {
		cfg.Webhook = server.Webhook{URL: endpoint.URL, Secret: "whsec_" + base64.StdEncoding.EncodeToString(key), Decisions: []string{"deny"}}
	}})
	o := office{T: t, agent: dial(t, srv)}

	o.leave(shell("ls"))
	id := o.leave(shell("npm install a")).Detail.GetApprovalId()
	desk := saysov1.NewApprovalServiceClient(srv.Conn(srv.AdminToken))
	if _, err := desk.Resolve(t.Context(), &saysov1.ResolveRequest{Id: id, Resolution: saysov1.Resolution_RESOLUTION_APPROVE}); err != nil {
		t.Fatal(err)
	}
	o.leave(shell("npm install a"))
	o.leave(shell("npm install b"))
	locked := func(do func() bool) func() bool { return func() bool { mu.Lock(); defer mu.Unlock(); return do() } }
	testenv.Eventually(t, "a first attempt on each stream", locked(func() bool { return len(attempts) == 2 }))
	srv.Stop()
	locked(func() bool { up = true; return up })()
	srv.Restart()

	want := []string{
		"approval.approved npm install a", "approval.pending npm install a", "approval.pending npm install b",
		"decision.deny npm install a", "decision.deny npm install b",
	}
	testenv.Eventually(t, fmt.Sprint(want), locked(func() bool {
		return len(attempts) == len(want) && slices.Equal(slices.Sorted(maps.Values(taken)), want)
	}))
}

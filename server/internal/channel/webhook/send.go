package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// ParseSecret returns the key of a Standard Webhooks secret.
func ParseSecret(secret string) ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < 24 || len(key) > 64 {
		return nil, errors.New(`a webhook needs a secret of 24 to 64 bytes in base64: set SAYSO_WEBHOOK_SECRET to "whsec_$(openssl rand -base64 32)"`)
	}
	return key, nil
}

func sign(key []byte, id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// client follows no redirect, which would send a signed call somewhere else.
var client = &http.Client{Timeout: 15 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// deliver sends one event until the endpoint takes it or ctx ends.
func (h *Hook) deliver(ctx context.Context, id string, body []byte) error {
	const longest = 5 * time.Minute
	for pause := 500 * time.Millisecond; ; pause = min(2*pause, longest) {
		asked, err := h.post(ctx, id, body)
		if err == nil || ctx.Err() != nil {
			return err
		}
		h.cfg.Log.Warn("a webhook failed, and will be sent again", "id", id, "error", err)
		if err := store.Pause(ctx, min(max(pause, asked), longest)); err != nil {
			return err
		}
	}
}

// post makes one attempt. Its errors leave out the address, which may hold a secret.
func (h *Hook) post(ctx context.Context, id string, body []byte) (retryAfter time.Duration, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.cfg.URL, bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("the address is malformed")
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Webhook-Id", id)
	req.Header.Set("Webhook-Timestamp", timestamp)
	req.Header.Set("Webhook-Signature", sign(h.cfg.Key, id, timestamp, body))
	res, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return 0, err
	}
	defer res.Body.Close()
	_, _ = io.Copy(io.Discard, io.LimitReader(res.Body, 64<<10)) // So that the connection is used again.
	if res.StatusCode/100 == 2 {
		return 0, nil
	}
	seconds, _ := strconv.Atoi(res.Header.Get("Retry-After"))
	return time.Duration(seconds) * time.Second, fmt.Errorf("status %d", res.StatusCode)
}

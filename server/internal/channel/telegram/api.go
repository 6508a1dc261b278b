package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/server/internal/channel/chat"
)

type object = map[string]any

// call calls one method of the Bot API. Its errors never hold the address, of which the token is a part.
func (s *Service) call(ctx context.Context, method string, params object, result any) error {
	body, err := json.Marshal(params)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.base+method, bytes.NewReader(body))
	if err != nil {
		return errors.New("the bot token or the API's address is malformed")
	}
	req.Header.Set("Content-Type", "application/json")
	res, err := http.DefaultClient.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	defer res.Body.Close()
	var reply struct {
		OK          bool            `json:"ok"`
		Result      json.RawMessage `json:"result"`
		Description string          `json:"description"`
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		} `json:"parameters"`
	}
	unreadable := json.NewDecoder(io.LimitReader(res.Body, 16<<20)).Decode(&reply)
	switch {
	case res.StatusCode == http.StatusTooManyRequests:
		return &chat.SlowDownError{After: time.Duration(max(1, reply.Parameters.RetryAfter)) * time.Second}
	case unreadable != nil:
		return fmt.Errorf("%s: status %d with a reply that cannot be read", method, res.StatusCode)
	case reply.OK && result != nil:
		return json.Unmarshal(reply.Result, result)
	case reply.OK || strings.Contains(reply.Description, "message is not modified"):
		return nil
	case res.StatusCode == http.StatusBadRequest || res.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w: %s: %s", chat.ErrRefused, method, reply.Description)
	}
	return fmt.Errorf("%s: status %d: %s", method, res.StatusCode, reply.Description)
}

package console

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a positive duration such as 30m, 8h or 7d.
func ParseDuration(text string) (time.Duration, error) {
	spelt := strings.ToLower(strings.TrimSpace(text))
	d, err := time.ParseDuration(spelt)
	if number, ok := strings.CutSuffix(spelt, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		d = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a duration such as 30m, 8h or 7d", text)
	}
	return d, nil
}

// ParseTime reads a moment: a duration before now, a local date with or without a time, or RFC 3339.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if ago, err := ParseDuration(text); err == nil {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, strings.TrimSpace(text), now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 2h (ago), 2026-03-01 or 2026-03-01T09:00:00Z", text)
}

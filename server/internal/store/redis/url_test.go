package redis

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"redis://":             "[localhost:6379] : db=0 master= cluster=false tls=false sayso acks=-1",
		" REDIS://cache/2\r\n": "[cache:6379] : db=2 master= cluster=false tls=false sayso acks=-1",
		"rediss://u:p%40%2Fss@[::1]:7?prefix=team": "[[::1]:7] u:p@/ss db=0 master= cluster=false tls=true team acks=-1",
		"redis+sentinel://:p@a,b:1,[::1]/main/3":   "[a:26379 b:1 [::1]:26379] :p db=3 master=main cluster=false tls=false sayso acks=-1",
		"rediss+cluster://a:1,b:2?acks=2":          "[a:1 b:2] : db=0 master= cluster=true tls=true sayso acks=2",
		"unix://u:p@/run/redis.sock?db=1&acks=0":   "[/run/redis.sock] u:p db=1 master= cluster=false tls=false sayso acks=0",
	} {
		got, err := parseURL(url)
		if err != nil {
			t.Errorf("%s: %v", url, err)
			continue
		}
		o := got.options
		if text := fmt.Sprintf("%v %s:%s db=%d master=%s cluster=%t tls=%t %s acks=%d",
			o.Addrs, o.Username, o.Password, o.DB, o.MasterName, o.IsClusterMode, o.TLSConfig != nil, got.prefix, got.acks); text != want {
			t.Errorf("%s:\n got %s\nwant %s", url, text, want)
		}
	}
}

func TestBadURLsNameTheFixAndNotThePassword(t *testing.T) {
	for url, want := range map[string]string{
		"localhost:6379":                     "must begin with",
		"http://:hunter2@host":               "must begin with",
		"redis://:hunter2%zz@host":           "%XX",
		"redis://:hunter2/x@host":            "%XX",
		"redis://:hunter2#x@host":            "%XX",
		"redis://:x?hunter2@host":            "%XX",
		"redis://:hunter2@a,b":               "several hosts",
		"redis://:hunter2@host/first":        "must be a number",
		"redis+cluster://host/1":             "0 in a cluster",
		"redis+sentinel://:hunter2@host":     "name the master",
		"redis://host?pasword=hunter2":       "not one of its options",
		"redis://host?ca=ca.pem":             "rediss",
		"rediss://host?ca=/absent.pem":       "absent.pem",
		"rediss://host?cert=/absent.pem":     "cert and key",
		"redis://host?timeout=3":             "duration",
		"redis://host?prefix=%7Ba%7D&acks=1": "braces",
	} {
		if _, err := parseURL(url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestTheClockFollowsRedisButNotItsDelays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clock{started: time.Now()}
		for _, step := range []struct{ skew, delay time.Duration }{{time.Hour, 0}, {time.Hour, 3 * time.Second}, {-time.Hour, 0}, {-time.Hour, time.Second}} {
			sent := time.Now()
			time.Sleep(step.delay)
			c.observe(sent.Add(step.skew+step.delay/3), sent)
			if got := time.Until(c.now()); got != step.skew {
				t.Errorf("%+v: the clock is ahead by %s", step, got)
			}
		}
	})
}

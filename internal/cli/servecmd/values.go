package servecmd

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/internal/cli/console"
)

// size is a number of bytes, written as 512MB or 2GiB.
type size int64

func (s *size) UnmarshalYAML(node *yaml.Node) error { return s.Set(node.Value) }

func (s *size) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 {
		return errors.New("give a size, such as 512MB or 2GiB")
	}
	*s = size(n)
	return nil
}

func (s *size) String() string { return fmt.Sprint(int64(*s)) }
func (s *size) Type() string   { return "size" }

// age is a duration that may also be written in days. Zero stands for the default.
type age time.Duration

func (a *age) UnmarshalYAML(node *yaml.Node) error { return a.Set(node.Value) }

func (a *age) Set(text string) error {
	d, err := console.ParseDuration(text)
	if err != nil && text != "0" && text != "0s" {
		return errors.New("give a duration, such as 12h or 30d")
	}
	*a = age(d)
	return nil
}

func (a *age) String() string {
	if *a == 0 {
		return "0" // which help takes for no default
	}
	return time.Duration(*a).String()
}

func (a *age) Type() string { return "duration" }

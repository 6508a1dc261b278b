package servecmd

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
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

package servecmd

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
)

// secret is a setting that is best kept out of the configuration file: {file: PATH} or {env: NAME}. It may also be
// given as it is.
type secret struct {
	File string `yaml:"file"`
	Env  string `yaml:"env"`

	text string
}

func (s *secret) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return s.Set(node.Value)
	}
	type fields secret
	if err := node.Decode((*fields)(s)); err != nil || (s.File == "") == (s.Env == "") {
		return errors.New("give either {file: PATH} or {env: NAME}")
	}
	return nil
}

func (s *secret) read(key string) (string, error) {
	text, source := s.text, ""
	switch {
	case s.File != "":
		data, err := os.ReadFile(s.File)
		if err != nil {
			return "", fmt.Errorf("reading %s: %w", key, err)
		}
		text, source = string(data), "the file "+s.File
	case s.Env != "":
		text, source = os.Getenv(s.Env), "the variable "+s.Env
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if text == "" && source != "" {
		return "", fmt.Errorf("%s is to come from %s, which is empty", key, source)
	}
	return text, nil
}

func (s *secret) Set(text string) error { *s = secret{text: text}; return nil }
func (s *secret) String() string        { return s.text }
func (s *secret) Type() string          { return "URL" }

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

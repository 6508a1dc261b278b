package config

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Secret is a setting that is best kept out of the configuration file: {file: PATH} or {env: NAME}. It may also be
// given as it is.
type Secret struct {
	File string `yaml:"file"`
	Env  string `yaml:"env"`

	text string
}

// UnmarshalYAML implements [yaml.Unmarshaler].
func (s *Secret) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return s.Set(node.Value)
	}
	type fields Secret
	if err := node.Decode((*fields)(s)); err != nil || (s.File == "") == (s.Env == "") {
		return errors.New("give either {file: PATH} or {env: NAME}")
	}
	return nil
}

// Read returns the secret, or "" if none was given. Its errors name the setting by key.
func (s *Secret) Read(key string) (string, error) {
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

// Set makes a Secret the value of a flag.
func (s *Secret) Set(text string) error { *s = Secret{text: text}; return nil }

func (s *Secret) String() string { return s.text }

// Type names the flag's value in the help.
func (s *Secret) Type() string { return "URL" }

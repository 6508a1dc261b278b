package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// interactive reports whether a person sits at the Gemini CLI that started the hook. Its payload does not say, and a
// headless run hangs on an ask, so this repeats Gemini CLI's own test on its process. Without /proc it is false.
func interactive(getenv func(string) string) bool {
	if getenv("CI") == "true" || getenv("GITHUB_ACTIONS") == "true" {
		return false
	}
	process := "/proc/" + strconv.Itoa(os.Getppid())
	args := arguments(process)
	if len(args) > 0 && strings.HasSuffix(filepath.Base(args[0]), "sh") {
		process = "/proc/" + parentOf(process) // The shell that runs the hook's command line.
		args = arguments(process)
	}
	return len(args) > 0 && !slices.ContainsFunc(args, headlessFlag) && isTerminal(process+"/fd/0") && isTerminal(process+"/fd/1")
}

func headlessFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if strings.HasPrefix(name, "--") {
		return name == "--prompt" || name == "--acp" || name == "--experimental-acp"
	}
	return strings.HasPrefix(name, "-") && strings.Contains(name, "p")
}

func arguments(process string) []string {
	line, _ := os.ReadFile(process + "/cmdline") // No line means no prompt.
	return strings.FieldsFunc(string(line), func(r rune) bool { return r == 0 })
}

func parentOf(process string) string {
	stat, _ := os.ReadFile(process + "/stat") // "PID (NAME) STATE PARENT ...", where NAME may hold anything.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 2 {
		return "0"
	}
	return fields[1]
}

func isTerminal(descriptor string) bool {
	device, _ := os.Readlink(descriptor)
	return strings.HasPrefix(device, "/dev/pts/") || strings.HasPrefix(device, "/dev/tty")
}

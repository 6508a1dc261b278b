package setupcmd

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/setup"
)

// Doctor returns `sayso doctor`.
func Doctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [HARNESS...]",
		Short: "Prove that the gate is live, and name the fix for each fault",
		Long: `Check each link between a harness and the gate: the hook is installed, switched on and trusted,
the server answers, the token works, the versions agree, and a harmless probe is denied.

With no name it checks every harness that is set up, and warns of the others that it finds.
It exits 1 if a check fails.`,
		Example: "  sayso doctor\n  sayso doctor codex --json",
	}
	connection := console.NewConnection(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object for each check")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		harnesses, err := parseHarnesses(args)
		if err != nil {
			return err
		}
		machine, err := setup.ThisMachine()
		if err != nil {
			return err
		}
		login, err := connection.Login()
		if err != nil {
			return err
		}
		findings := []setup.Finding{setup.ExaminePerson(cmd.Context(), login)}
		if len(args) == 0 {
			var ungated []setup.Finding
			harnesses, ungated = survey(machine)
			findings = append(findings, ungated...)
		}
		for _, h := range harnesses {
			findings = append(findings, machine.Examine(cmd.Context(), h, login)...)
		}
		for _, finding := range findings {
			if err := writeFinding(cmd.OutOrStdout(), finding, *asJSON); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(findings, func(f setup.Finding) bool { return f.Status == setup.Failed }) {
			return errors.New("the gate is not live: see the checks that failed")
		}
		if !*asJSON {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "The gate is live for %s.\n", list(harnesses))
		}
		return err
	}
	return cmd
}

// survey returns the harnesses that are set up, and a finding for each one that is there but is not.
func survey(machine setup.Machine) (gated []setup.Harness, findings []setup.Finding) {
	found := machine.Found()
	for _, h := range setup.Harnesses() {
		if installed, err := machine.Installed(h); err != nil || len(installed) > 0 {
			gated = append(gated, h)
		} else if slices.Contains(found, h) {
			findings = append(findings, setup.Finding{Harness: h, Check: "hook", Status: setup.Warning, Detail: "not installed, so nothing that it does is gated", Fix: "run `sayso setup " + string(h) + "`"})
		}
	}
	if len(gated) == 0 {
		findings = append(findings, setup.Finding{Check: "hook", Status: setup.Failed, Detail: "no harness is set up", Fix: "run `sayso setup`"})
	}
	return gated, findings
}

func writeFinding(w io.Writer, f setup.Finding, asJSON bool) error {
	if asJSON {
		return console.WriteJSON(w, f)
	}
	text := fmt.Sprintf("%-8s %-12s %-9s %s\n", f.Status, f.Harness, f.Check, card.Line(f.Detail))
	if f.Fix != "" {
		text += fmt.Sprintf("%32sFix: %s\n", "", card.Line(f.Fix))
	}
	_, err := io.WriteString(w, text)
	return err
}

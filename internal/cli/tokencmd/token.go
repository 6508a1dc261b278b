// Package tokencmd is `sayso token`.
package tokencmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
)

const (
	roles   = "agent, approver, viewer, admin or enroller"
	timeout = 30 * time.Second
)

// Command returns the token command.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "token",
		Aliases: []string{"tokens"},
		Short:   "Create, list and revoke tokens",
		Long: `Every request carries a token, and a token has one role:

  agent      can only ask
  approver   answers approvals, and mints tokens for their own agents
  viewer     reads decisions and the policy
  admin      can do everything
  enroller   can only mint agent tokens: the credential of a CI system`,
		Example: `  sayso token create --role agent --name laptop
  sayso token list`,
	}
	conn := console.NewConnection(cmd)
	cmd.AddCommand(create(conn), list(conn), revoke(conn))
	return cmd
}

func withClient(cmd *cobra.Command, conn *console.Connection, do func(context.Context, saysov1.TokenServiceClient) error) error {
	return conn.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
		defer cancel()
		return do(ctx, saysov1.NewTokenServiceClient(gate.Conn()))
	})(cmd, nil)
}

func create(conn *console.Connection) *cobra.Command {
	var (
		req    = &saysov1.CreateRequest{Caller: &saysov1.Caller{}}
		role   string
		ttl    string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "create --role ROLE --name NAME",
		Short: "Mint a token and print it, once",
		Example: `  sayso token create --role agent --name laptop --user approver-1
  sayso token create --role approver --name approver-1 --group sre --group payments
  SAYSO_TOKEN=$(sayso token create --role agent --name nightly --ttl 2h) ./run-agent`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			req.Role = saysov1.Role(saysov1.Role_value["ROLE_"+strings.ToUpper(role)])
			switch {
			case req.Role == saysov1.Role_ROLE_UNSPECIFIED:
				return console.Usagef("--role must be %s", roles)
			case req.Caller.Name == "":
				return console.Usagef("--name is needed: it is how rules and the record know the token's holder")
			case cmd.Flags().Changed("ttl"):
				lifetime, err := console.ParseDuration(ttl)
				if err != nil {
					return console.Usagef("--ttl: %v", err)
				}
				req.Ttl = durationpb.New(lifetime)
			}
			return withClient(cmd, conn, func(ctx context.Context, client saysov1.TokenServiceClient) error {
				resp, err := client.Create(ctx, req)
				if err != nil {
					return err
				}
				if asJSON {
					return console.WriteJSON(cmd.OutOrStdout(), resp)
				}
				_, err = fmt.Fprintln(cmd.OutOrStdout(), resp.GetSecret())
				return err
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&role, "role", "", "`role`: "+roles)
	f.StringVar(&req.Caller.Name, "name", "", "`name` by which rules and the record know the holder")
	f.StringVar(&req.Caller.User, "user", "", "the `person` that it belongs to")
	f.StringSliceVar(&req.Caller.Groups, "group", nil, "a `group` of the holder; may be repeated")
	f.StringVar(&ttl, "ttl", "", "`duration` that it lasts, such as 8h or 90d (default: until it is revoked)")
	f.BoolVar(&req.Trusted, "trusted", false, "let it act on behalf of others, as a chat channel or a bridge does")
	f.BoolVar(&asJSON, "json", false, "print its description too, as JSON")
	return cmd
}

func list(conn *console.Connection) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List live tokens: all of them for an admin, otherwise those that you minted",
		Example: "  sayso token list\n  sayso token list --json | jq -r .id",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withClient(cmd, conn, func(ctx context.Context, client saysov1.TokenServiceClient) error {
				tokens, err := listAll(ctx, client)
				if err != nil {
					return err
				}
				if !asJSON {
					return printTable(cmd, tokens)
				}
				for _, token := range tokens {
					if err := console.WriteJSON(cmd.OutOrStdout(), token); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

// listAll returns the tokens of every page, oldest first.
func listAll(ctx context.Context, client saysov1.TokenServiceClient) ([]*saysov1.Token, error) {
	var tokens []*saysov1.Token
	for page, more := "", true; more; more = page != "" {
		resp, err := client.List(ctx, &saysov1.TokenServiceListRequest{Page: page})
		if err != nil {
			return nil, err
		}
		tokens, page = append(tokens, resp.GetTokens()...), resp.GetNextPage()
	}
	slices.SortStableFunc(tokens, func(a, b *saysov1.Token) int { return a.GetCreated().AsTime().Compare(b.GetCreated().AsTime()) })
	return tokens, nil
}

func printTable(cmd *cobra.Command, tokens []*saysov1.Token) error {
	table := console.NewTable(cmd.OutOrStdout(), "ID", "ROLE", "NAME", "USER", "GROUPS", "EXPIRES")
	for _, t := range tokens {
		expires := "never"
		if t.GetExpires() != nil {
			expires = t.GetExpires().AsTime().Local().Format("2006-01-02 15:04")
		}
		c := t.GetCaller()
		table.Row(t.GetId(), roleOf(t), c.GetName(), cmp.Or(c.GetUser(), "-"), cmp.Or(strings.Join(c.GetGroups(), ","), "-"), expires)
	}
	return table.Flush()
}

func roleOf(t *saysov1.Token) string {
	role := strings.ToLower(strings.TrimPrefix(t.GetRole().String(), "ROLE_"))
	if t.GetTrusted() {
		return "trusted " + role
	}
	return role
}

func revoke(conn *console.Connection) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "revoke ID",
		Short:   "End a token on every replica, with its browser sessions and open streams",
		Example: "  sayso token revoke k3v7q2m5xw4a",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withClient(cmd, conn, func(ctx context.Context, client saysov1.TokenServiceClient) error {
				resp, err := client.Revoke(ctx, &saysov1.RevokeRequest{Id: strings.ToLower(strings.TrimSpace(args[0]))})
				if err != nil {
					return err
				}
				t := resp.GetToken()
				if asJSON {
					return console.WriteJSON(cmd.OutOrStdout(), t)
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "Revoked %s, the %s token of %s.\n", card.Line(t.GetId()), roleOf(t), card.Line(t.GetCaller().GetName()))
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the token that ended as JSON")
	return cmd
}

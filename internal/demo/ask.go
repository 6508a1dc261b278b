package demo

import (
	"context"
	"errors"
	"io"
	"strings"

	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/desktop"
	"github.com/sayso-gate/sayso/internal/inbox"
	"github.com/sayso-gate/sayso/internal/view"
)

const scriptedReason = "We vendor our dependencies. Use String.padStart."

// ask makes a call that the rules leave to a person, and has it answered while the call waits.
func (d *demo) ask(ctx context.Context) error {
	d.scene("What the rules leave open waits for you")
	const command = "pnpm add left-pad"
	d.command(command)

	// waiting ends when the call returns, whether it was answered here, in the dashboard or not at all.
	waiting, returned := context.WithCancel(ctx)
	defer returned()
	var decision sayso.Decision
	go func() {
		decision = d.gate.agent.CheckCall(ctx, bash(command), sayso.Options{Seam: seam})
		returned()
	}()
	if err := d.answer(waiting); err != nil && waiting.Err() == nil {
		return err
	}
	if <-waiting.Done(); ctx.Err() != nil {
		return ctx.Err()
	}
	if decision.Err == nil && decision.Detail.GetApprovalId() == "" {
		return expect(decision, saysov1.Verdict_VERDICT_ASK)
	}
	if decision.Err == nil {
		d.say("")
		d.show(decision)
	}
	return decision.Err
}

var errFound = errors.New("found")

func (d *demo) answer(ctx context.Context) error {
	client := saysov1.NewApprovalServiceClient(d.gate.person.Conn())
	var approval *saysov1.Approval
	err := inbox.Follow(ctx, client, func(c inbox.Change) error {
		if approval = c.Approval; c.New {
			return errFound
		}
		return nil
	})
	if !errors.Is(err, errFound) {
		return err
	}
	d.verdict(saysov1.Verdict_VERDICT_ASK, "the call is waiting")
	d.approval(approval)

	for d.typed != nil {
		request, err := d.choose(ctx, client, approval.GetId())
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		request.Id, request.Channel = approval.GetId(), inbox.Channel
		if _, err = client.Resolve(ctx, request); err == nil || ctx.Err() != nil {
			return nil
		}
		d.say(view.Red.Paint(card.Line(status.Convert(err).Message())))
	}
	d.say(view.Yellow.Paint("Nobody is at a terminal, so this answer is scripted: reject, with a reason."))
	_, err = client.Resolve(ctx, &saysov1.ResolveRequest{
		Id: approval.GetId(), Channel: inbox.Channel, Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: scriptedReason,
	})
	return err
}

// choose asks the person for an answer, until they give one.
func (d *demo) choose(ctx context.Context, client saysov1.ApprovalServiceClient, id string) (*saysov1.ResolveRequest, error) {
	for {
		key, err := d.prompt(ctx, hints("a", "approve", "r", "reject with a reason", "o", "open the dashboard")+view.Faint.Paint("then Enter"))
		if err != nil {
			return nil, err
		}
		switch strings.ToLower(key) {
		case "a", "approve", "y", "yes":
			return &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_APPROVE}, nil
		case "r", "reject", "n", "no":
			if _, err := client.Hold(ctx, &saysov1.HoldRequest{Id: id, Channel: inbox.Channel}); err != nil {
				return nil, err
			}
			reason, err := d.prompt(ctx, "Tell the agent why, such as: "+view.Faint.Paint(scriptedReason))
			return &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: reason}, err
		case "o":
			if err := d.openDashboard(ctx); err != nil {
				return nil, err
			}
		}
	}
}

func (d *demo) openDashboard(ctx context.Context) error {
	link, err := saysov1.NewTokenServiceClient(d.gate.person.Conn()).CreateSignIn(ctx, &saysov1.CreateSignInRequest{})
	if err != nil {
		return err
	}
	if desktop.Browse(link.GetUrl()) == nil {
		d.say("Opened the dashboard. It lasts as long as this demo.")
	} else {
		d.say("This link signs you in, once: " + view.Cyan.Paint(card.Line(link.GetUrl())))
	}
	return nil
}

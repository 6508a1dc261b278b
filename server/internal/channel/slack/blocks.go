package slack

import (
	"strings"
	"unicode/utf16"

	"github.com/slack-go/slack"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/channel/chat"
)

// maxSection is Slack's limit on a section's text.
const maxSection = 3000

// reasonInput names both the block and the field of the reason in its modal.
const reasonInput = "reason"

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func fits(text string) bool { return len(utf16.Encode([]rune(escaper.Replace(text)))) <= maxSection }

// Fits implements [chat.Service].
func (*Service) Fits(c chat.Card) bool { return fits(c.Call) }

// plain returns text that cannot mention, link or format, shortened if escaping made it too long.
func plain(text string) *slack.TextBlockObject {
	for limit := maxSection; !fits(text); limit = limit * 3 / 4 {
		text = card.Clip(text, limit)
	}
	return slack.NewTextBlockObject(slack.PlainTextType, escaper.Replace(text), false, false)
}

func message(c chat.Card) []slack.MsgOption {
	blocks := []slack.Block{slack.NewHeaderBlock(plain(c.Heading))}
	texts := []string{c.About, c.Call, "", c.Status}
	if c.TooLong {
		texts[2] = chat.TooLongNote
	}
	for _, text := range texts {
		if text != "" {
			// Without expand, "see more" could hide the end of a command.
			blocks = append(blocks, slack.NewSectionBlock(plain(text), nil, nil, slack.SectionBlockOptionExpand(true)))
		}
	}
	var buttons []slack.BlockElement
	for _, b := range c.Buttons {
		style := map[chat.Button]slack.Style{chat.Approve: slack.StylePrimary, chat.Reject: slack.StyleDanger}[b]
		buttons = append(buttons, slack.NewButtonBlockElement(string(b), c.Value(b), plain(b.Label())).WithStyle(style))
	}
	if len(buttons) > 0 {
		blocks = append(blocks, slack.NewActionBlock("answers", buttons...))
	}
	if c.Link != "" {
		link := slack.NewTextBlockObject(slack.MarkdownType, "<"+escaper.Replace(c.Link)+"|Open in the dashboard>", false, true)
		blocks = append(blocks, slack.NewContextBlock("link", link))
	}
	return []slack.MsgOption{
		slack.MsgOptionText(c.Heading, true), slack.MsgOptionBlocks(blocks...),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	}
}

func reasonModal(id string) slack.ModalViewRequest {
	field := slack.NewPlainTextInputBlockElement(nil, reasonInput).WithMultiline(true).WithMaxLength(approval.MaxText)
	return slack.ModalViewRequest{
		Type: slack.VTModal, Title: plain("Reject with reason"), Submit: plain("Reject"), Close: plain("No reason"),
		PrivateMetadata: id, NotifyOnClose: true,
		Blocks: slack.Blocks{BlockSet: []slack.Block{
			slack.NewInputBlock(reasonInput, plain("What should the agent do instead?"), plain("The agent reads this."), field),
		}},
	}
}

package mcp

import (
	"strconv"
	"sync"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/clients/proxy/internal/waiting"
)

// A meter joins the proxy's progress and the server's into one series that rises, as the protocol demands.
// It is nil for a request that asked for no progress.
type meter struct {
	client *rpc.Writer
	token  rawjson.Value

	mu     sync.Mutex
	last   float64
	offset float64 // added to the server's figures, once the proxy has sent its own
}

func (p *proxy) newMeter(token rawjson.Value) *meter {
	if rpc.Key(token) == "" {
		return nil
	}
	m := &meter{client: p.client, token: token}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.meters[rpc.Key(token)] = m
	return m
}

func (p *proxy) dropMeter(m *meter) {
	if m != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.meters, rpc.Key(m.token))
	}
}

// beat reports progress until stop is called.
func (m *meter) beat() (stop func()) {
	if m == nil {
		return func() {}
	}
	return waiting.Beat(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.last++
		m.offset = m.last + 1
		m.client.Send(rpc.Notification(methodProgress, rawjson.Object{
			"progressToken": m.token, "progress": number(m.last), "message": rawjson.Quote(waiting.Message),
		}))
	})
}

func (p *proxy) passProgress(notice rpc.Message) {
	params := notice.Params.Object()
	p.mu.Lock()
	m := p.meters[rpc.Key(params["progressToken"])]
	p.mu.Unlock()
	progress, err := strconv.ParseFloat(string(params["progress"]), 64)
	if m == nil || err != nil {
		p.client.Send(notice.Raw)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.last = progress + m.offset; m.offset == 0 {
		p.client.Send(notice.Raw)
		return
	}
	params["progress"] = number(m.last)
	if total, err := strconv.ParseFloat(string(params["total"]), 64); err == nil {
		params["total"] = number(total + m.offset)
	}
	p.client.Send(notice.With("params", params.Encode()))
}

func number(n float64) rawjson.Value { return strconv.AppendFloat(nil, n, 'f', -1, 64) }

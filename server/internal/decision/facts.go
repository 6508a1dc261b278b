package decision

import (
	"hash/crc32"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// facts is what filters and seals need of a record. It is picked from the encoded bytes and points into them,
// which costs a small part of decoding the record, and allocates nothing.
type facts struct {
	isDecision, isEvent bool
	time                int64 // Unix microseconds

	id, approval         []byte // an event's id is that of its decision
	agent, user, session []byte

	verdict, rulesVerdict     saysov1.Verdict
	decidedBy                 saysov1.DecidedBy
	phase                     saysov1.Phase
	waited                    time.Duration
	tool                      []byte
	title, arguments, message []byte
	rules                     [][]byte
}

// read replaces f with the facts of a record. What is damaged is left empty.
// The numbers are those of decision.proto and call.proto; a test holds them to the generated code.
func (f *facts) read(record []byte) {
	*f = facts{rules: f.rules[:0]}
	for m := (fields{rest: record}); m.next(); {
		switch m.number {
		case 2:
			f.readDecision(m.bytes)
		case 3:
			f.readEvent(m.bytes)
		}
	}
}

func (f *facts) readDecision(decision []byte) {
	f.isDecision = true
	for m := (fields{rest: decision}); m.next(); {
		switch m.number {
		case 1:
			f.id = m.bytes
		case 2:
			f.time = microseconds(m.bytes)
		case 3:
			f.phase = saysov1.Phase(m.value)
		case 4:
			f.verdict = saysov1.Verdict(m.value)
		case 5:
			f.rulesVerdict = saysov1.Verdict(m.value)
		case 7:
			f.decidedBy = saysov1.DecidedBy(m.value)
		case 8:
			f.readReason(m.bytes)
		case 9:
			f.message = m.bytes
		case 16:
			f.approval = m.bytes
		case 19:
			f.waited = time.Duration(microseconds(m.bytes)) * time.Microsecond
		case 22:
			f.readCall(m.bytes)
		case 24:
			f.readCaller(m.bytes)
		case 29:
			f.title = m.bytes
		}
	}
}

func (f *facts) readEvent(event []byte) {
	f.isEvent = true
	for m := (fields{rest: event}); m.next(); {
		switch m.number {
		case 1:
			f.time = microseconds(m.bytes)
		case 3:
			f.readCaller(m.bytes)
		case 4:
			f.approval = m.bytes
		case 5:
			f.id = m.bytes
		case 7:
			f.session = m.bytes
		}
	}
}

// readReason adds the reason's rule, once.
func (f *facts) readReason(reason []byte) {
	for m := (fields{rest: reason}); m.next(); {
		if m.number == 1 && !f.fired(string(m.bytes)) {
			f.rules = append(f.rules, m.bytes)
		}
	}
}

func (f *facts) fired(rule string) bool {
	for _, fired := range f.rules {
		if string(fired) == rule {
			return true
		}
	}
	return false
}

func (f *facts) readCall(call []byte) {
	for m := (fields{rest: call}); m.next(); {
		switch m.number {
		case 2:
			f.session = m.bytes
		case 4:
			f.tool = m.bytes
		case 6, 7:
			f.arguments = m.bytes
		}
	}
}

func (f *facts) readCaller(caller []byte) {
	for m := (fields{rest: caller}); m.next(); {
		switch m.number {
		case 1:
			f.agent = m.bytes
		case 2:
			f.user = m.bytes
		}
	}
}

// microseconds reads a Timestamp or a Duration.
func microseconds(encoded []byte) (total int64) {
	for m := (fields{rest: encoded}); m.next(); {
		switch m.number {
		case 1:
			total += int64(m.value) * 1e6
		case 2:
			total += int64(m.value) / 1e3
		}
	}
	return total
}

// fields walks over an encoded message.
type fields struct {
	rest   []byte
	number protowire.Number
	value  uint64
	bytes  []byte
}

func (m *fields) next() bool {
	number, kind, n := protowire.ConsumeTag(m.rest)
	if n < 0 {
		return false
	}
	rest := m.rest[n:]
	m.number, m.value, m.bytes = number, 0, nil
	switch kind {
	case protowire.VarintType:
		m.value, n = protowire.ConsumeVarint(rest)
	case protowire.BytesType:
		m.bytes, n = protowire.ConsumeBytes(rest)
	default:
		n = protowire.ConsumeFieldValue(number, kind, rest)
	}
	if n < 0 {
		return false
	}
	m.rest = rest[n:]
	return true
}

// A term is the hash of one field's value. A run that lacks a term has no record with that value.
// The fields' numbers are stored in seals, so new ones go at the end.
const (
	termVerdict uint32 = iota + 1
	termRulesVerdict
	termDecidedBy
	termPhase
	termAgent
	termUser
	termSession
	termTool
	termRule
	termEventDecision
	termEventApproval
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func textTerm(field uint32, value []byte) uint32 { return crc32.Update(field, castagnoli, value) }

func enumTerm[E ~int32](field uint32, value E) uint32 { return field<<16 | uint32(value) }

// terms calls add with each term of the record.
func (f *facts) terms(add func(uint32)) {
	if f.isEvent {
		add(textTerm(termEventDecision, f.id))
		add(textTerm(termEventApproval, f.approval))
		return
	}
	add(enumTerm(termVerdict, f.verdict))
	add(enumTerm(termRulesVerdict, f.rulesVerdict))
	add(enumTerm(termDecidedBy, f.decidedBy))
	add(enumTerm(termPhase, f.phase))
	add(textTerm(termAgent, f.agent))
	add(textTerm(termUser, f.user))
	add(textTerm(termSession, f.session))
	add(textTerm(termTool, f.tool))
	for _, rule := range f.rules {
		add(textTerm(termRule, rule))
	}
}

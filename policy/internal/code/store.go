package code

import "regexp"

// Code reaches a database through the project's own modules, which are not looked into. The call that empties
// one is still on the line, under one of a few names.

var (
	// Such a name is a verb and what it erases, in snake or camel case: drop_all, deleteMany, clearObjects, purge_queue.
	storeEraser = regexp.MustCompile(`^(drop|delete|destroy|flush|purge|truncate|clear)_?(?i:(all|many|db)|(all_?)?` +
		`(table|database|schema|collection|index|indices|indexe|document|object|bucket|queue|topic|stack|cluster|user)s?)$`)
	// A list's or a map's methods of these names take an argument, and a table's need none.
	wholeErasers = setOf(`delete del drop`)
	sqlRunners   = setOf(`execute executescript exec exec_driver_sql query raw run sql text $executeRaw $executeRawUnsafe`)
	erasingSQL   = regexp.MustCompile(`(?i)(^|;)\s*(drop\s+(table|database|schema)|truncate|delete\s+from)\s`)
)

// erases notes a call, of the name at i, that deletes rows or tables.
func (p *program) erases(i int) {
	if !p.at(i + 1).is("(") {
		return
	}
	text, first := p.tokens[i].text, p.at(i+2)
	switch {
	case storeEraser.MatchString(text),
		sqlRunners[text] && first.kind == literal && erasingSQL.MatchString(first.text),
		wholeErasers[text] && p.at(i-1).is(".") && first.is(")"),
		text == "destroy" && (p.at(i+3).is("where") || p.at(i+3).is("truncate")),
		text == "sync" && p.at(i+3).is("force"): // Sequelize drops every table first.
		p.trait(deletes)
	}
}

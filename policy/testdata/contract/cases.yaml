# Combining.
- {command: ok, want: allow, rule: t.ok}
- {command: mystery, want: ask, rule: sayso.unresolved}
- {command: ok > out, want: allow, rule: t.files}
- {command: ok && mystery, want: ask, want_message: "Part: mystery"}
- {command: needs, want: ask, rule: [t.ok, t.needs], why: ask beats allow}
- {command: needs --worse, want: deny, want_message: Stop now, why: deny beats ask}
- {command: mystery; bad; ok, want: deny, want_message: "Part: bad", not_rule: sayso.unresolved}
- {command: ok, caller: {groups: [guests]}, want: deny}
- {tool: run_it, arguments: {cmd: bad}, want: deny, why: the folder's table counts}
- {command: advised, want: allow, want_message: "Note: This is slow. Add --fast. (rule t.advised)"}
- {command: chatty, want: ask, why: advice is no allow}
- {command: needs, preset: unattended, want: deny, want_message: [It needs a look., nobody is here]}
- {command: mystery, preset: unattended, want: deny}

# Excepts.
- {command: bad mild, want: allow, rule: t.mild, not_rule: t.bad}
- {command: bad mild --worse, want: deny, why: other rules still apply}
- {command: bad mild; bad, want: deny, why: only for the action that it matches}
- {command: mystery mild, want: ask, why: no allow where the rule did not fire}
- {command: chatty quietly, want: allow, not_rule: t.advised, why: an except of any rule that fired is an allow}
- {command: unsafe literally, want: allow, not_rule: t.unsafe}

# What is unknown earns no allow.
- {command: soft x, want: allow}
- {command: soft $x, want: ask}
- {command: ok $x, want: allow, why: the rule does not rest on the words}
- {command: wary $x, want: allow}
- {command: bad gentle, want: allow}
- {command: bad gentle $x, want: deny}
- {command: ok, partial: true, want: ask}
- {command: bad, partial: true, want: deny}
- {tool: pay, arguments: {}, want: allow}
- {tool: pay, arguments: {}, partial: true, want: ask}
- {tool: list, server: shop, partial: true, want: allow}

# Rewrites.
- {command: "ok 'a b' && unsafe \"c d\"", want: rewrite, want_command: "ok 'a b' && safe \"c d\""}
- {command: older x, want: rewrite, want_command: safe x, want_message: "Changed to: safe x"}
- {command: tobad, want: deny, rule: t.bad, why: the new call is judged}
- {command: toneeds, want: ask, want_command: needs}
- {command: unsafe; bad, want: deny}
- {command: ping, want: deny, rule: sayso.rewrite_failed}
- {command: unsafe --other, want: deny, rule: sayso.rewrite_failed, want_message: t.unsafe and t.other}
- {command: unsafe --line, want: deny, rule: sayso.rewrite_failed, want_message: t.unsafe and t.whole_line}
- {command: unsafe --long, want: rewrite, want_arguments: {command: safe --long, timeout: 5}}
- {tool: Bash, arguments: {command: unsafe, timeout: 300000}, want_arguments: {command: safe, timeout: 300000}}
- {tool: scale, server: shop, arguments: {replicas: 20, force: true}, want: rewrite, want_arguments: {replicas: 3}}
- {tool: scale, server: shop, arguments: {replicas: 3}, want: allow, why: nothing changes}
- {tool: scale, server: shop, arguments: {replicas: 3, env: prod}, rule: sayso.rewrite_failed, want_message: t.scale and t.scale_up}
- {tool: scale, server: shop, arguments: {replicas: 20}, partial: true, rule: sayso.rewrite_failed}

# Failures.
- {command: boom 0, want: allow}
- {command: boom x, want: deny, rule: sayso.rule_error, want_message: [Rule t.boom failed, "t.rego:"]}
- {command: boom 2, want: allow, rule: t.boom_anyway}
- {tool: misplaced, server: shop, want: deny, rule: sayso.rule_error}
- {tool: x, arguments: {people: 2}, want: ask, rule: t.malformed}
- {tool: x, arguments: {people: many}, want: deny, rule: sayso.rule_error, want_message: '"quorum" must be'}
- {tool: refund, server: shop, arguments: {amount: 500}, want: allow}
- {tool: refund, server: shop, arguments: {amount: 9007199254740993}, want: ask, want_message: "9007199254740993"}

# Sessions.
- {command: marks, want: allow, rule: t.marked, why: a count that was never raised is zero}
- {command: marks, session: {counts: {t.marked: 2}}, want: deny}
- {command: safe, session: {labels: [t.met]}, want: deny}

# Results.
- {command: bad, result: fine, want: allow, why: no rule speaks of it}
- {command: marks, result: fine, not_rule: t.marked, why: a call counts once}
- {command: ok, result: classified, want: deny, rule: t.met, want_message: The tool ran}
- {tool: Read, arguments: {file_path: public.txt}, result: classified, want: allow}
- {command: ok, result: [a 4111111111111111 b, c], want: rewrite, want_result: [a SAYSO_MASKED_text_000_ b, c]}
- {command: ok, result: [odd, "4111111111111111"], want: ask, want_result: [odd, SAYSO_MASKED_text_000_]}
- {command: ok, result: [noise, more], want: rewrite, want_result: [quiet, ""]}
- {command: ok, result: noise and din, want: deny, rule: sayso.rewrite_failed}
- {command: ok, result: x, is_error: true, want: allow, want_message: Read the log.}
- {command: ok, result: odd, preset: unattended, want: deny}
- {command: ok, result: "Authorization: Bearer 8f3Kq9Zt2Lw7Xc4Vb6Nm1Pa5", want: rewrite, rule: t.secrets}

package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// currentBranch returns the branch that is checked out where the command runs, or "" if that is unknown.
func (a *analyzer) currentBranch(c *invocation) string {
	elsewhere := c.has("--git-dir") || c.has("--work-tree") ||
		slices.ContainsFunc(c.exec.Env, func(p action.Pair) bool { return p.Name == "GIT_DIR" })
	below := action.Within(a.Places.Workspace, c.dir) && !strings.Contains(c.dir[len(a.Places.Workspace):], "worktree")
	switch {
	case a.remote || elsewhere || c.dir == "" || (c.dir != a.Places.Cwd && !below):
		return ""
	case a.switched:
		return shown(a.variable(checkedOut).text)
	}
	return a.Git.Branch
}

func (a *analyzer) printedBranch(c *invocation) stream {
	if branch := a.currentBranch(c); branch != "" {
		return printed(branch)
	}
	return stream{}
}

// showsFile adds the read of `git show REVISION:PATH`.
func (a *analyzer) showsFile(c *invocation) {
	for _, arg := range c.args {
		if _, name, ok := strings.Cut(arg.text, ":"); ok && name != "" && name[0] != '/' {
			a.file(action.Read, c.dir, word{text: name}, action.File{})
		}
	}
}

// checkout follows a change of branch, for a later push on the same line.
func (a *analyzer) checkout(c *invocation) {
	branch := ""
	switch c.exec.Name {
	case "git branch":
		if c.has("--show-current") {
			a.out = a.printedBranch(c)
		}
		if !c.has("-m") && !c.has("-M") && !c.has("-u") {
			return
		}
	case "git rebase":
		if len(c.args) < 2 {
			return
		}
	case "git checkout", "git switch":
		if c.rest >= 0 && c.rest < len(c.args) {
			return // It restores files.
		}
		// The words are read afresh, since -c means something else before the subcommand.
		own := c.words[slices.Index(c.exec.Argv, c.exec.Subcommand)+1:]
		at := slices.IndexFunc(own, func(w word) bool { return slices.Contains([]string{"-b", "-B", "-c", "-C", "--create"}, w.text) })
		if at >= 0 && at+1 < len(own) {
			branch = shown(own[at+1].text)
		} else if len(own) == 1 && !strings.ContainsAny(own[0].text[:min(1, len(own[0].text))], "-@.") {
			branch = shown(own[0].text)
		}
	}
	if c.dir != a.Places.Cwd {
		branch = ""
	}
	a.switched = true
	a.set(variable{name: checkedOut, value: word{text: branch}})
}

// checkedOut names a variable that is known only where the latest checkout has surely happened.
const checkedOut = "checked out"

// push works out which branches a git push changes.
func (a *analyzer) push(c *invocation) {
	push := &c.exec.Push
	mirror := c.has("--mirror")
	push.Force = mirror || c.has("-f") || c.has("--force")
	push.Delete = mirror || c.has("-d") || c.has("--delete") || c.has("--prune")
	push.All = mirror || c.has("--all") || c.has("--branches")

	current := a.currentBranch(c)
	upstreamRemote, upstream, _ := strings.Cut(strings.TrimPrefix(a.Git.Upstream, "refs/remotes/"), "/")
	if current == "" || a.switched {
		upstreamRemote, upstream = "", ""
	}
	repo, _ := c.value("--repo")
	push.Remote = cmp.Or(shown(repo.text), upstreamRemote, "origin")
	var refspecs []word
	if len(c.args) > 0 {
		push.Remote, refspecs = shown(c.args[0].text), c.args[1:]
	}

	sure := !c.guessed
	if len(refspecs) == 0 && !push.All && !c.has("--tags") {
		// push.default decides between the branch's own name and its upstream's.
		refspecs = []word{{text: "HEAD"}}
		if upstream != "" && upstream != current && upstreamRemote == push.Remote {
			refspecs = append(refspecs, word{text: upstream})
		}
		sure = sure && !slices.ContainsFunc(c.exec.Values, configuresPush)
	}
	seen := map[string]bool{"": true}
	for _, refspec := range refspecs {
		branch, ok := pushTarget(push, refspec.text, current)
		if !seen[branch] {
			push.Branches, seen[branch] = append(push.Branches, branch), true
		}
		sure = sure && ok
	}
	if !sure {
		a.unknown(c, "push")
	}
}

func configuresPush(p action.Pair) bool {
	setting := strings.ToLower(p.Value)
	return (p.Name == "-c" || p.Name == "--config-env") && (strings.Contains(setting, "push") || strings.HasPrefix(setting, "remote.") || strings.HasPrefix(setting, "branch."))
}

// pushTarget returns the branch that a refspec changes, if any, and whether that is known.
func pushTarget(push *action.Push, refspec, current string) (branch string, known bool) {
	refspec, forced := strings.CutPrefix(refspec, "+")
	push.Force = push.Force || forced
	source, target, mapped := strings.Cut(refspec, ":")
	switch {
	case refspec == ":" || strings.Contains(refspec, "*"):
		push.All = true
		return "", true
	case !mapped || target == "":
		target = source
	case source == "":
		push.Delete = true
	}
	switch {
	case !action.Known(target):
		return "", false
	case target == "HEAD" || target == "@":
		return current, current != ""
	case strings.HasPrefix(target, "refs/tags/"):
		return "", true
	}
	return strings.TrimPrefix(strings.TrimPrefix(target, "refs/heads/"), "heads/"), true
}

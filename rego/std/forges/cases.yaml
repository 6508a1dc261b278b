cases:
  # forges.api_read
  - {command: gh api repos/example/shop/pulls/12/comments --paginate, want: allow, rule: forges.api_read}
  - {command: gh api -X GET search/issues -f q=bug, want: allow, rule: forges.api_read}
  - {command: "gh api graphql -f query='{ viewer { login } }'", want: allow, rule: forges.api_read}
  - {command: gh api repos/example/shop/issues -f title=Bug, want: ask, not_rule: forges.api_read}
  - {command: "gh api graphql -f query='mutation { addStar }'", want: ask, not_rule: forges.api_read}
  - {command: 'gh api graphql -f query="$q"', want: ask, not_rule: forges.api_read}
  - {command: 'gh api https://example.com/x', want: ask, not_rule: forges.api_read}

  # forges.delete_repository
  - {command: gh api -X DELETE repos/example/shop, want: deny, rule: forges.delete_repository}
  - {command: gh api -X DELETE repos/example/shop/labels/bug, want: ask, not_rule: forges.delete_repository}

  # forges.change
  - {command: gh pr create --fill, want: ask, rule: forges.change}
  - {command: gh pr merge 12 --squash, want: ask, rule: forges.change}
  - {command: glab mr approve 3, want: ask, rule: forges.change}
  - {command: gh pr checks 12, want: allow, not_rule: forges.change}
  - {command: glab mr list, want: allow, not_rule: forges.change}

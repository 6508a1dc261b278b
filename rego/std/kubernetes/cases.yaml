cases:
  # kubernetes.read_secret
  - {command: kubectl get secret db -o yaml, want: deny, rule: kubernetes.read_secret}
  - {command: "kubectl -n shop get cm,secrets -ojsonpath='{.items}'", want: deny, rule: kubernetes.read_secret}
  - {command: kubectl get secrets, want: allow, not_rule: kubernetes.read_secret}
  - {command: kubectl get pod secret-rotator -o yaml, want: allow, not_rule: kubernetes.read_secret}

  # kubernetes.delete_everything
  - {command: kubectl delete namespace shop, want: deny, rule: kubernetes.delete_everything}
  - {command: kubectl delete pods --all -A, want: deny, rule: kubernetes.delete_everything}
  - {command: kubectl delete pvc --all, want: deny, rule: kubernetes.delete_everything}
  - {command: kubectl delete pod web-1, want: ask, not_rule: kubernetes.delete_everything}

  # kubernetes.dry_run
  - {command: kubectl apply --dry-run=client -f app.yaml, want: allow, rule: kubernetes.dry_run}
  - {command: kubectl apply --dry-run=none -f app.yaml, want: ask, not_rule: kubernetes.dry_run}

  # kubernetes.change
  - {command: kubectl apply -f app.yaml, want: ask, rule: kubernetes.change}
  - {command: kubectl exec web-1 -- ls, want: ask, rule: kubernetes.change}
  - {command: helm upgrade --install shop ./chart, want: ask, rule: kubernetes.change}
  - {command: kubectl rollout status deploy/web, want: allow, not_rule: kubernetes.change}
  - {command: helm template ./chart, want: allow, not_rule: kubernetes.change}
  - {command: kubectl get $KIND -o yaml, want: ask, rule: kubernetes.unknown_kind}
  - {command: kubectl get pod/$NAME -o yaml, want: allow, not_rule: kubernetes.unknown_kind}

cases:
  # cloud.query
  - {command: gcloud compute instances list --project shop, want: allow, rule: cloud.query}
  - {command: az vm show -g shop -n web-1, want: allow, rule: cloud.query}
  - {command: gcloud compute instances delete list, want: ask, not_rule: cloud.query}

  # cloud.destroy_unreviewed
  - {command: terraform destroy -auto-approve, want: deny, rule: cloud.destroy_unreviewed}
  - {command: terraform -chdir=infra apply -destroy --auto-approve, want: deny, rule: cloud.destroy_unreviewed}
  - {command: pulumi destroy -y, want: deny, rule: cloud.destroy_unreviewed}
  - {command: terraform destroy, want: ask, not_rule: cloud.destroy_unreviewed}
  - {command: terraform plan -destroy, want: allow, not_rule: cloud.destroy_unreviewed}

  # cloud.delete_project
  - {command: gcloud projects delete shop, want: deny, rule: cloud.delete_project}
  - {command: az group delete -n shop --yes, want: deny, rule: cloud.delete_project}
  - {command: gcloud projects describe shop, want: allow, not_rule: cloud.delete_project}

  # cloud.print_credentials
  - {command: gcloud auth print-access-token, want: deny, rule: cloud.print_credentials}
  - {command: az keyvault secret show --vault-name shop -n db, want: deny, rule: cloud.print_credentials}
  - {command: gcloud secrets list, want: allow, not_rule: cloud.print_credentials}

  # cloud.change
  - {command: terraform apply, want: ask, rule: cloud.change}
  - {command: 'aws s3 cp report.csv s3://reports/', want: ask, rule: cloud.change}
  - {command: vercel --prod, want: ask, rule: cloud.change}
  - {command: fly deploy, want: ask, rule: cloud.change}
  - {command: terraform validate, want: allow, not_rule: cloud.change}
  - {command: aws s3 ls, want: allow, not_rule: cloud.change}

  # cloud.teardown
  - {command: aws ec2 terminate-instances --instance-ids i-1, want: ask, rule: cloud.teardown}
  - {command: helm uninstall shop, want: ask, rule: cloud.teardown}
  - {command: prisma migrate reset, want: ask, rule: cloud.teardown}
  - {command: helm list, want: allow, not_rule: cloud.teardown}

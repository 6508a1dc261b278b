apiVersion: v2
name: sayso
description: The gate that AI agents ask before and after every tool call
type: application
version: 0.1.0
kubeVersion: ">=1.25.0-0"

apiVersion: v2
name: longshore
description: A Kubernetes operator that loads tables from one database into another.
type: application
version: 0.1.0
appVersion: 0.1.0
# Native sidecars are on by default from 1.29.
kubeVersion: ">=1.29.0-0"

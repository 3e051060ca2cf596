apiVersion: v2
name: fairseed
description: Fair influence maximization over gRPC
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"

apiVersion: v2
name: trustmap
description: A dashboard that predicts every TLS handshake in a Kubernetes cluster and says why it fails.
type: application
version: 0.1.0
appVersion: 0.1.0

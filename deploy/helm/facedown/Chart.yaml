apiVersion: v2
name: facedown
description: A server that referees hidden-information card games for any frontend.
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.27.0-0"

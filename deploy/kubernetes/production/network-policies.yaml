# Each store's usual ports, at any address. Narrow each with `to: [{ipBlock: {cidr: ...}}]`.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {snapfind/uses-postgres: "true"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: blobs
spec:
  podSelector:
    matchLabels: {snapfind/uses-blobs: "true"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels: {snapfind/uses-redis: "true"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: search
spec:
  podSelector:
    matchLabels: {snapfind/uses-search: "true"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 9200}, {port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: broker
spec:
  podSelector:
    matchLabels: {snapfind/uses-broker: "true"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6379}]

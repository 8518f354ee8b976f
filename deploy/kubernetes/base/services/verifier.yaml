apiVersion: apps/v1
kind: Deployment
metadata:
  name: verifier
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: verifier}
  template:
    metadata:
      labels: {app.kubernetes.io/name: verifier}
    spec:
      containers:
        - name: snapfind
          args: [serve, verifier]
          resources:
            requests: {cpu: 1, memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: verifier
spec:
  clusterIP: None # the gateway sees every replica, and takes them in turn
  selector: {app.kubernetes.io/name: verifier}
  ports:
    - {name: grpc, port: 8081, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: verifier
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: verifier}
  maxReplicas: 10
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: verifier
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: verifier}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow

apiVersion: apps/v1
kind: Deployment
metadata:
  name: speech
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: speech}
  template:
    metadata:
      labels: {app.kubernetes.io/name: speech}
    spec:
      containers:
        - name: snapfind
          args: [serve, speech]
          resources:
            requests: {cpu: 2, memory: 1Gi}
            limits: {memory: 3Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: speech
spec:
  clusterIP: None # the gateway sees every replica, and takes them in turn
  selector: {app.kubernetes.io/name: speech}
  ports:
    - {name: grpc, port: 8081, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: speech
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: speech}
  maxReplicas: 6
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: speech
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: speech}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow

apiVersion: apps/v1
kind: Deployment
metadata:
  name: exemplars
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: exemplars}
  template:
    metadata:
      labels: {app.kubernetes.io/name: exemplars}
    spec:
      containers:
        - name: snapfind
          args: [serve, exemplars]
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: exemplars
spec:
  clusterIP: None # the gateway sees every replica, and takes them in turn
  selector: {app.kubernetes.io/name: exemplars}
  ports:
    - {name: grpc, port: 8081, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: exemplars
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: exemplars}
  maxReplicas: 4
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: exemplars
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: exemplars}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow

apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: worker}
    spec:
      # Time to finish a task; one that is killed all the same is run again.
      terminationGracePeriodSeconds: 120
      containers:
        - name: snapfind
          args: [worker]
          resources:
            requests: {cpu: 2, memory: 3Gi}
            limits: {memory: 8Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  maxReplicas: 6
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: worker}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow

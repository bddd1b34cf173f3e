# Encoders and classifiers are StatefulSets only for their stable names: a restarted pod then ends
# its own open transaction at once. A second clusterer or ranker is a standby. No pod needs a disk.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tocsin-encoder
spec:
  replicas: 3
  serviceName: tocsin
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: tocsin, app.kubernetes.io/component: encoder }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tocsin, app.kubernetes.io/component: encoder }
    spec:
      containers:
        - name: tocsin
          image: tocsin
          args: [serve, encoder, --threads, "2"]
          resources:
            requests: { cpu: "2", memory: 1Gi }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tocsin-classifier
spec:
  replicas: 1
  serviceName: tocsin
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: tocsin, app.kubernetes.io/component: classifier }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tocsin, app.kubernetes.io/component: classifier }
    spec:
      containers:
        - name: tocsin
          image: tocsin
          args: [serve, classifier, --threads, "1"]
          resources:
            requests: { cpu: "1", memory: 512Mi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tocsin-clusterer
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: tocsin, app.kubernetes.io/component: clusterer }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tocsin, app.kubernetes.io/component: clusterer }
    spec:
      containers:
        - name: tocsin
          image: tocsin
          args: [serve, clusterer]
          resources:
            requests: { cpu: "500m", memory: 1Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tocsin-ranker
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: tocsin, app.kubernetes.io/component: ranker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tocsin, app.kubernetes.io/component: ranker }
    spec:
      containers:
        - name: tocsin
          image: tocsin
          args: [serve, ranker]
          resources:
            requests: { cpu: "500m", memory: 512Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: tocsin
spec:
  clusterIP: None
  selector: { app.kubernetes.io/name: tocsin }
  ports: [{ name: metrics, port: 9464 }]
